"""Filling in the front of accuracy against size, once the search has ended."""

from collections.abc import Sequence

import numpy as np

from pixrex.parallel import thread_map
from pixrex.selection.archive import Archive, ArchiveEntry
from pixrex.selection.genes import Genome
from pixrex.selection.scoring.neighbour_cache import CachedScorer, NeighbourCache
from pixrex.selection.scoring.objective import Objective
from pixrex.selection.scoring.scorers import Score

_MOST_SIZES, _MOST_COSTLY_SIZES = 64, 12
_STRIDE = 0.1  # the share of the features that go or come before importance is measured again
_STALE_DRIFT = 0.45  # more than in the search: one gene is moved at a time, and then measured


def measure_best_by_size(archive: Archive) -> None:
    """Measure the fittest genome that the search saw of each size."""
    for size in _ladder(sorted(archive.best_by_size), _MOST_SIZES):
        archive.verify(archive.best_by_size[size][1])


def trace_from(start: Genome, archive: Archive, objective: Objective) -> ArchiveEntry:
    """Measure a genome, then walk down to the fewest features and up to twice its size."""
    genes, cached_scorer = objective.genes, objective.cached_scorer
    assert cached_scorer
    best = archive.verify(start)
    cache = cached_scorer.sketch(start)
    largest = min(genes.largest_size, max(2 * best.size, 16))
    count = _MOST_COSTLY_SIZES if objective.is_costly else _MOST_SIZES
    sizes = _ladder(range(genes.smallest_size, largest + 1), count)
    routes = (
        [size for size in reversed(sizes) if size < best.size],
        [size for size in sizes if size > best.size],
    )
    for route in routes:
        for genome, measure in _walk(objective, cached_scorer, cache, route):
            archive.add(genome, measure)
    return best


def _ladder(sizes: Sequence[int], count: int) -> list[int]:
    """At most `count` of the sizes: all the smallest, then ever further apart."""
    if count >= len(sizes):
        return list(sizes)
    places = np.rint(np.linspace(1, np.sqrt(len(sizes)), count) ** 2).astype(int) - 1
    return [sizes[place] for place in np.unique(places)]


def _walk(
    objective: Objective, cached_scorer: CachedScorer, cache: NeighbourCache, sizes: list[int]
) -> list[tuple[Genome, Score]]:
    """From the cache's genome, drop the least important genes or add the most, size by size."""
    genes, genome = objective.genes, cache.reference
    stops = []
    for size in sizes:
        shrinking = size < genes.size(genome)
        while moved := _stride(objective, cached_scorer, cache, genome, size, shrinking):
            genome = moved
            if cached_scorer.drift(cache, genome) > _STALE_DRIFT:
                cache = cached_scorer.sketch(genome)
        stops.append(genome)
    scorer = objective.scorer
    stops = list(dict.fromkeys(stops))
    exact = thread_map(lambda stop: scorer.measure(genes.weights(stop)), stops, scorer.jobs)
    return list(zip(stops, exact, strict=True))


def _stride(
    objective: Objective,
    cached_scorer: CachedScorer,
    cache: NeighbourCache,
    genome: Genome,
    target: int,
    shrinking: bool,
) -> Genome | None:
    """A genome a few features nearer to the target size; None if it can come no nearer."""
    genes = objective.genes
    codes = genes.codes(genome)
    start = genes.size(codes)
    gap = start - target if shrinking else target - start
    room = start - genes.smallest_size if shrinking else gap
    candidates = np.flatnonzero(((codes > 0) == shrinking) & (genes.widths <= room))
    if gap <= 0 or not len(candidates):
        return None
    importance = (cached_scorer.importance(genome, cache) / genes.widths)[candidates]
    ranked = candidates[np.argsort(importance if shrinking else -importance, kind="stable")]
    fitting = np.cumsum(genes.widths[ranked]) <= min(gap, _STRIDE * start)
    codes[ranked[: max(1, int(fitting.sum()))]] = 0 if shrinking else genes.usual_level(codes)
    return genes.genome(codes)
