"""Exact nearest neighbours, in memory that grows with the rows and not with their square.

Tiles of float32 products bound distances from below. The few pairs that they leave open are
measured in float64 and ranked by the tie rule.
"""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.errors import DataError
from pixrex.neighbours.ranking import MOST_ROWS, NOBODY, TILE, collect, forbid
from pixrex.parallel import blocks, serial_blas, thread_map

_VARIANCE_KEPT = 0.98
_BLOCK = 4096
_NO_BOUNDS = np.full(TILE, -np.inf, np.float32)


class Restriction(NamedTuple):
    """Which points may be neighbours."""

    tags: Integers  # int32, one for each point
    apart: bool  # only those whose tags differ, or else only those whose tags are equal


class PlacedRows(NamedTuple):
    """Rows in the two precisions that the search needs."""

    exact: Floats
    rough: Floats  # float32, and times the root of 2 so that products come out doubled
    norms: Floats  # squared, less an allowance for all that float32 can get wrong
    numbers: Integers  # the row numbers that keys carry
    restrictions: tuple[Restriction, ...] = ()

    def take(self, rows: Array | slice) -> "PlacedRows":
        """Some of the points."""
        restrictions = tuple(Restriction(one.tags[rows], one.apart) for one in self.restrictions)
        return PlacedRows(
            self.exact[rows], self.rough[rows], self.norms[rows], self.numbers[rows], restrictions
        )

    def under(self, *restrictions: Restriction) -> "PlacedRows":
        """The same points, with more restrictions."""
        return self._replace(restrictions=(*self.restrictions, *restrictions))


class Space:
    """Columns times their factors, with a rough view in which no distance is overstated."""

    def __init__(self, values: Array, factors: Floats) -> None:
        if len(values) > MOST_ROWS:
            raise DataError(f"k-NN was given {len(values):,} rows. The limit is {MOST_ROWS:,}.")
        self._columns = np.flatnonzero(factors)
        step = len(values) // max(256, 2 * len(self._columns)) + 1
        self._factors = factors[self._columns].astype(np.float64)
        sample = values[::step].take(self._columns, axis=1) * self._factors
        reach = max(sample.max(initial=0), -sample.min(initial=0))
        # A power of 2 changes no ranking, and keeps squares within the range of a float.
        unit = 2.0 ** -max(int(np.frexp(reach)[1]), -1000)
        self._factors *= unit
        sample *= unit
        self._centre = sample.mean(axis=0)
        sample -= self._centre
        self._axes = _principal_axes(sample, len(values))

    def place(self, values: Array, numbers: Integers | None = None) -> PlacedRows:
        """Prepare rows to be compared."""
        exact = np.empty((len(values), len(self._columns)))
        width = exact.shape[1] if self._axes is None else self._axes.shape[1]
        rough = np.empty((len(values), width), np.float32)
        for rows in blocks(len(values), _BLOCK):
            np.multiply(values[rows].take(self._columns, axis=1), self._factors, out=exact[rows])
            centred = exact[rows] - self._centre
            view = centred if self._axes is None else centred @ self._axes
            np.clip(view, -1e15, 1e15, out=rough[rows], casting="same_kind")
        allowance = (2 * width + 32) * 2.0**-24
        norms = np.einsum("ij,ij->i", rough, rough) * np.float32(1 - allowance) - np.float32(1e-30)
        rough *= np.float32(np.sqrt(2))
        numbers = np.arange(len(values)) if numbers is None else numbers
        return PlacedRows(exact, rough, norms, numbers.astype(np.int64))


def nearest(queries: PlacedRows, references: PlacedRows, count: int, jobs: int | None) -> Integers:
    """The keys of each query's nearest references, nearest first; NOBODY where they run out."""
    keys, askers = _cut(queries, count)
    answerers = _cut(references, 0)[1]

    def search(asker: _TileSide) -> None:
        for answerer in answerers:
            asker.meet(answerer, mutual=False)

    with serial_blas():
        thread_map(search, askers, jobs)
    return keys


def nearest_among(points: PlacedRows, count: int) -> Integers:
    """As `nearest(points, points, count)`, in half the time: each pair is looked at once."""
    keys, parts = _cut(points, count)
    with serial_blas():
        # Where like rows lie together, the tiles near the diagonal set tight bounds for the rest.
        for gap in range(len(parts)):
            for first, second in zip(parts, parts[gap:], strict=False):
                first.meet(second, mutual=gap > 0)
    return keys


class _TileSide:
    """The points along one side of a tile, and the neighbours that they have found so far."""

    def __init__(self, points: PlacedRows, keys: Integers) -> None:
        self._rough = points.rough
        self._restrictions = [
            (*one, int(one.tags.min()), int(one.tags.max())) for one in points.restrictions
        ]
        found = (points.exact, points.norms, points.numbers, keys)
        self._asking = (*found, np.full(len(keys), np.inf, np.float32))
        self._answering = (*found, _NO_BOUNDS)

    def meet(self, other: "_TileSide", mutual: bool) -> None:
        # numpy sends the product of an array with itself to a slower routine.
        products = self._rough @ (other._rough.copy() if other is self else other._rough).T
        for (tags, apart, low, high), (others, _, other_low, other_high) in zip(
            self._restrictions, other._restrictions, strict=True
        ):
            none_equal = high < other_low or other_high < low
            all_equal = low == high == other_low == other_high
            if not (none_equal if apart else all_equal):
                forbid(products, tags, others, apart)
        collect(products, self._asking, other._asking if mutual else other._answering, mutual)


def _cut(points: PlacedRows, count: int) -> tuple[Integers, list[_TileSide]]:
    keys = np.full((len(points.exact), count), NOBODY, np.int64)
    return keys, [_TileSide(points.take(rows), keys[rows]) for rows in blocks(len(keys), TILE)]


def _principal_axes(sample: Floats, rows: int) -> Floats | None:
    """The axes that hold nearly all the variance, if there are enough rows to repay the work."""
    width = sample.shape[1]
    if not 40 <= width <= min(2048, rows // 30):
        return None
    variances, axes = np.linalg.eigh(sample.T @ sample)
    dropped = int(np.searchsorted(np.cumsum(variances), (1 - _VARIANCE_KEPT) * variances.sum()))
    return np.ascontiguousarray(axes[:, dropped:]) if dropped > width // 4 else None
