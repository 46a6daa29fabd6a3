"""A run's history and its front, as lines to plot."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike


class Series(NamedTuple):
    """A line through points, with x in rising order. A y of None or NaN is left out."""

    name: str
    x: ArrayLike | Sequence[float]
    y: ArrayLike | Sequence[float | None]
    colour: str = ""


class Curve(NamedTuple):
    """Series over the generations, or over the sizes of a front, that share an axis."""

    title: str
    series: list[Series]
    y_format: str
    marks: list[int]  # the generations in which a setting changed
    x_name: str = "generation"
