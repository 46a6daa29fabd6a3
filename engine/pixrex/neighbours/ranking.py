"""The tie rule, and the kernels that rank neighbours by it.

A neighbour is one 64-bit key: its squared distance, rounded to 32 significant bits, with its row
number in the bits that the rounding frees. So the smaller key is the nearer row or, at the same
distance, the earlier one, and no result hangs on the order of a sum.
"""

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.compiling import kernel, subroutine

MOST_ROWS = 1 << 21
TILE = 256  # the most rows on each side of a tile
NOBODY = int(np.float64(np.inf).view(np.int64))  # the key of a neighbour that does not exist

_ROW_BITS = MOST_ROWS - 1
_ROOM = 1 + 2.0**-20  # widens a bound past any rounding


def rows_of(keys: Integers) -> Integers:
    """The row number in each key."""
    return keys & _ROW_BITS


def distances_of(keys: Integers) -> Floats:
    """The squared distance in each key."""
    return (keys & ~_ROW_BITS).view(np.float64)


@kernel
def forbid(products: Floats, query_tags: Integers, reference_tags: Integers, equal: bool) -> None:
    """Spoil the product of each pair with equal tags, or unequal, so that it passes no bound."""
    for query in range(len(query_tags)):
        line, tag = products[query], query_tags[query]
        for reference in range(len(reference_tags)):
            spoilt = (reference_tags[reference] == tag) == equal
            line[reference] = np.float32(np.nan) if spoilt else line[reference]


@kernel
def collect(
    products: Floats, queries: tuple[Array, ...], references: tuple[Array, ...], mutual: bool
) -> None:
    """Update the queries' neighbours from a tile of float32 products; if mutual, both sides'.

    A product gives a lower bound on a distance. Only pairs that it cannot rule out are measured.
    """
    points, norms, numbers, keys, bounds = queries
    other_points, other_norms, other_numbers, other_keys, other_bounds = references
    for query in range(len(points)):
        while True:
            other = _likeliest(
                products, query, norms[query], bounds[query], other_norms, other_bounds
            )
            if other < 0:
                break
            products[query, other] = np.nan
            distance = _squared_distance(points, query, other_points, other)
            _insert(keys, bounds, query, _key(distance, other_numbers[other]))
            if mutual:
                _insert(other_keys, other_bounds, other, _key(distance, numbers[query]))


@kernel
def nearest_in_subsets(squares: Floats, numbers: Integers, low_genes: int, keys: Integers) -> None:
    """Find one query's nearest rows under every subset of some genes.

    squares[row] holds the squared distance in each gene, then in all that the subsets share.
    keys[rank, high, low] is for the subset whose first genes are the bits of low, the rest of high.
    Rows may come in any order, but the nearest first is fastest.
    """
    ranks, highs, lows = keys.shape
    high_sums, low_sums, sinking = np.empty(highs), np.empty(lows), np.empty(lows)
    bounds = np.empty(highs)
    bounds.fill(np.inf)
    keys.fill(NOBODY)
    least = keys.view(np.float64)  # keys order alike as floats, whose minimum is one instruction
    for row in range(len(squares)):
        _subset_sums(squares, row, low_genes, squares[row, -1], high_sums)
        summed, number = False, numbers[row]
        for high in range(highs):
            shared = high_sums[high]
            if shared > bounds[high]:
                continue
            if not summed:
                _subset_sums(squares, row, 0, 0.0, low_sums)
                summed = True
            for low in range(lows):
                new = np.int64(_key(shared + low_sums[low], number)).view(np.float64)
                least[0, high, low], sinking[low] = _in_order(least[0, high, low], new)
            for rank in range(1, ranks):
                for low in range(lows):
                    held = least[rank, high, low]
                    least[rank, high, low], sinking[low] = _in_order(held, sinking[low])
            # No subset's neighbours are farther than those with all the low genes added.
            bounds[high] = least[ranks - 1, high, lows - 1] * _ROOM


@subroutine
def _in_order(first: float, second: float) -> tuple[float, float]:
    return second if second < first else first, first if first > second else second


@subroutine
def _subset_sums(squares: Floats, row: int, gene: int, start: float, sums: Floats) -> None:
    """Fill in the sum for each subset of the genes from `gene` on, doubling the table each time."""
    sums[0] = start
    filled = np.uint64(1)
    while filled < len(sums):
        square = squares[row, gene]
        for subset in range(filled):
            sums[filled + np.uint64(subset)] = sums[subset] + square
        filled, gene = filled + filled, gene + 1


@subroutine
def _key(distance: float, row: int) -> int:
    return int(((np.float64(distance).view(np.int64) + MOST_ROWS // 2) & ~_ROW_BITS) | row)


@subroutine
def _likeliest(
    products: Floats, query: int, norm: float, bound: float, norms: Floats, bounds: Floats
) -> int:
    """The column with the least lower bound of those not ruled out, or -1.

    A minimum of integers compiles to vector instructions, so the column rides in a float's bits.
    """
    none = best = np.int32(2**31 - 1)
    for other in range(len(norms)):
        least = norm + norms[other] - products[query, other]
        tagged = np.int32(np.float32(least).view(np.int32) & -TILE | other)
        best = min(best, tagged if least <= max(bound, bounds[other]) else none)
    return -1 if best == none else int(best & (TILE - 1))


@subroutine
def _squared_distance(points: Floats, row: int, others: Floats, other: int) -> float:
    """Four running sums, because each addition must wait for the one before it."""
    first = second = third = fourth = 0.0
    width = points.shape[1]
    for quad in range(width // 4):
        first += (points[row, 4 * quad] - others[other, 4 * quad]) ** 2
        second += (points[row, 4 * quad + 1] - others[other, 4 * quad + 1]) ** 2
        third += (points[row, 4 * quad + 2] - others[other, 4 * quad + 2]) ** 2
        fourth += (points[row, 4 * quad + 3] - others[other, 4 * quad + 3]) ** 2
    for column in range(width - width % 4, width):
        first += (points[row, column] - others[other, column]) ** 2
    return (first + second) + (third + fourth)


@subroutine
def _insert(keys: Integers, bounds: Floats, row: int, key: int) -> None:
    place = keys.shape[1] - 1
    if key < keys[row, place]:
        while place and key < keys[row, place - 1]:
            keys[row, place] = keys[row, place - 1]
            place -= 1
        keys[row, place] = key
        bounds[row] = np.int64(keys[row, -1] & ~_ROW_BITS).view(np.float64) * _ROOM
