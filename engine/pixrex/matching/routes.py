"""A scan and a set of regions, laid out as the arrays that the kernel walks."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array
from pixrex.matching.regions import Regions
from pixrex.matching.scans import scan_lines


class Route(NamedTuple):
    """Matches start at gaps: a line has one before each pixel, and one at its end.

    Every turn of the planes adds its lines to the route, so their counts add up.
    """

    pixels: Array  # [gap]: the plane of ink that follows it, or at a line's end, precedes it
    lines: Array  # line i has the gaps lines[i]:lines[i + 1]
    longest: int  # pixels in a line
    cells: Array  # cell i has the gaps cell_gaps[cells[i]:cells[i + 1]]
    cell_gaps: Array
    down: Array  # [region row, cell row]
    across: Array  # [region column, cell column]
    abreast: int  # binarizations in each turn


@lru_cache(maxsize=64)
def plan_route(scan: str, regions: Regions, turns: int = 1, abreast: int = 1) -> Route:
    """The route through planes of these turns. Counts are averaged over the binarizations."""
    area = regions.shape[0] * regions.shape[1]
    lines = [np.append(line, line[-1]) for line in scan_lines(scan, regions.shape)]
    pixels = (np.concatenate(lines) + area * np.arange(turns)[:, None]).ravel()
    down, across = regions.cell_weights(0), regions.cell_weights(1)
    cell_of_gaps = regions.cell_of_pixels()[pixels % area]
    cell_sizes = np.bincount(cell_of_gaps, minlength=down.shape[1] * across.shape[1])
    return Route(
        pixels=pixels,
        lines=np.cumsum([0, *map(len, lines * turns)]),
        longest=max(map(len, lines)) - 1,
        cells=np.cumsum([0, *cell_sizes]),
        cell_gaps=np.argsort(cell_of_gaps, kind="stable"),
        down=down / np.float32(turns * abreast),
        across=across,
        abreast=abreast,
    )
