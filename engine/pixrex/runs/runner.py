"""The one process that writes a run. It may be killed at any moment."""

import json
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from pixrex.arrays import Json
from pixrex.data.splits import Split
from pixrex.errors import DataError, PixrexError, RegexError, RunError, SettingsError
from pixrex.evolution.loop import evaluate_here
from pixrex.models.evaluation import score_test
from pixrex.models.storing import save_model
from pixrex.runs.experiment import Experiment, experiment_class
from pixrex.runs.folder import CHECKPOINT, PREDICTIONS, RESULT, SETUP, RunFolder
from pixrex.runs.history import Record
from pixrex.runs.status import State, Status, become_writer, write_status
from pixrex.runs.steering import STOP, drop_stale_stops, pending_commands, read_pace
from pixrex.runs.stored_data import load_checked
from pixrex.settings.common import RunSettings
from pixrex.settings.schedule import FINISH, Change
from pixrex.storage import blaming, replacing, write_json

CHECKPOINT_SECONDS = 0.5
POLL_SECONDS = 0.02

Observer = Callable[[RunFolder | Split | Status | Record], None]


class Stopped(KeyboardInterrupt):
    """The run was told to stop. It can be resumed."""


def start_run(
    settings: RunSettings,
    out: str | os.PathLike[str] | None = None,
    observer: Observer = lambda event: None,
) -> Json:
    """Carry out a new run in this process, and return its result.

    If the data or the settings are refused, nothing is left behind.
    """
    existed = out is not None and Path(out).exists()
    folder = RunFolder.create(settings, out)
    try:
        with become_writer(folder):
            return Runner(folder, observer).run()
    except (DataError, SettingsError, RegexError):
        if folder.checkpoint() is None:
            shutil.rmtree(folder.path)
            if existed:
                folder.path.mkdir()
        raise


def resume_run(
    folder: RunFolder, generations: int | None = None, observer: Observer = lambda event: None
) -> Json:
    """Finish a run in this process, or extend it to a new total of generations."""
    with become_writer(folder):
        drop_stale_stops(folder)
        return Runner(folder, observer).run(generations)


