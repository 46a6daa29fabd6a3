"""Margins among each row's likely neighbours: a whole population in one matrix product.

This only steers the search. A genome far from the one that the cache was built under may have
neighbours that are not in it.
"""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.compiling import kernel
from pixrex.neighbours.ranking import rows_of
from pixrex.parallel import blocks, thread_map
from pixrex.selection.genes import Genes, Genome
from pixrex.selection.scoring.margins import soft_margins, softening_for
from pixrex.selection.scoring.scorers import NeighbourScorer, Score
from pixrex.settings.select import SelectSettings

_LISTED = 16  # of each side. Where fewer vote in the exact margin, these count for little
_MOST_BAG_ROWS = 8000
_SKETCHED_ROWS = 1000
_SQUARES_AT_ONCE = 1 << 17  # what stays in a core's cache
_ROWS_A_TASK = 256
_HARD_ROWS = 512  # at least this many rows count as hard, and so do all under the safe margin
_SAFE_MARGIN = 0.95
_EASY_STEP = 5


class NeighbourCache(NamedTuple):
    """The nearest rows of some scored rows, under one genome."""

    reference: Genome
    asked: Integers
    shares: Floats  # of the scored rows, that each asked row stands for
    listed: Integers  # (asked, own then other): places in the rows
    worth: Floats  # of each listed row's vote; 0 where a side has run out of rows
    softening: float


class Bag(NamedTuple):
    """Rows that are searched apart from the rest, and the seed for sampling them."""

    rows: Integers
    seed: int
    scored: int = 2000  # of its rows, at most


