"""Random genomes, crossover and mutation, for masks and weights."""

import math

import numpy as np
from deap import tools

from pixrex.arrays import Bools, Floats, Integers
from pixrex.evolution.lineage import Edit, Edits, Segment, Segments, splice
from pixrex.evolution.randomness import RandomStream
from pixrex.selection.genes import Genes, Genome
from pixrex.settings.select import SelectSettings

_SIGMA = 0.2  # of a Gaussian mutation, unless the levels are further apart

Children = list[tuple[Genome, Segments]]


class SimpleOperators:
    """The paper's: two-point crossover, and flip or Gaussian mutation gene by gene."""

    def __init__(self, genes: Genes, settings: SelectSettings) -> None:
        self.gene_rate = settings.gene_rate
        self._genes = genes
        self._top = genes.levels - 1
        threshold = 0 if settings.weighting in ("bagged", "frequency") else settings.threshold
        self._lowest = max(1, math.ceil(threshold * self._top - 1e-9))

    def initialize(self, random: RandomStream) -> Genome:
        """A genome with every level as likely as another."""
        return self._repair([random.randint(0, self._top) for _ in range(len(self._genes))], random)

    def cross(self, mother: Genome, father: Genome, random: RandomStream) -> Children:
        if len(self._genes) < 2:
            return [(mother, ()), (father, ())]
        parents = (self._genes.codes(parent).tolist() for parent in (mother, father))
        return [
            (self._repair(codes, random), tuple(map(self._in_columns, segments)))
            for codes, segments in splice(random.bound(tools.cxTwoPoint), *parents)
        ]

    def mutate(self, genome: Genome, random: RandomStream) -> Genome:
        codes = self._genes.codes(genome).tolist()
        if self._top == 1:
            return self._repair(random.bound(tools.mutFlipBit)(codes, self.gene_rate)[0], random)
        return self._repair(self._nudge(codes, self.gene_rate, random), random)

    def edits(self, parent: Genome, child: Genome) -> Edits:
        """What a mutation changed, by column."""
        before, after = self._genes.codes(parent), self._genes.codes(child)
        touched = {
            "added": (before == 0) & (after > 0),
            "dropped": (before > 0) & (after == 0),
            "reweighted": (before > 0) & (after > 0) & (before != after),
        }
        return tuple(
            Edit(action, tuple(self._genes.first_columns[genes].tolist()))
            for action, genes in touched.items()
            if genes.any()
        )

    def _in_columns(self, segment: Segment) -> Segment:
        """Columns that have no gene go with the gene before them."""
        edges = [0, *self._genes.first_columns[1:].tolist(), len(self._genes.of_column)]
        return Segment(segment.parent, edges[segment.start], edges[segment.stop])

    def _nudge(self, codes: list[int], rate: float, random: RandomStream) -> Integers:
        moved = random.bound(tools.mutGaussian)(codes, 0, max(1, _SIGMA * self._top), rate)[0]
        return np.rint(moved).clip(0, self._top).astype(np.int64)  # type: ignore[no-any-return]

    def _repair(self, levels: Integers | list[int], random: RandomStream) -> Genome:
        """Force small weights to 0, and the number of features within its limits."""
        codes = np.array(levels, np.int64)
        codes[codes < self._lowest] = 0
        excess = self._genes.size(codes) - self._genes.largest_size
        if excess > 0:
            active = self._least_wanted(codes > 0)
            while excess > 0:
                gene = self._draw(active, random)
                codes[gene] = 0
                excess -= int(self._genes.widths[gene])
        if not self._genes.size(codes):
            codes[random.randrange(len(codes))] = self._top
        if self._genes.size(codes) < self._genes.smallest_size:
            absent = self._least_wanted(codes == 0)[::-1]
            ranked = [*np.flatnonzero(codes), *(self._draw(absent, random) for _ in absent[:])]
            chosen = self._genes.within_limits(np.array(ranked), 0)
            codes = np.where(codes > 0, codes, self._top) * np.isin(range(len(codes)), chosen)
        return self._genes.genome(codes)

    def _least_wanted(self, among: Bools) -> list[int]:
        return list(np.flatnonzero(among).tolist())

    def _draw(self, genes: list[int], random: RandomStream) -> int:
        return genes.pop(random.randrange(len(genes)))


class GuidedOperators(SimpleOperators):
    """Uniform crossover, and mutations of any size that favour the most important genes."""

    def __init__(self, genes: Genes, settings: SelectSettings) -> None:
        super().__init__(genes, settings)
        self._ranked: Integers | None = None  # the genes from the least important up, if known

    def guide(self, importance: Floats) -> None:
        """Take a new estimate of each gene's importance."""
        self._ranked = np.argsort(importance / self._genes.widths, kind="stable")

    def initialize(self, random: RandomStream) -> Genome:
        """A genome of any size, from a few features to the limit."""
        codes = np.zeros(len(self._genes), np.int64)
        most = min(len(codes), self._genes.largest_size - self._genes.kept_size)
        self._add(codes, round(most ** random.uniform(0.25, 1)), random)
        return self._repair(codes, random)

    def cross(self, mother: Genome, father: Genome, random: RandomStream) -> Children:
        first, second = self._genes.codes(mother), self._genes.codes(father)
        differing = np.flatnonzero(first != second)
        first[differing], second[differing] = random.bound(tools.cxUniform)(
            first[differing].tolist(), second[differing].tolist(), 0.5
        )
        return [(self._repair(child, random), ()) for child in (first, second)]

    def mutate(self, genome: Genome, random: RandomStream) -> Genome:
        codes = self._genes.codes(genome)
        active = np.flatnonzero(codes)
        count = int(max(3, len(active) / 4) ** random.random())
        if self._top > 1 and len(active) and random.random() < 0.5:
            codes[active] = self._nudge(codes[active].tolist(), 2 * count / len(active), random)
            return self._repair(codes, random)
        move = random.choice(("add", "drop", "swap"))
        weakest = self._least_wanted(codes > 0)
        if move != "drop":
            self._add(codes, count, random)
        if move != "add":
            codes[[self._draw(weakest, random) for _ in range(min(count, len(weakest)))]] = 0
        return self._repair(codes, random)

    def _add(self, codes: Integers, count: int, random: RandomStream) -> None:
        strongest = self._least_wanted(codes == 0)[::-1]
        for _ in range(min(count, len(strongest))):
            codes[self._draw(strongest, random)] = random.randint(
                max(self._lowest, self._top // 2), self._top
            )

    def _least_wanted(self, among: Bools) -> list[int]:
        if self._ranked is None:
            return super()._least_wanted(among)
        return list(self._ranked[among[self._ranked]].tolist())

    def _draw(self, genes: list[int], random: RandomStream) -> int:
        """Take a gene, with a chance inverse to its rank: the first are likely, none impossible."""
        if self._ranked is None:
            return super()._draw(genes, random)
        return genes.pop(min(int((len(genes) + 1) ** random.random()), len(genes)) - 1)
