"""Means with their intervals, one under another on a shared axis."""

import math
from collections.abc import Sequence

from rich.text import Text

from pixrex.runs.sweeps.comparison import Estimate


def interval_plot(
    rows: Sequence[tuple[Sequence[str], Estimate]],
    width: int,
    *,
    ascii: bool = False,
    value_format: str = ".3g",
    limits: tuple[float, float] = (-math.inf, math.inf),
) -> Text:
    """A line for each estimate, after its labels. The axis spans the intervals, within `limits`."""
    if not rows:
        return Text("nothing to plot", "dim")
    dot, line, upright, corner = "o-|+" if ascii else "●─│└"
    sizes = [max(map(len, column)) for column in zip(*(labels for labels, _ in rows), strict=True)]
    names = [" ".join(map(str.ljust, labels, sizes)) + " " for labels, _ in rows]
    room = max(10, width - len(names[0]) - 1)
    ends = [value for _, estimate in rows for value in estimate if value is not None]
    left, right = max(min(ends), limits[0]), min(max(ends), limits[1])

    def column(value: float) -> int:
        return round((min(max(value, left), right) - left) / (right - left or 1) * (room - 1))

    lines = []
    for name, (_, (mean, low, high)) in zip(names, rows, strict=True):
        start, middle, end = (column(mean if each is None else each) for each in (low, mean, high))
        mark = line * (middle - start) + dot + line * (end - middle)
        lines.append(Text.assemble(name, (upright, "dim"), " " * start, (mark, "cyan")))
    margin = " " * len(names[0])
    first, last = format(left, value_format), format(right, value_format)
    lines.append(Text(margin + corner + line * room, "dim"))
    lines.append(Text(f"{margin} {first}{last.rjust(room - len(first))}", "dim"))
    return Text("\n", no_wrap=True, overflow="crop").join(lines)
