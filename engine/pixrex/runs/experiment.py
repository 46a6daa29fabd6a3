"""What the runner needs to know about a kind of run."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pixrex.arrays import Json
from pixrex.data.splits import Split
from pixrex.evolution.generation import Generation, Search
from pixrex.settings.schedule import Change

if TYPE_CHECKING:
    from pixrex.evolution.loop import Evaluator
    from pixrex.models.model import Model

_KINDS = {
    "evolve": "pixrex.runs.evolving:RegexExperiment",
    "select": "pixrex.runs.selecting:SelectionExperiment",
}


class Validation(NamedTuple):
    """Accuracy on the validation rows: of the result so far, and of the baseline."""

    accuracy: float | None = None
    baseline: float | None = None


class Experiment(Protocol):
    """A search on a split, and the model that comes of it."""

    def __init__(self, settings: Any, split: Split, evaluate: "Evaluator") -> None:
        """Prepare the search and compile its kernels."""

    @staticmethod
    def load(settings: Any) -> Split:
        """Read the data."""

    @property
    def search(self) -> Search: ...

    def setup(self) -> Json:
        """What was worked out from the data, for those who watch."""

    def check(self, change: Change) -> None:
        """Raise PixrexError if the search could not apply a change."""

    def validate(self, generation: Generation) -> Validation:
        """Measure the result so far, if that is due. This never steers the search."""

    def finalize(self, report: Callable[[str], None]) -> tuple["Model", Json]:
        """The model, and this kind's part of the result, with `baseline_accuracy` among it.

        Each long step is announced to `report`, which raises if the run is to stop.
        """


def experiment_class(kind: str) -> type[Experiment]:
    """Import a kind of run, which takes a second or two."""
    found: type[Experiment] = resolve_name(_KINDS[kind])
    return found
