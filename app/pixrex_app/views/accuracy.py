"""A finished run's test accuracy, beside its baselines."""

from typing import NamedTuple

from pixrex.models.evaluation import wilson_interval
from pixrex.runs.store.result import ClassResult, Result
from pixrex_app.views.kinds import AnyRunView


class Accuracy(NamedTuple):
    """A share of the test rows and its 95% interval, with the digits that their number earns."""

    share: str
    low: str
    high: str
    mistakes: int

    @classmethod
    def of(cls, share: float, rows: int) -> "Accuracy":
        digits = 1 if rows < 1000 else 2
        written, low, high = (
            f"{each:.{digits}%}" for each in (share, *wilson_interval(share, rows))
        )
        return cls(written, low, high, round((1 - share) * rows))


def accuracy_table(view: AnyRunView) -> dict[str, Accuracy | None]:
    """The model and then its baselines, by name. None stands for skipped."""
    if (result := view.result) is None:
        return {}
    return {
        name: None if share is None else Accuracy.of(share, result.n_test)
        for name, share in view.accuracies(result).items()
    }


def weakest_classes(result: Result, most: int) -> list[ClassResult]:
    """The weakest first, and of equals the one with the most test rows."""
    return sorted(result.per_class, key=lambda each: (each.accuracy, -each.n_test))[:most]


def early_end(result: Result) -> str:
    """What ended a run before its time, if anything did."""
    return "" if result.stop_reason in ("generations", "complete") else result.stop_reason
