"""The one process that writes a run. It may be killed at any moment."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import numpy as np

from pixrex.arrays import Json
from pixrex.data.splits import Split
from pixrex.errors import PixrexError, RunError
from pixrex.evolution.loop import Evaluator
from pixrex.models.evaluation import accuracy, balanced_accuracy, score_majority, score_test
from pixrex.models.model import Model
from pixrex.models.storing import save_model
from pixrex.parallel import count_jobs
from pixrex.runs.process.checkpointing import CheckpointedSearch
from pixrex.runs.process.cluster import evaluator
from pixrex.runs.process.commands import Stopped, is_told_to_stop
from pixrex.runs.process.launching import create_run, prepare_resume
from pixrex.runs.process.recipes import load_rows, make_recipe
from pixrex.runs.process.status import State, Status, become_writer, write_status
from pixrex.runs.store.folder import CHECKPOINT, CHOICES, EXTENSION, PREDICTIONS, SETUP, RunFolder
from pixrex.runs.store.history import Record
from pixrex.runs.store.line_result import LineResult
from pixrex.runs.store.result import Result
from pixrex.runs.store.rows import load_checked
from pixrex.settings.common import RunSettings
from pixrex.storage import replacing, write_document
from pixrex.training.recipe import Recipe

Observer = Callable[[RunFolder | Split | Status | Record], None]


class UnwritableError(RunError):
    """The disk refused a write. The run can be resumed once it takes them again."""


def start_run(
    settings: RunSettings,
    out: str | os.PathLike[str] | None = None,
    observer: Observer = lambda event: None,
) -> Result:
    """Carry out a new run in this process, and return its result.

    If the data or the settings are refused, nothing is left behind.
    """
    existed = out is not None and Path(out).exists()
    folder = create_run(settings, out)
    with become_writer(folder):
        try:
            return Runner(folder, observer, named=settings.own_code().values()).run()
        except PixrexError as error:
            if not (isinstance(error, UnwritableError) or (folder.path / CHECKPOINT).exists()):
                folder.erase(keep_folder=existed)
            raise


def resume_run(
    folder: RunFolder,
    generations: int | None = None,
    observer: Observer = lambda event: None,
    named: Collection[str] = (),
) -> Result:
    """Finish a run in this process, or extend it to a new total of generations.

    Any functions of the user's own that it was bred with must be `named` again.
    """
    result = folder.result() if folder.is_finished() else None
    if result and generations in (None, result.generations):
        return result  # which takes no write access
    folder.require_named(named)
    with become_writer(folder):
        prepare_resume(folder, generations)
        return Runner(folder, observer, named=named).run()


class Runner:
    """Takes a run from its checkpoint to its result. The caller holds the writer's lock."""

    def __init__(
        self,
        folder: RunFolder,
        observer: Observer = lambda event: None,
        split: Split | None = None,
        named: Collection[str] = (),
    ) -> None:
        """A `split` is the run's rows, which the caller has stored and checked."""
        self._folder = folder
        self._split, self._named = split, named
        self._observer = observer
        self._settings = folder.settings()
        self._status: Status | None = None

    def run(self) -> Result:
        """Returns the result. Whatever else happens is put into the status, and raised."""
        try:
            if self._folder.is_finished() and (result := self._folder.result()):
                return result
            self._folder.require_named(self._named)
            count_jobs(self._settings.jobs)  # refuses a bad $PIXREX_JOBS before any work
            self._observer(self._folder)
            self._begin("loading")
            with evaluator(self._settings.scheduler) as evaluate:
                return self._run(evaluate)
        except KeyboardInterrupt:
            self._last_words("stopped")
            raise
        except OSError as error:
            cause = f"{self._folder.path} cannot be written: {error.strerror or error}."
            self._last_words("failed", cause)
            raise UnwritableError(
                f"{cause} Put that right, then: {self._folder.command('resume')}"
            ) from error
        except PixrexError as error:
            self._last_words("failed", str(error))
            with suppress(OSError):  # a finished run that cannot be extended stays finished
                (self._folder.path / EXTENSION).unlink()
            raise
        except Exception as error:
            self._last_words("failed", f"{type(error).__name__}: {error}")
            raise

    def _run(self, evaluate: Evaluator) -> Result:
        split = self._split or load_checked(self._folder.path, self._settings, load_rows)
        self._observer(split)
        self._begin("compiling")
        recipe = self._prepare(split, evaluate)
        search = CheckpointedSearch(self._folder, recipe, self._announce)
        search.run()
        result = self._finalize(recipe, search, split)
        self._folder.write_result(result)
        self._last_words("finished")
        return result

    def _prepare(self, split: Split, evaluate: Evaluator) -> Recipe:
        """A run holds only for the setup that it began with, such as a bank to prune."""
        path, earlier = self._folder.path / SETUP, self._folder.setup()
        self._folder.feature_map()  # blames its file if it is damaged
        recipe = make_recipe(self._settings, split, evaluate, earlier)
        for change in self._settings.schedule:
            recipe.check(change)
        setup = recipe.setup.model_dump(mode="json")
        if earlier is None:
            write_document(path, setup)
        elif earlier.model_dump(mode="json") != setup:
            raise RunError(
                f"{self._settings.data} has changed or gone since the run began, or {path} is "
                "damaged. Start a new run."
            )
        write_document(self._folder.path / CHOICES, recipe.choices, durable=False)
        return recipe

    def _finalize(self, recipe: Recipe, search: CheckpointedSearch, split: Split) -> Result:
        """Train the model, and only then look at the test rows."""
        search_seconds, test = search.clock.seconds, split.test
        model, findings = recipe.finalize(lambda step: self._begin("finishing", step))
        baselines: Json = {}
        for key, name, predict in recipe.baselines(model):
            baselines[key] = None
            if predict:
                self._begin("finishing", f"scoring {name}")
                guesses = predict(test)
                baselines[key] = accuracy(test.labels, guesses)
                if key == "baseline_accuracy":
                    baselines["baseline_balanced_accuracy"] = balanced_accuracy(
                        test.labels, guesses
                    )
        self._begin("finishing", "scoring the test rows")
        predicted = model.predict(test, n_jobs=self._settings.jobs)
        save_model(model, self._folder.path)
        with replacing(self._folder.path / PREDICTIONS) as file:
            # A blank image makes whole numbers a mixture with text, which would need pickle.
            stored = predicted.astype(str) if predicted.dtype == object else predicted
            np.save(file, stored, allow_pickle=False)
        return Result(
            run=str(self._folder.path),
            kind=self._settings.kind,
            data=self._settings.data,
            seed=self._settings.seed,
            n_train=len(split.train),
            n_test=len(test),
            n_features=split.train.values.shape[1],
            generations=recipe.search.upcoming - 1,
            stop_reason=recipe.search.stop_reason,
            evaluations=search.evaluations,
            search_seconds=round(search_seconds, 3),
            seconds=round(search.clock.seconds, 3),
            **score_test(test.labels, predicted),
            **baselines,
            **score_majority(split.train.labels, test.labels),
            **self._score_lines(model, split),
            notes=split.notes,
            findings=findings,
        )

    def _score_lines(self, model: Model, split: Split) -> Json:
        train, test = split.training_lines, split.test_lines
        if train is None or test is None:
            return {}
        return {"lines": LineResult.of(model, train, test, self._settings.jobs)}

    def _begin(self, state: State, step: str = "") -> None:
        """Announce a long step, unless the run is to stop."""
        if is_told_to_stop(self._folder):
            raise Stopped
        self._announce(Status(state, step))

    def _announce(self, event: Status | Record) -> None:
        if isinstance(event, Status):
            if event == self._status:
                return
            self._status = event
            write_status(self._folder, event)
        self._observer(event)

    def _last_words(self, state: State, message: str = "") -> None:
        with suppress(OSError):
            write_status(self._folder, Status(state, message))
