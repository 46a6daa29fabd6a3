"""Filling in the front of accuracy against size, once the search has ended."""

from collections.abc import Sequence

import numpy as np

from pixrex.parallel import thread_map
from pixrex.selection.archive import Archive
from pixrex.selection.genes import Genome
from pixrex.selection.judges import Measure
from pixrex.selection.objective import Objective
from pixrex.selection.shortlist import Shortlist, Shortlister

_MOST_SIZES, _MOST_COSTLY_SIZES = 64, 12
_STRIDE = 0.1  # the share of the features that go or come before worth is judged again
_STALE_DRIFT = 0.45  # more than in the search: one gene is moved at a time, and then measured


def measure_contenders(archive: Archive) -> None:
    """Measure the fittest genome that the search saw of each size."""
    for size in _ladder(sorted(archive.contenders), _MOST_SIZES):
        archive.verify(archive.contenders[size][1])


def trace_from_champion(archive: Archive, objective: Objective, shortlister: Shortlister) -> None:
    """Walk down to one feature and up to twice the champion's size, measuring on the way."""
    genes, champion = objective.genes, archive.champion
    largest = min(genes.largest_size, max(2 * champion.size, 16))
    count = _MOST_COSTLY_SIZES if objective.is_costly else _MOST_SIZES
    sizes = _ladder(range(max(1, genes.kept_size), largest + 1), count)
    shortlist = shortlister.draw_up(champion.genome)[0]
    routes = (
        [size for size in reversed(sizes) if size < champion.size],
        [size for size in sizes if size > champion.size],
    )
    for route in routes:
        for genome, measure in _walk(objective, shortlister, shortlist, route):
            archive.add(genome, measure)


def _ladder(sizes: Sequence[int], count: int) -> list[int]:
    """At most `count` of the sizes: all the smallest, then ever further apart."""
    if count >= len(sizes):
        return list(sizes)
    places = np.rint(np.linspace(1, np.sqrt(len(sizes)), count) ** 2).astype(int) - 1
    return [sizes[place] for place in np.unique(places)]


def _walk(
    objective: Objective, shortlister: Shortlister, shortlist: Shortlist, sizes: list[int]
) -> list[tuple[Genome, Measure]]:
    """From the shortlist's genome, drop the least worthy genes or add the most, size by size."""
    genes, genome = objective.genes, shortlist.reference
    measures: dict[Genome, Measure] = {}
    stops = []
    for size in sizes:
        shrinking = size < genes.size(genome)
        while moved := _stride(objective, shortlister, shortlist, genome, size, shrinking):
            genome = moved
            if shortlister.drift(shortlist, genome) > _STALE_DRIFT:
                shortlist, measures[genome] = shortlister.draw_up(genome)
        stops.append(genome)
    judge = objective.judge
    rest = [stop for stop in dict.fromkeys(stops) if stop not in measures]
    exact = thread_map(lambda stop: judge.measure(genes.weights(stop)), rest, judge.jobs)
    return [*measures.items(), *zip(rest, exact, strict=True)]


def _stride(
    objective: Objective,
    shortlister: Shortlister,
    shortlist: Shortlist,
    genome: Genome,
    target: int,
    shrinking: bool,
) -> Genome | None:
    """A genome a few features nearer to the target size; None if it can come no nearer."""
    genes = objective.genes
    codes = genes.codes(genome)
    start = genes.size(codes)
    gap = start - target if shrinking else target - start
    movable = codes > 0 if shrinking else (codes == 0) & (genes.widths <= gap)
    candidates = np.flatnonzero(movable & (genes.widths < start) if shrinking else movable)
    if gap <= 0 or not len(candidates):
        return None
    worth = (shortlister.worth(genome, shortlist) / genes.widths)[candidates]
    ranked = candidates[np.argsort(worth if shrinking else -worth, kind="stable")]
    fitting = np.cumsum(genes.widths[ranked]) <= min(gap, _STRIDE * start)
    codes[ranked[: max(1, int(fitting.sum()))]] = 0 if shrinking else genes.usual_level(codes)
    return genes.genome(codes)
