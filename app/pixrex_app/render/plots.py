"""Line plots and bars as text. Each series has its own stroke, so colour is never needed."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from pixrex.arrays import Floats, Integers
from pixrex_app.render.text import fitted
from pixrex_app.views.curves import Series
from pixrex_app.views.escapes import escaped

# Level and upright; then the corners that begin and end a rise, and those of a fall.
_STROKES = ("━┃┛┏┓┗", "─│╯╭╮╰", "═║╝╔╗╚", "╌╎┘┌┐└")
_ASCII_STROKES = "*.o+x"
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue")


def line_plot(
    series: Sequence[Series],
    width: int,
    height: int,
    *,
    ascii: bool = False,
    y_format: str = ".3g",
    x_label: str = "",
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
    marks: Sequence[float] = (),
    cursor: float | None = None,
) -> Text:
    """A plot of a given size, with axes, and on its last line a legend or else `x_label`.

    `marks` are flagged on the x axis, and `cursor` is an upright line.
    """
    points = [_finite(each) for each in series]
    if not any(len(x) for x, _ in points):
        return Text("nothing to plot yet", "dim")
    xs, ys = (np.concatenate(values) for values in zip(*points, strict=True))
    left, right = x_range or (xs.min(), xs.max())
    low, high = y_range or (ys.min(), ys.max())
    rows = max(2, height - 2)
    labels = {rows // 2: (low + high) / 2} if rows % 2 and rows > 4 else {}
    labels = {rows - 1: low} if high == low else labels | {0: high, rows - 1: low}
    ticks = {row: format(value, y_format) for row, value in labels.items()}
    margin = max(map(len, ticks.values()))
    area = _PlotArea(max(2, width - margin - 1), rows, (left, right), (low, high))
    if cursor is not None:
        area.rule(cursor, "|" if ascii else "┊")
    for number in reversed(range(len(series))):
        area.line(*points[number], _stroke(number, ascii), _colour(number))

    upright, tick, corner, level, flag = "|++-^" if ascii else "│┤└─▲"
    lines = [
        Text.assemble(
            (ticks.get(row, "").rjust(margin) + (tick if row in ticks else upright), "dim"), line
        )
        for row, line in enumerate(area.lines())
    ]
    flagged = {area.column(x) for x in marks if left <= x <= right}
    axis = [(flag, "yellow") if n in flagged else (level, "dim") for n in range(area.width)]
    lines.append(Text.assemble((" " * margin + corner, "dim"), _runs(axis)))
    key = legend(series, ascii=ascii) or Text(x_label, "dim")
    lines.append(_between(f"{left:>{margin + 2},.0f}", key, f"{right:,.0f}", width))
    return Text("\n", no_wrap=True, overflow="crop").join(lines)


def legend(series: Sequence[Series], *, ascii: bool = False, length: int = 2) -> Text:
    """The stroke and name of each series that has a name."""
    return Text(" " * length).join(
        Text.assemble((_stroke(number, ascii)[0] * length, _colour(number)), " ", each.name)
        for number, each in enumerate(series)
        if each.name
    )


def bar(share: float, width: int, *, ascii: bool = False) -> str:
    """A level bar that fills a share of a width, padded to that width."""
    share = min(1.0, max(0.0, share))
    if ascii:
        return ("#" * round(share * width)).ljust(width)
    full, half = divmod(round(share * width * 2), 2)
    return ("━" * full + "╸" * half).ljust(width)


def bars(
    rows: Sequence[tuple[str, float]],
    width: int,
    *,
    ascii: bool = False,
    value_format: str = ".3g",
    full: float | None = None,
    colour: str = "cyan",
) -> Text:
    """A named bar on each line. `full` is the value that fills the width; unset, the largest."""
    values = [format(value, value_format) for _, value in rows]
    name_width = min(width // 2, max((cell_len(escaped(name)) for name, _ in rows), default=0))
    names = [fitted(name, name_width, "crop") for name, _ in rows]
    room = max(1, width - name_width - max(map(len, values), default=0) - 2)
    full = full or max((value for _, value in rows), default=0) or 1
    return Text("\n", no_wrap=True, overflow="crop").join(
        Text.assemble(name, " ", (bar(value / full, room, ascii=ascii), colour), " ", written)
        for name, (_, value), written in zip(names, rows, values, strict=True)
    )


def spark(values: Sequence[float], *, ascii: bool = False) -> str:
    """An upright bar of one character for each value, scaled to the largest."""
    levels = "_.:-=+*#" if ascii else "▁▂▃▄▅▆▇"  # full blocks would run into the line above
    full = max(values, default=0) or 1
    return "".join(levels[round(max(0, value) / full * (len(levels) - 1))] for value in values)


def histogram(values: Sequence[float], height: int, *, ascii: bool = False) -> list[str]:
    """An upright bar for each value, over some lines. Any value above 0 can be seen."""
    levels = " .:#" if ascii else " ▁▂▃▄▅▆▇█"
    steps = len(levels) - 1
    tops = np.ceil(np.array(values) / (max(values) or 1) * steps * height).astype(int)
    return [
        "".join(levels[each] for each in (tops - line * steps).clip(0, steps))
        for line in reversed(range(height))
    ]


class _PlotArea:
    """Character cells that lines are drawn on."""

    def __init__(
        self, width: int, height: int, x_range: tuple[float, float], y_range: tuple[float, float]
    ) -> None:
        self.width, self._height = width, height
        self._x_range, self._y_range = x_range, y_range
        self._glyphs = np.full((height, width), " ")
        self._styles = np.full((height, width), "", object)

    def column(self, x: float) -> int:
        return int(_scale(np.array(x), self._x_range, self.width))

    def rule(self, x: float, glyph: str) -> None:
        self._glyphs[:, self.column(x)], self._styles[:, self.column(x)] = glyph, "bold"

    def line(self, x: Floats, y: Floats, stroke: str, colour: str) -> None:
        """A column shows the mean of its points, joined to that of the column before."""
        if not len(x):
            return
        columns, slots = np.unique(_scale(x, self._x_range, self.width), return_inverse=True)
        means = np.bincount(slots, y) / np.bincount(slots)
        across = np.arange(columns[0], columns[-1] + 1)
        heights = _scale(np.interp(across, columns, means), self._y_range, self._height)
        rows = (self._height - 1 - heights).tolist()
        level, upright, rise, risen, fall, fallen = list(stroke)
        for column, before, row in zip(across.tolist(), [rows[0], *rows], rows, strict=False):
            top, bottom = sorted((before, row))
            first, last = (risen, rise) if row < before else (fall, fallen)
            glyphs = [first, *[upright] * (bottom - top - 1), last] if top < bottom else [level]
            self._glyphs[top : bottom + 1, column] = glyphs
            self._styles[top : bottom + 1, column] = colour

    def lines(self) -> list[Text]:
        return [
            _runs(list(zip(glyphs, styles, strict=True)))
            for glyphs, styles in zip(self._glyphs.tolist(), self._styles.tolist(), strict=True)
        ]


def _finite(series: Series) -> tuple[Floats, Floats]:
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    return x[np.isfinite(y)], y[np.isfinite(y)]


def _scale(values: Floats, limits: tuple[float, float], steps: int) -> Integers:
    low, high = limits
    places: Floats = np.rint((values - low) / (high - low or 1) * (steps - 1))
    return places.clip(0, steps - 1).astype(int)


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _stroke(number: int, ascii: bool) -> str:
    if ascii:
        return _ASCII_STROKES[number % len(_ASCII_STROKES)] * len(_STROKES[0])
    return _STROKES[number % len(_STROKES)]


def _runs(cells: Sequence[tuple[str, str]]) -> Text:
    """Characters with their styles, in as few spans as possible."""
    runs = groupby(cells, key=lambda cell: cell[1])
    return Text.assemble(*(("".join(glyph for glyph, _ in run), style) for style, run in runs))


def _between(left: str, middle: Text, right: str, width: int) -> Text:
    room = width - len(left) - len(right)
    if middle.cell_len + 2 > room:
        left, room = "", room + len(left)
    middle.align("center", max(0, room))
    return Text.assemble((left, "dim"), middle, (right, "dim"))
