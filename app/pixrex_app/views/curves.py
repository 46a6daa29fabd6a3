"""A run's history and its front, as lines to plot."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pixrex.runs.store.history import Record
from pixrex.training.findings import FrontPoint
from pixrex_app.views.card import CardView
from pixrex_app.views.kinds import AnyRunView

HISTORY_CURVES = ("fitness", "validation", "diversity")


class Series(NamedTuple):
    """A line through points, with x in rising order. A y of None or NaN is left out."""

    name: str
    x: Sequence[float]
    y: Sequence[float | None]

    def at(self, x: float) -> float | None:
        """The y of the last point up to some x."""
        count = bisect_right(self.x, x)
        return self.y[count - 1] if count else None


class Curve(NamedTuple):
    """Series over the generations, or over the sizes of a front, that share an axis."""

    name: str  # one word
    title: str
    series: list[Series]
    y_format: str
    marks: Sequence[int] = ()  # the generations in which a setting changed
    x_name: str = "generation"
    y_range: tuple[float, float] | None = None  # the whole of what is possible, if it is bounded


def history_curve(
    name: str,
    view: AnyRunView,
    records: Sequence[Record],
    marks: Sequence[int] = (),
    trunk: Sequence[Record] = (),
) -> Curve:
    """One of `HISTORY_CURVES`, with those of its series that have any points.

    A branch is compared with the records of its `trunk`, all but the baseline.
    """
    validation = dict(zip(view.curve_names, ("validation", "validation_baseline"), strict=True))
    title, fields, y_format, y_range = {
        "fitness": (view.fitness_words[0], {"best": "best", "median": "median"}, ".3f", None),
        "validation": ("Validation accuracy", validation, ".1%", None),
        "diversity": ("Diversity", {"distinct genomes": "diversity"}, ".0%", (0.0, 1.0)),
    }[name]
    series = [series_of(records, *named) for named in fields.items()]
    compared = {name: field for name, field in fields.items() if field != "validation_baseline"}
    series += [
        series_of(trunk, f"{own} was" if len(compared) > 1 else "was", field)
        for own, field in compared.items()
    ]
    return Curve(name, title, [each for each in series if each.x], y_format, marks, y_range=y_range)


def since_fork(records: Sequence[Record], shared: int) -> Sequence[Record]:
    """A trunk's records from the last generation that its branch has too."""
    return [record for record in records if record.generation >= shared - 1]


def front_curve(front: Sequence[FrontPoint]) -> Curve:
    """Accuracy by size: on the training rows, and on the validation rows where that is known."""
    series = [
        _known(name, ((point.size, getattr(point, field)) for point in front))
        for name, field in (("training", "train_score"), ("validation", "validation_accuracy"))
    ]
    known = [each for each in series if each.x]
    return Curve("front", "Accuracy by number of features", known, ".1%", x_name="features")


def size_curve(card: CardView) -> Curve:
    """The validation accuracy of smaller cards."""
    series = _known("validation", card.by_size.items())
    return Curve("sizes", "Accuracy by number of rules", [series], ".1%", x_name="rules")


def series_of(records: Sequence[Record], name: str, field: str) -> Series:
    return _known(name, ((record.generation, getattr(record, field)) for record in records))


def _known(name: str, points: Iterable[tuple[int, float | None]]) -> Series:
    known = {x: y for x, y in points if y is not None and math.isfinite(y)}
    return Series(name, list(known), list(known.values()))