class CachedScorer:
    """Builds neighbour caches, and scores genomes on them."""

    def __init__(self, scorer: NeighbourScorer, genes: Genes, settings: SelectSettings) -> None:
        self._scorer = scorer
        self._settings = settings
        self._classes = len(scorer.rows.classes)
        self._genes = genes
        # Gene after gene, and the kept columns last.
        self._widths = np.bincount(genes.of_column, minlength=len(genes) + 1)[: len(genes) + 1]
        columns = np.argsort(genes.of_column, kind="stable")[: self._widths.sum()]
        self._points = _normalized(scorer.rows.values, columns, scorer.rows.scales[columns])

    def measuring(self, scorer: NeighbourScorer, genes: Genes) -> "CachedScorer":
        """The same, with another scorer of the same rows, or other levels of the same genes."""
        other = copy.copy(self)
        other._scorer, other._genes = scorer, genes
        return other

    def build_cache(self, genome: Genome, bag: Bag | None = None) -> tuple[NeighbourCache, Score]:
        """The cache under a genome, among all rows or those of a bag, and its exact score there."""
        scorer = self._scorer
        places: Integers = np.arange(len(self._points))
        if bag is not None:
            places = scorer.rows.sample(bag.rows, _MOST_BAG_ROWS, bag.seed)
            rows = scorer.rows.take(places).scoring(bag.scored, bag.seed)
            softening = softening_for(scorer.neighbours)
            scorer = NeighbourScorer(rows, self._settings, 1, _LISTED, softening)
        rows = scorer.rows
        sides = scorer.contrast(self._genes.weights(genome), max(_LISTED, scorer.neighbours + 1))
        chosen, counts = _telling_rows(scorer.margins(*sides))
        keys = np.hstack([side[chosen, :_LISTED] for side in sides])
        cache = NeighbourCache(
            genome,
            places[rows.scored[chosen]],
            counts * rows.stakes[chosen] / len(rows.scored),
            places[rows.places[rows_of(keys)]].astype(np.int32),
            scorer.worth(keys).astype(np.float32),
            scorer.softening,
        )
        return cache, scorer.read(*sides)

    def sketch(self, genome: Genome) -> NeighbourCache:
        """A cache that is quicker to build where rows are many."""
        return self.build_cache(genome, Bag(np.arange(len(self._points)), 0, _SKETCHED_ROWS))[0]

    def drift(self, cache: NeighbourCache, genome: Genome) -> float:
        """How far a genome has moved from that of the cache, as a share of its own weight."""
        then, now = (self._genes.weights(one) for one in (cache.reference, genome))
        return float(np.abs(now - then).sum() / now.sum())

    def margins(self, genomes: Sequence[Genome], cache: NeighbourCache) -> Floats:
        """Each genome's mean margin."""
        weights = self._genes.gene_weights(genomes).astype(np.float32)
        used = weights.any(axis=0) & (self._widths > 0)
        points = self._points
        if used.mean() < 0.5:
            points = points.compress(np.repeat(used, self._widths), axis=1)
        else:
            used = self._widths > 0
        by_gene = np.ascontiguousarray(weights[:, used].T)
        return self._mean_margins(
            cache, points, self._widths[used], len(genomes), lambda squares: squares @ by_gene
        )

    def importance(self, genome: Genome, cache: NeighbourCache) -> Floats:
        """For each gene, a genome's margin with it less its margin without."""
        weights = self._genes.gene_weights([genome])[0].astype(np.float32)
        active = weights[:-1] > 0
        # The last column is the kept one, which no flip touches: it gives the genome's own margin.
        flips = np.append(np.where(active, -weights[:-1], weights[weights > 0].mean()), 0)
        flips = flips.astype(np.float32)

        def flipped(squares: Floats) -> Floats:
            _flip_each(squares, squares @ weights, flips)
            return squares

        margins = self._mean_margins(cache, self._points, self._widths, len(flips), flipped)
        return np.asarray(np.where(active, -1, 1) * (margins[:-1] - margins[-1]))

    def _mean_margins(
        self,
        cache: NeighbourCache,
        points: Floats,
        widths: Integers,
        candidates: int,
        weigh: Callable[[Floats], Floats],
    ) -> Floats:
        """`weigh` turns (pairs, genes) squared differences into (pairs, candidates) distances."""
        length = cache.listed.shape[1]
        step = max(1, _SQUARES_AT_ONCE // (length * max(candidates, len(widths))))
        # Settled here, because numba takes most of a second to compile a reduction.
        column_a_gene = bool(widths.max() == 1 == widths[: points.shape[1]].min())

        def total(task: slice) -> Floats:
            asked, listed, worth = cache.asked[task], cache.listed[task], cache.worth[task]
            squares = np.empty((step * length, len(widths)), np.float32)
            margins = np.empty((len(asked), candidates), np.float32)
            for rows in blocks(len(asked), step):
                filled = squares[: listed[rows].size]
                _square_differences(
                    points, widths, column_a_gene, asked[rows], listed[rows], filled
                )
                distances = weigh(filled).reshape(-1, length, candidates)
                margins[rows] = soft_margins(
                    distances, worth[rows], length // 2, self._classes, cache.softening
                )
            return np.asarray(cache.shares[task] @ margins)

        totals = thread_map(total, blocks(len(cache.asked), _ROWS_A_TASK), self._scorer.jobs)
        return np.asarray(np.sum(totals, axis=0))


def _telling_rows(margins: Floats) -> tuple[Integers, Floats]:
    """The hardest rows and a sample of the rest, whose margins hardly move; and their counts."""
    ranked = np.argsort(margins, kind="stable")
    hard = max(_HARD_ROWS, len(ranked) // 5, int(np.sum(margins < _SAFE_MARGIN)))
    easy = ranked[hard:][::_EASY_STEP]
    counts = np.zeros(len(ranked))
    counts[ranked[:hard]] = 1
    counts[easy] = len(ranked[hard:]) / max(1, len(easy))
    return np.flatnonzero(counts), counts[counts > 0]


def _normalized(values: Array, columns: Integers, scales: Floats) -> Floats:
    """Scaled columns within [0, 1], as float32 can hold them whatever their offset and size."""
    lowest = values.min(axis=0)[columns].astype(np.float64)
    scales = scales / (((values.max(axis=0)[columns] - lowest) * scales).max() or 1)
    points = np.empty((len(values), len(columns)), np.float32)
    for rows in blocks(len(values), _ROWS_A_TASK):
        points[rows] = (values[rows].take(columns, axis=1) - lowest) * scales
    return points


@kernel
def _square_differences(
    points: Floats,
    widths: Integers,
    column_a_gene: bool,
    asked: Integers,
    listed: Integers,
    squares: Floats,
) -> None:
    """squares[pair, gene], where the pairs run through one list after another."""
    columns = points.shape[1]
    for query in range(len(asked)):
        row = asked[query]
        for place in range(listed.shape[1]):
            pair, other = query * listed.shape[1] + place, listed[query, place]
            if column_a_gene:
                squares[pair, -1] = 0
                for column in range(columns):
                    gap = points[row, column] - points[other, column]
                    squares[pair, column] = gap * gap
                continue
            column = 0
            for gene in range(len(widths)):
                total = np.float32(0)
                for _ in range(widths[gene]):
                    gap = points[row, column] - points[other, column]
                    total += gap * gap
                    column += 1
                squares[pair, gene] = total


@kernel
def _flip_each(squares: Floats, distances: Floats, flips: Floats) -> None:
    """Replace each square by the pair's distance after that gene's weight has changed."""
    for pair in range(len(distances)):
        distance = distances[pair]
        for gene in range(len(flips)):
            squares[pair, gene] = max(distance + flips[gene] * squares[pair, gene], np.float32(0))