class Runner:
    """Takes a run from its checkpoint to its result. The caller holds the writer's lock."""

    def __init__(self, folder: RunFolder, observer: Observer = lambda event: None) -> None:
        self._folder = folder
        self._observer = observer
        self._manifest = folder.manifest()
        self._settings = folder.settings()
        self._status: Status | None = None
        self._clock = _WorkClock()
        self._evaluations = 0

    def run(self, generations: int | None = None) -> Json:
        """Returns the result. Whatever else happens is put into the status, and raised."""
        if generations is None and (result := self._folder.result()):
            return result
        try:
            self._observer(self._folder)
            return self._run(generations)
        except KeyboardInterrupt:
            self._last_words("stopped")
            raise
        except OSError as error:
            cause = f"{self._folder.path} cannot be written: {error.strerror or error}."
            self._last_words("failed", cause)
            raise RunError(
                f"{cause} Put that right, then: pixrex resume {self._folder.path}"
            ) from error
        except Exception as error:
            known = isinstance(error, PixrexError)
            self._last_words("failed", str(error) if known else f"{type(error).__name__}: {error}")
            raise

    def _run(self, generations: int | None) -> Json:
        self._announce("loading")
        kind = experiment_class(self._settings.kind)
        split = load_checked(self._folder.path, self._settings, kind.load)
        self._observer(split)
        self._announce("compiling")
        experiment = kind(self._settings, split, evaluate_here)
        for change in self._settings.schedule:
            experiment.check(change)
        self._record_setup(experiment.setup())
        self._restore(experiment)
        if generations is not None:
            self._extend(experiment, generations)
        self._search(experiment)
        return self._conclude(experiment, split)

    def _record_setup(self, setup: Json) -> None:
        """A checkpoint holds only for the setup that it was made under, such as a bank to prune."""
        earlier = self._folder.setup() if (self._folder.path / CHECKPOINT).exists() else None
        if earlier not in (None, json.loads(json.dumps(setup))):
            raise RunError(
                f"{self._settings.data} has changed or gone since the run began. Start a new run."
            )
        write_json(self._folder.path / SETUP, setup)

    def _restore(self, experiment: Experiment) -> None:
        self._clock.set(0)
        if (checkpoint := self._folder.checkpoint()) is not None:
            with blaming(self._folder.path / CHECKPOINT):
                experiment.search.restore(checkpoint["search"])
                self._clock.set(checkpoint["seconds"])
                self._evaluations = checkpoint["evaluations"]
        self._folder.history.cut_back(experiment.search.upcoming)

    def _extend(self, experiment: Experiment, generations: int) -> None:
        """Aim for a new total. A rule that ended the run earlier is lifted."""
        upcoming, schedule = max(1, experiment.search.upcoming), self._settings.schedule
        if generations < upcoming:
            raise SettingsError(
                f"The run has bred {upcoming - 1} generations already. Ask for a larger total."
            )
        changes = [Change(upcoming, "generations", str(generations))]
        if experiment.search.stop_reason is not None:
            in_force = self._settings.at(upcoming)
            rules = [rule for rule in ("time_limit", "stagnation") if getattr(in_force, rule)]
            changes += [Change(upcoming, rule, "") for rule in rules]
            schedule = tuple(change for change in schedule if change.name != FINISH)
        (self._folder.path / RESULT).unlink(missing_ok=True)
        self._reschedule(experiment, (*schedule, *changes))

    def _search(self, experiment: Experiment) -> None:
        search, began, saved = experiment.search, 0.0, 0.0
        while True:
            self._wait_for_turn(experiment, began)
            self._check_time(experiment)
            if search.stop_reason is not None:
                break
            self._announce("running")
            began = time.monotonic()
            self._advance(experiment)
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                self._save(experiment)
                saved = time.monotonic()
        self._save(experiment)

    def _advance(self, experiment: Experiment) -> None:
        generation = experiment.search.step()
        due = [c for c in self._settings.schedule if c.generation == generation.number]
        self._evaluations = generation.evaluations
        record = Record(
            generation.number,
            generation.planned,
            round(self._clock.seconds, 3),
            generation.evaluations,
            *generation.statistics,
            *experiment.validate(generation),
            [f"{change.name}={change.value}" for change in due],
        )
        self._folder.history.append(record, generation)
        self._observer(record)

    def _wait_for_turn(self, experiment: Experiment, last_began: float) -> None:
        """Take commands until the pace allows the next generation. The first never waits."""
        upcoming = experiment.search.upcoming
        while upcoming:
            self._take_commands(experiment)
            interval, hold_at = read_pace(self._folder)
            if experiment.search.stop_reason is not None and hold_at is None:
                return
            if hold_at is not None and hold_at <= upcoming:
                self._announce("paused")
            elif hold_at is not None or time.monotonic() >= last_began + interval:
                return
            self._clock.sleep(POLL_SECONDS)

    def _take_commands(self, experiment: Experiment) -> None:
        for command in pending_commands(self._folder):
            if command.name == STOP:
                self._save(experiment)
                command.path.unlink()
                raise Stopped
            # A command that is in the manifest already was taken just before a crash.
            if command.path.name != self._manifest.get("last_command"):
                change = Change(experiment.search.upcoming, command.name, command.value)
                self._manifest["last_command"] = command.path.name
                try:
                    experiment.check(change)
                    self._reschedule(experiment, (*self._settings.schedule, change))
                except PixrexError as error:
                    self._announce("running", f"Not applied: {error}")
            command.path.unlink()

    def _check_time(self, experiment: Experiment) -> None:
        """A time limit goes into the schedule as it falls, so that the run can be replayed."""
        upcoming = experiment.search.upcoming
        limit = self._settings.at(upcoming).time_limit
        if (
            upcoming
            and limit
            and self._clock.seconds >= limit
            and not experiment.search.stop_reason
        ):
            finish = Change(upcoming, FINISH, "time limit")
            self._reschedule(experiment, (*self._settings.schedule, finish))

    def _reschedule(self, experiment: Experiment, schedule: tuple[Change, ...]) -> None:
        self._settings = self._settings.changed(schedule=schedule)
        self._save(experiment)
        self._folder.write_manifest(self._manifest, self._settings)
        experiment.search.reschedule(schedule)

    def _save(self, experiment: Experiment) -> None:
        if experiment.search.upcoming:
            tally = {"seconds": self._clock.seconds, "evaluations": self._evaluations}
            write_json(
                self._folder.path / CHECKPOINT, tally | {"search": experiment.search.state()}
            )

    def _conclude(self, experiment: Experiment, split: Split) -> Json:
        def report(step: str) -> None:
            if any(command.name == STOP for command in pending_commands(self._folder)):
                raise Stopped
            self._announce("finishing", step)

        search_seconds = self._clock.seconds
        model, own_part = experiment.conclude(report)
        report("scoring the test rows")
        predicted = model.predict(split.test.values, n_jobs=self._settings.jobs)
        save_model(model, self._folder.path)
        with replacing(self._folder.path / PREDICTIONS) as file:
            np.save(file, predicted, allow_pickle=False)
        result = {
            "kind": self._settings.kind,
            "data": self._settings.data,
            "seed": self._settings.seed,
            "n_train": len(split.train),
            "n_test": len(split.test),
            "n_features": split.train.values.shape[1],
            "generations": experiment.search.upcoming - 1,
            "stop_reason": experiment.search.stop_reason,
            "evaluations": self._evaluations,
            "search_seconds": round(search_seconds, 3),
            "seconds": round(self._clock.seconds, 3),
            **score_test(split.test.labels, predicted),
            **own_part,
            "notes": list(split.notes),
        }
        write_json(self._folder.path / RESULT, result, indent=1)
        self._last_words("finished")
        return {"run": str(self._folder.path), **result}

    def _announce(self, state: State, message: str = "") -> None:
        if self._status is None or state != self._status.state or message:
            self._status = Status(state, message)
            write_status(self._folder, self._status)
            self._observer(self._status)

    def _last_words(self, state: State, message: str = "") -> None:
        with suppress(OSError):
            write_status(self._folder, Status(state, message))


class _WorkClock:
    """Seconds spent on the run, over all its processes, not counting waits."""

    def __init__(self) -> None:
        self._zero = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._zero

    def set(self, seconds: float) -> None:
        self._zero = time.monotonic() - seconds

    def sleep(self, seconds: float) -> None:
        before = self.seconds
        time.sleep(seconds)
        self.set(before)
