"""What a recipe is. Commands and estimators follow the same one, and it never sees a test row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from pixrex.arrays import Array, Bools, Integers, Json
from pixrex.data.dataset import Dataset
from pixrex.data.lines import TrainingLines
from pixrex.evolution.generation import Generation, Search
from pixrex.settings.schedule import Change
from pixrex.training.findings import Findings, Setup

if TYPE_CHECKING:
    from pixrex.models.model import Model

Announce = Callable[[str], None]  # hears of each long step, and raises if the work is to stop


@dataclass(frozen=True)
class TrainingRows:
    """The rows that a model is trained on. The search is kept from the validation rows."""

    data: Dataset
    validation: Bools  # may be all False
    lines: TrainingLines | None = None  # that the rows were cut from

    @cached_property
    def classes(self) -> Array:
        """The labels, sorted, each once."""
        return np.unique(self.data.labels)

    @cached_property
    def targets(self) -> Integers:
        """Each row's index into `classes`."""
        return np.searchsorted(self.classes, self.data.labels)

    @property
    def searched(self) -> Integers:
        """The rows that the search sees."""
        return np.flatnonzero(~self.validation)

    @property
    def held(self) -> Integers:
        """The validation rows."""
        return np.flatnonzero(self.validation)


class Validation(NamedTuple):
    """Accuracy on the validation rows: of the result so far, and of the baseline."""

    accuracy: float | None = None
    baseline: float | None = None


class Baseline(NamedTuple):
    """A control to set beside the model, such as the same classifier on raw pixels."""

    key: str  # of its accuracy in a result
    name: str
    predict: Callable[[Dataset], Array] | None  # trains it, and labels rows; None if it is skipped


class Recipe(Protocol):
    """A search on training rows, and the model that comes of it.

    A recipe is made of settings, `TrainingRows` and an `Evaluator`, and on a resume of its `Setup`.
    """

    @property
    def search(self) -> Search: ...

    @property
    def setup(self) -> Setup: ...

    @property
    def choices(self) -> Json:
        """By name, the value in use of each setting that the recipe chooses if it is left unset."""

    def check(self, change: Change) -> None:
        """Raise PixrexError if the search could not apply a change."""

    def validate(self, generation: Generation) -> Validation:
        """Measure the result so far, if that is due. This never steers the search."""

    def finalize(self, report: Announce) -> tuple["Model", Findings]:
        """The calibrated model of what the search has found."""

    def baselines(self, model: "Model") -> Iterator[Baseline]:
        """The controls for that model, with the key `baseline_accuracy` first."""
