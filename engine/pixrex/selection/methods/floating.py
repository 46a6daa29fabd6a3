"""Sequential floating search (Pudil, Novovičová and Kittler), forward and backward."""

import numpy as np

from pixrex.arrays import Integers, Json
from pixrex.selection.genes import Genome
from pixrex.selection.scoring.objective import Objective
from pixrex.settings.common import RunSettings


class FloatingSearch:
    """Add the best gene, then drop genes while that beats the record of a size; or the reverse."""

    def __init__(self, objective: Objective, forward: bool) -> None:
        self._objective = objective
        self._genes = objective.genes
        self._forward = forward
        self._current = self._genes.subset(() if forward else range(len(self._genes)))
        self._records: dict[int, float] = {}  # the best fitness with each number of genes

    @property
    def steps_left(self) -> int:
        left = len(self._movable(self._current, self._forward))
        if self._forward:
            left = min(left, self._genes.largest_size - self._genes.size(self._current))
        return left if self._records else max(left, 1)

    def advance(self, settings: RunSettings) -> dict[Genome, float]:
        scored: dict[Genome, float] = {}
        if not self._records and self._genes.size(self._current):
            self._move_to(self._best([self._current], scored), scored)
        if not len(ahead := self._movable(self._current, self._forward)):
            return scored
        before = self._genes.codes(self._current)
        self._move_to(self._best(self._flips(ahead.tolist()), scored), scored)
        latest = int(np.flatnonzero(before != self._genes.codes(self._current))[0])
        # The first step back never undoes the step just taken, whose result is on record.
        while behind := [
            gene for gene in self._movable(self._current, not self._forward) if gene != latest
        ]:
            retreat = self._best(self._flips(behind), scored)
            if scored[retreat] <= self._records.get(self._count(retreat), -np.inf):
                break
            self._move_to(retreat, scored)
            latest = -1
        return scored

    def state(self) -> Json:
        return {"current": self._genes.encode(self._current), "records": [*self._records.items()]}

    def restore(self, state: Json) -> None:
        self._current = self._genes.decode(state["current"])
        self._records = dict(state["records"])

    def _movable(self, genome: Genome, adding: bool) -> Integers:
        """The genes that can be added, or dropped. Backward search starts above the size limit."""
        codes = self._genes.codes(genome)
        size, widths = self._genes.size(codes), self._genes.widths
        if not adding:
            return np.flatnonzero((codes > 0) & (widths < size))
        fits = size + widths <= self._genes.largest_size if self._forward else True
        return np.flatnonzero((codes == 0) & fits)

    def _flips(self, genes: list[int]) -> list[Genome]:
        codes = self._genes.codes(self._current)
        return [self._genes.genome(codes ^ (np.arange(len(codes)) == gene)) for gene in genes]

    def _best(self, genomes: list[Genome], scored: dict[Genome, float]) -> Genome:
        if fresh := [genome for genome in genomes if genome not in scored]:
            scored.update(zip(fresh, self._objective(fresh, None), strict=True))
        return max(genomes, key=scored.__getitem__)

    def _move_to(self, genome: Genome, scored: dict[Genome, float]) -> None:
        self._current, count = genome, self._count(genome)
        self._records[count] = max(scored[genome], self._records.get(count, -np.inf))

    def _count(self, genome: Genome) -> int:
        return int(np.count_nonzero(self._genes.codes(genome)))
