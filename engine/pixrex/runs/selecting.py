"""A selection run: the search, its validation, the front, and the model of a chosen size."""

import os
import shutil
from collections.abc import Callable

import numpy as np

from pixrex.arrays import Floats, Json
from pixrex.data.splits import Split
from pixrex.errors import RunError
from pixrex.evolution.generation import Generation
from pixrex.evolution.loop import Evaluator
from pixrex.io.loading import load_split
from pixrex.models.model import Model
from pixrex.runs.candidates import Candidates, TableColumns, held_out_accuracy, read_constraints
from pixrex.runs.experiment import Validation
from pixrex.runs.process.launching import create_run
from pixrex.runs.process.runner import Observer, resume_run
from pixrex.runs.store.folder import CHECKPOINT, SETUP, RunFolder, source_run
from pixrex.selection.packing import unpack_weights
from pixrex.selection.search import Choice, Selection, at_most
from pixrex.settings.schedule import Change
from pixrex.settings.select import SelectSettings


class SelectionExperiment:
    """Selects or weights a table's columns, or prunes the bank of a regex run."""

    def __init__(self, settings: SelectSettings, split: Split, evaluate: Evaluator) -> None:
        self._candidates = candidates = _candidates(settings, split)
        self._settings = candidates.settings
        train = split.train
        values, rows = candidates.columns(np.flatnonzero(~split.validation))
        self._selection = Selection(
            values,
            train.labels[rows],
            self._settings,
            groups=None if train.groups is None else train.groups[rows],
            constraints=read_constraints(candidates),
            evaluate=evaluate,
        )
        self.search = self._selection.search
        self._validation_rows = None
        if split.validation.any():
            held_values, held = candidates.columns(np.flatnonzero(split.validation))
            self._validation_rows = (values, train.labels[rows]), (held_values, train.labels[held])
        self._validated: dict[bytes, float] = {}

    @staticmethod
    def load(settings: SelectSettings) -> Split:
        if not source_run(settings):
            return load_split(settings)
        from pixrex.runs.pruning import parent_split

        return parent_split(settings)

    def setup(self) -> Json:
        candidates = self._candidates
        return {
            "names": candidates.names,
            "stride": candidates.stride,
            "max_features": self._settings.max_features,
            "scaled": bool(np.any(self._selection.scales != 1)),
            "scored_rows": self._selection.scored_rows,
            **candidates.describe(range(len(candidates.names))),
        }

    def check(self, change: Change) -> None:
        """Selection has no action that could fail."""

    def validate(self, generation: Generation) -> Validation:
        weights = unpack_weights(generation.details["weights"])
        return Validation(self._validate(weights), self._validate(np.ones_like(weights)))

    def finalize(self, report: Callable[[str], None]) -> tuple[Model, Json]:
        candidates, selection, stride = self._candidates, self._selection, self._candidates.stride
        report("measuring the front")
        result = selection.result()
        choice, sizes = result.best, [choice.size for choice in result.front]
        if self._settings.size is not None:
            choice = result.front[at_most(max(self._settings.size, sizes[0]), sizes)]
        report("training the classifier")
        model = candidates.model(selection.scales * np.sqrt(choice.weights))
        report("scoring all the features")
        chosen = np.flatnonzero(choice.weights[::stride]).tolist()
        frequency = result.frequency
        return model, {
            "method": self._settings.method,
            "baseline_accuracy": candidates.baseline(selection.scales),
            "train_score": choice.accuracy,
            "validation_accuracy": self._validate(choice.weights),
            "fitness": choice.fitness,
            "scored_rows": selection.scored_rows,
            "selected": [candidates.names[index] for index in chosen],
            "selected_indices": chosen,
            "restored": result.restored if choice is result.best else 0,
            "weights": choice.weights[::stride].tolist(),
            "scales": selection.scales[::stride].tolist(),
            "frequency": None if frequency is None else frequency[::stride].round(4).tolist(),
            "front": [self._describe(point) for point in result.front],
            **candidates.describe(chosen),
        }

    def _describe(self, choice: Choice) -> Json:
        weights = choice.weights[:: self._candidates.stride]
        return {
            "size": choice.size,
            "train_score": choice.accuracy,
            "validation_accuracy": self._validate(choice.weights),
            "selected_indices": np.flatnonzero(weights).tolist(),
            "selected_weights": weights[weights > 0].tolist(),
        }

    def _validate(self, weights: Floats) -> float | None:
        if self._validation_rows is None:
            return None
        if (key := weights.tobytes()) not in self._validated:
            factors = self._selection.scales * np.sqrt(weights)
            self._validated[key] = held_out_accuracy(
                *self._validation_rows, factors, self._settings
            )
        return self._validated[key]


def resize_run(
    folder: RunFolder,
    size: int,
    out: str | os.PathLike[str] | None = None,
    observer: Observer = lambda event: None,
) -> Json:
    """Make a new run whose model has a front's largest selection of at most `size` features."""
    return resume_run(resized_folder(folder, size, out), observer=observer)


def resized_folder(
    folder: RunFolder, size: int, out: str | os.PathLike[str] | None = None
) -> RunFolder:
    """The folder of such a run, ready to be resumed.

    The search is not repeated: the new run takes over the finished one's checkpoint.
    """
    settings, result = folder.settings(), folder.result()
    if not isinstance(settings, SelectSettings):
        raise RunError(f"{folder.path} has no front. First: {folder.command('select')}")
    if result is None:
        raise RunError(f"{folder.path} has not finished. First: {folder.command('resume')}")
    at_most(size, [point["size"] for point in result["front"]])
    resized = create_run(settings.changed(size=size), out)
    try:
        for name in ("data", "generations"):
            shutil.copytree(folder.path / name, resized.path / name)
        for name in ("history.jsonl", SETUP, CHECKPOINT):
            shutil.copyfile(folder.path / name, resized.path / name)
    except OSError as error:
        shutil.rmtree(resized.path)
        raise RunError(f"{folder.path} cannot be copied: {error.strerror or error}.") from error
    return resized


def _candidates(settings: SelectSettings, split: Split) -> Candidates:
    if not source_run(settings):
        return TableColumns(settings, split)
    from pixrex.runs.pruning import BankPatterns  # Tables need none of the regex engine.

    return BankPatterns(settings, split)
