"""Random genomes, crossover and mutation, for masks and weights."""

import math

import numpy as np
from deap import tools

from pixrex.arrays import Bools, Floats, Integers
from pixrex.evolution.randomness import random
from pixrex.selection.genes import Genes, Genome
from pixrex.settings.select import SelectSettings

_SIGMA = 0.2  # of a Gaussian mutation, unless the levels are further apart


class SimpleOperators:
    """The paper's: two-point crossover, and flip or Gaussian mutation gene by gene."""

    def __init__(self, genes: Genes, settings: SelectSettings) -> None:
        self.gene_rate = settings.gene_rate
        self._genes = genes
        self._top = genes.levels - 1
        threshold = 0 if settings.weights == "frequency" else settings.threshold
        self._lowest = max(1, math.ceil(threshold * self._top - 1e-9))

    def initialize(self) -> Genome:
        """A genome with every level as likely as another."""
        return self._repair([random.randint(0, self._top) for _ in range(len(self._genes))])

    def cross(self, mother: Genome, father: Genome) -> tuple[Genome, Genome]:
        if len(self._genes) < 2:
            return mother, father
        first, second = tools.cxTwoPoint(*(self._genes.codes(g).tolist() for g in (mother, father)))
        return self._repair(first), self._repair(second)

    def mutate(self, genome: Genome) -> Genome:
        codes = self._genes.codes(genome).tolist()
        if self._top == 1:
            return self._repair(tools.mutFlipBit(codes, self.gene_rate)[0])
        return self._repair(self._nudge(codes, self.gene_rate))

    def describe(self, parent: Genome, child: Genome) -> str:
        """What a mutation changed."""
        before, after = self._genes.codes(parent), self._genes.codes(child)
        added, dropped = np.count_nonzero(after[before == 0]), np.count_nonzero(before[after == 0])
        moved = np.count_nonzero(before != after) - added - dropped
        counts = {"added": added, "dropped": dropped, "reweighted": moved}
        return ", ".join(f"{count} {how}" for how, count in counts.items() if count) or "no change"

    def _nudge(self, codes: list[int], rate: float) -> Integers:
        moved = tools.mutGaussian(codes, 0, max(1, _SIGMA * self._top), rate)[0]
        return np.rint(moved).clip(0, self._top).astype(np.int64)  # type: ignore[no-any-return]

    def _repair(self, levels: Integers | list[int]) -> Genome:
        """Force small weights to 0, and the number of features within its limits."""
        codes = np.array(levels, np.int64)
        codes[codes < self._lowest] = 0
        excess = self._genes.size(codes) - self._genes.largest_size
        if excess > 0:
            active = self._least_wanted(codes > 0)
            while excess > 0:
                gene = self._draw(active)
                codes[gene] = 0
                excess -= int(self._genes.widths[gene])
        if not self._genes.size(codes):
            codes[random.randrange(len(codes))] = self._top
        return self._genes.genome(codes)

    def _least_wanted(self, among: Bools) -> list[int]:
        return list(np.flatnonzero(among).tolist())

    def _draw(self, genes: list[int]) -> int:
        return genes.pop(random.randrange(len(genes)))


class GuidedOperators(SimpleOperators):
    """Uniform crossover, and mutations of any size that favour the most important genes."""

    def __init__(self, genes: Genes, settings: SelectSettings, importance: Floats | None) -> None:
        super().__init__(genes, settings)
        self._ranked: Integers | None = None  # the genes from the least important up, if known
        if importance is not None:
            self.guide(importance)

    def guide(self, importance: Floats) -> None:
        """Take a new estimate of each gene's importance."""
        self._ranked = np.argsort(importance / self._genes.widths, kind="stable")

    def initialize(self) -> Genome:
        """A genome of any size, from a few features to the limit."""
        codes = np.zeros(len(self._genes), np.int64)
        most = min(len(codes), self._genes.largest_size - self._genes.kept_size)
        self._add(codes, round(most ** random.uniform(0.25, 1)))
        return self._repair(codes)

    def cross(self, mother: Genome, father: Genome) -> tuple[Genome, Genome]:
        first, second = self._genes.codes(mother), self._genes.codes(father)
        differing = np.flatnonzero(first != second)
        first[differing], second[differing] = tools.cxUniform(
            first[differing].tolist(), second[differing].tolist(), 0.5
        )
        return self._repair(first), self._repair(second)

    def mutate(self, genome: Genome) -> Genome:
        codes = self._genes.codes(genome)
        active = np.flatnonzero(codes)
        count = int(max(3, len(active) / 4) ** random.random())
        if self._top > 1 and len(active) and random.random() < 0.5:
            codes[active] = self._nudge(codes[active].tolist(), 2 * count / len(active))
            return self._repair(codes)
        move = random.choice(("add", "drop", "swap"))
        weakest = self._least_wanted(codes > 0)
        if move != "drop":
            self._add(codes, count)
        if move != "add":
            codes[[self._draw(weakest) for _ in range(min(count, len(weakest)))]] = 0
        return self._repair(codes)

    def _add(self, codes: Integers, count: int) -> None:
        strongest = self._least_wanted(codes == 0)[::-1]
        for _ in range(min(count, len(strongest))):
            codes[self._draw(strongest)] = random.randint(
                max(self._lowest, self._top // 2), self._top
            )

    def _least_wanted(self, among: Bools) -> list[int]:
        if self._ranked is None:
            return super()._least_wanted(among)
        return list(self._ranked[among[self._ranked]].tolist())

    def _draw(self, genes: list[int]) -> int:
        """Take a gene, with a chance inverse to its rank: the first are likely, none impossible."""
        if self._ranked is None:
            return super()._draw(genes)
        return genes.pop(min(int((len(genes) + 1) ** random.random()), len(genes)) - 1)
