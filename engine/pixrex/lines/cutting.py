"""Cutting a line too often, so that the true cuts are among those that are tried.

A cut is a path from the top to the bottom that crosses as little ink as it can, so it bends around
a neighbour's overhang and passes through the thin place where two characters touch. Straight cuts
are tried too, for characters that lean on each other along a whole stroke.
"""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers

# Lengths are in heights of the line's band, and masses in its square.
_ANCHORS = (0.2, 0.5, 0.92)  # of the way down the band: the best cuts through these rows are tried
_BEND = 0.12  # what a step sideways costs, beside 1 for a pixel of ink
_THICKEST = 0.9  # of the ink that a cut may cross
_LEAST_MASS, _MASS_FOR_CROSSING, _MOST_APART = 0.003, 0.5, 0.04  # of ink between two cuts


class Cuts(NamedTuple):
    """From left to right. The first and the last are the line's ends."""

    columns: Integers  # [cut, row]: the first column to its right
    before: Floats  # [cut, row]: the mass of ink to its left
    crossed: Floats  # [cut]: the length of ink that it goes through


def find_cuts(ink: Floats, top: float, height: float) -> Cuts:
    """Of cuts that part nearly the same ink, only the cheapest. The line has no ink at its ends."""
    rows, width = np.arange(len(ink)), ink.shape[1]
    costs = ink * ink
    curved = _cheapest_paths(costs, [round(top + share * height) for share in _ANCHORS])
    straight = np.repeat(np.flatnonzero(ink.any(axis=0))[:, None], len(ink), axis=1)
    ends = np.repeat([[0], [width - 1]], len(ink), axis=1)
    columns = np.concatenate([ends, curved, straight])

    crossed = costs[rows, columns].sum(axis=1) / height
    before = (ink.cumsum(axis=1) - ink)[rows, columns] / np.float32(height**2)
    masses = before.sum(axis=1)
    least = np.minimum(_LEAST_MASS + _MASS_FOR_CROSSING * crossed**2, _MOST_APART)
    prices = crossed + np.count_nonzero(np.diff(columns), axis=1) * _BEND / height
    is_open, kept = crossed <= _THICKEST, []
    for cut in np.argsort(prices, kind="stable").tolist():
        if is_open[cut] or cut < len(ends):
            kept.append(cut)
            near = np.flatnonzero(np.abs(masses - masses[cut]) < least)
            apart = np.abs(before[near] - before[cut]).sum(axis=1)
            is_open[near] &= (apart >= least[near]) & (masses[near] != masses[cut])
    ordered = np.array(kept)[np.argsort(masses[kept], kind="stable")]
    return Cuts(columns[ordered], before[ordered], crossed[ordered])


def _cheapest_paths(costs: Floats, anchors: list[int]) -> Integers:
    """[path, row]: its column. Each is cheaper than those that pass beside it in an anchor row."""
    rows, width = costs.shape
    both_ways = np.stack([costs, costs[::-1]], axis=1)
    # totals[row, way, 1 + column]: the cheapest path to here, from the top or from the bottom.
    totals = np.full((rows, 2, width + 2), np.inf, np.float32)
    totals[0, :, 1:-1] = both_ways[0]
    for row in range(1, rows):
        above = totals[row - 1]
        aside = np.minimum(above[:, :-2], above[:, 2:]) + np.float32(_BEND)
        totals[row, :, 1:-1] = np.minimum(aside, above[:, 1:-1]) + both_ways[row]
    left, right = totals[:, :, :-2], totals[:, :, 2:]
    bends = np.minimum(left, right) + _BEND < totals[:, :, 1:-1]
    steps = bends * np.where(left < right, -1, 1)

    through = (totals[:, 0, 1:-1] + totals[::-1, 1, 1:-1] - costs)[anchors]
    is_least = (through[:, 1:-1] < through[:, :-2]) & (through[:, 1:-1] <= through[:, 2:])
    which, columns = np.nonzero(is_least)
    starts = np.array(anchors)[which]
    paths = np.tile(columns + 1, (rows, 1))
    for row in range(max(anchors) - 1, -1, -1):
        paths[row] = paths[row + 1] + steps[row, 0, paths[row + 1]] * (row < starts)
    for row in range(min(anchors) + 1, rows):
        moved = paths[row - 1] + steps[rows - 1 - row, 1, paths[row - 1]]
        paths[row] = np.where(row > starts, moved, paths[row])
    return paths.T
