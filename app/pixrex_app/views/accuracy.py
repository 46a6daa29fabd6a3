"""A finished run's test accuracy, beside its baselines."""

from typing import NamedTuple

from pixrex.models.evaluation import wilson_interval
from pixrex.runs.store.result import ClassResult, Result
from pixrex.wording import counted, escaped, listed
from pixrex_app.views.kinds import AnyRunView

_MAJORITY = "guessing the majority"


class Accuracy(NamedTuple):
    """A share of the test rows and its 95% interval, with the digits that their number earns."""

    share: str
    low: str
    high: str
    mistakes: int
    balanced: str  # where the classes are uneven and it is known

    @classmethod
    def of(cls, share: float, rows: int, balanced: float | None = None) -> "Accuracy":
        digits = 1 if rows < 1000 else 2
        written, low, high = (
            f"{each:.{digits}%}" for each in (share, *wilson_interval(share, rows))
        )
        leading = "" if balanced is None else f"{balanced:.{digits}%}"
        return cls(written, low, high, round((1 - share) * rows), leading)


def accuracy_table(view: AnyRunView) -> dict[str, Accuracy | None]:
    """The model and then its baselines, by name. None stands for skipped.

    Where the classes are uneven, the last is the guess that every row is of the commonest.
    """
    if (result := view.result) is None:
        return {}
    shares, balanced = view.accuracies(result), {}
    if majority := result.majority:
        leading = result.balanced_accuracy, result.baseline_balanced_accuracy
        balanced = dict(zip(shares, leading, strict=False))
        shares[_MAJORITY], balanced[_MAJORITY] = majority.accuracy, majority.balanced_accuracy
    return {
        name: None if share is None else Accuracy.of(share, result.n_test, balanced.get(name))
        for name, share in shares.items()
    }


def weakest_classes(result: Result, most: int) -> list[ClassResult]:
    """The weakest first, and of equals the one with the most test rows."""
    return sorted(result.per_class, key=lambda each: (each.accuracy, -each.n_test))[:most]


def early_end(result: Result) -> str:
    """What ended a run before its time, if anything did."""
    return "" if result.stop_reason in ("generations", "complete") else result.stop_reason


def line_figures(result: Result) -> list[str]:
    """For a run with --lines, sentences on whole lines. They stand before all other figures."""
    if (lines := result.lines) is None:
        return []
    share, low, high, mistakes = Accuracy.of(lines.accuracy, lines.n_test)[:4]
    wrong = (f"{each.id} ({each.label} as {each.text or 'nothing'})" for each in lines.mistakes)
    left_out = f"{len(lines.unaligned):,} of the {counted(lines.n_train, 'training line')}"
    sentences = [
        f"Whole lines right: {share} of {counted(lines.n_test, 'test line')} "
        f"(95% interval {low} to {high}).",
        f"Character error rate: {lines.character_error_rate:.2%}.",
        f"Misread: {listed(wrong, 3)}." * bool(mistakes),
        f"Not aligned with their texts, and so left out, are {left_out}: "
        f"{listed(lines.unaligned, 20)}."
        if lines.unaligned
        else f"All {lines.n_train:,} training lines were aligned with their texts.",
        "The other figures are for single characters, which were cut out with their line's text.",
    ]
    return [escaped(sentence) for sentence in sentences if sentence]
