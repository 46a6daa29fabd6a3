"""What a page draws: images as data URIs, and curves as the coordinates of an SVG."""

import base64
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from pixrex.arrays import Array, Floats, Integers
from pixrex_app.render.palettes import LIGHT
from pixrex_app.render.pixel_art import code_colours
from pixrex_app.views.curves import Curve, Series

CODE_COLOURS = code_colours(LIGHT.paints)
ACCENT = "#0b7fab"
PLOT_AREA = (52, 10, 470, 170)  # left, top, right and bottom, in the SVG's units
MOST_POINTS = 400  # of a line


class Tick(NamedTuple):
    place: float
    text: str


class SvgChart(NamedTuple):
    """A curve in the SVG's units."""

    curve: Curve
    lines: list[str]  # each series' points
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    marks: list[float]


class Picture(NamedTuple):
    """An image as indexes into its colours."""

    indexes: Integers
    colours: Sequence[str]

    @classmethod
    def marked(cls, codes: Integers) -> Self:
        """An image with matches, from its pixel codes."""
        return cls(codes, CODE_COLOURS)

    @classmethod
    def shaded(cls, shares: Array, colour: str = CODE_COLOURS[1]) -> Self:
        """Values from 0 to 1, as shades from background to a colour."""
        ends = [list(bytes.fromhex(each[1:])) for each in (CODE_COLOURS[0], colour)]
        shades = np.linspace(ends[0], ends[1], 32).round().astype(np.uint8)
        colours = [f"#{shade.tobytes().hex()}" for shade in shades]
        return cls(np.rint(np.clip(shares, 0, 1) * 31).astype(int), colours)

    def as_uri(self) -> str:
        """A PNG, for a page."""
        image = Image.fromarray(self.indexes.astype(np.uint8))
        image.putpalette(bytes.fromhex("".join(colour[1:] for colour in self.colours)))
        content = io.BytesIO()
        image.save(content, "PNG")
        return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"

    def as_paths(self) -> dict[str, str]:
        """An SVG path for each colour, a unit to the pixel. It stays sharp at any size."""
        paths: defaultdict[str, str] = defaultdict(str)
        for y, row in enumerate(self.indexes.tolist()):
            x = 0
            for index, run in groupby(row):
                length = len(list(run))
                paths[self.colours[index]] += f"M{x} {y}h{length}v1h-{length}z"
                x += length
        return paths


def chart(curve: Curve) -> SvgChart:
    points = [_thinned(series) for series in curve.series]
    xs, ys = (np.concatenate(values) for values in zip(*points, strict=True))
    left, top, right, bottom = PLOT_AREA
    first, last = xs.min(), max(xs.max(), xs.min() + 1)
    levels = _round_steps(ys.min(), ys.max(), 1e-3 if "%" in curve.y_format else 0)
    steps = [step for step in _round_steps(first, last, 1) if first <= step <= last]

    def across(values: Array | Sequence[float]) -> list[float]:
        return [round(each, 1) for each in np.interp(values, [first, last], [left, right]).tolist()]

    def down(values: Array | Sequence[float]) -> list[float]:
        span = [levels[0], levels[-1]]
        return [round(each, 1) for each in np.interp(values, span, [bottom, top]).tolist()]

    y_format = curve.y_format if "%" in curve.y_format else ".6g"
    return SvgChart(
        curve,
        [" ".join(map("{},{}".format, across(x), down(y))) for x, y in points],
        list(map(Tick, across(steps), (f"{step:,.0f}" for step in steps))),
        list(map(Tick, down(levels), (format(level, y_format) for level in levels))),
        sorted(set(across(curve.marks))),
    )


def _thinned(series: Series) -> tuple[Floats, Floats]:
    """A long series as the means of runs of points. One point is doubled, so that it is drawn."""
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    if len(x) <= MOST_POINTS:
        return (x, y) if len(x) > 1 else (x.repeat(2), y.repeat(2))
    slots = np.arange(len(x)) * MOST_POINTS // len(x)
    sizes = np.bincount(slots)
    return np.bincount(slots, x) / sizes, np.bincount(slots, y) / sizes


def _round_steps(low: float, high: float, finest: float) -> list[float]:
    """A few round numbers that span a range."""
    rough = max((high - low) / 5, finest) or 0.01
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    top = math.ceil(round(high / step, 9))
    return [
        step * count for count in range(min(math.floor(round(low / step, 9)), top - 1), top + 1)
    ]
