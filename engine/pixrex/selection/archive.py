"""The best genomes that were measured exactly: the fittest, and the most accurate of each size."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from pixrex.arrays import Floats, Json
from pixrex.selection.genes import Genome
from pixrex.selection.packing import pack_weights
from pixrex.selection.scoring.objective import Objective
from pixrex.selection.scoring.scorers import Score


class ArchiveEntry(NamedTuple):
    """A genome with its exact figures."""

    genome: Genome
    size: int
    fitness: float
    accuracy: float


class Archive:
    """What a search has to show."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._genes = objective.genes
        self._fittest: dict[int, ArchiveEntry] = {}
        self._most_accurate: dict[int, ArchiveEntry] = {}
        self._latest: list[ArchiveEntry] = []
        # The fittest of each size by the search's own exact scores; their accuracy is not known.
        self.best_by_size: dict[int, tuple[float, Genome]] = {}

    def __bool__(self) -> bool:
        return bool(self._fittest)

    @property
    def best(self) -> ArchiveEntry:
        """The fittest genome, and the smallest if several are as fit."""
        return max(self._fittest.values(), key=lambda entry: (entry.fitness, -entry.size))

    @property
    def front(self) -> list[ArchiveEntry]:
        """By size, each genome that is more accurate than all smaller ones."""
        front: list[ArchiveEntry] = []
        for _, entry in sorted(self._most_accurate.items()):
            if entry.accuracy > (front[-1].accuracy if front else -math.inf):
                front.append(entry)
        return front

    def note(self, scored: Mapping[Genome, float]) -> None:
        """Take exact fitnesses, and measure the fittest genome so far."""
        sizes = self._genes.sizes(list(scored)).tolist()
        for size, (genome, fitness) in zip(sizes, scored.items(), strict=True):
            record = self.best_by_size.get(size)
            if self._genes.allows(size) and (not record or fitness > record[0]):
                self.best_by_size[size] = fitness, genome
        if self.best_by_size:
            leading = max(self.best_by_size, key=lambda size: (self.best_by_size[size][0], -size))
            self.verify(self.best_by_size[leading][1])

    def verify(self, genome: Genome) -> ArchiveEntry:
        """Measure a genome, unless it is here already."""
        for entry in *self._fittest.values(), *self._most_accurate.values(), *self._latest:
            if entry.genome == genome:
                return entry
        return self.add(genome, self._objective.scorer.measure(self._genes.weights(genome)))

    def add(self, genome: Genome, measure: Score) -> ArchiveEntry:
        """Take a genome that has been measured."""
        size = self._genes.size(genome)
        fitness = float(self._objective.fitness(measure.score, size))
        entry = ArchiveEntry(genome, size, fitness, measure.accuracy)
        if size not in self._fittest or fitness > self._fittest[size].fitness:
            self._fittest[size] = entry
        if size not in self._most_accurate or entry.accuracy > self._most_accurate[size].accuracy:
            self._most_accurate[size] = entry
        self._latest = [entry]
        return entry

    def details(self, shares: Floats, best: ArchiveEntry | None = None) -> Json:
        """The result so far, given the share of the generation that selects each gene."""
        best = best or self.best
        return {
            "weights": self._genes.encode(best.genome),
            "size": best.size,
            "fitness": best.fitness,
            "accuracy": best.accuracy,
            "frequency": pack_weights(self._genes.spread(shares), 101),
            "front": [[entry.size, entry.accuracy] for entry in self.front],
        }

    def state(self) -> Json:
        encode = self._genes.encode
        return {
            "fittest": [[encode(genome), *rest] for genome, *rest in self._fittest.values()],
            "accurate": [[encode(genome), *rest] for genome, *rest in self._most_accurate.values()],
            "best_by_size": [
                [size, fitness, encode(genome)]
                for size, (fitness, genome) in self.best_by_size.items()
            ],
        }

    def restore(self, state: Json) -> None:
        decode = self._genes.decode
        self._fittest, self._most_accurate = (
            {size: ArchiveEntry(decode(genome), size, *rest) for genome, size, *rest in state[name]}
            for name in ("fittest", "accurate")
        )
        self.best_by_size = {
            size: (fitness, decode(genome)) for size, fitness, genome in state["best_by_size"]
        }
        if state.get("stale"):
            self._measure_again()

    def _measure_again(self) -> None:
        """Replace figures that were measured under another fitness."""
        genomes = [entry.genome for entry in (*self._fittest.values(), *self.front)]
        genomes += [genome for _, genome in self.best_by_size.values()]
        self._fittest, self._most_accurate = {}, {}
        for genome in genomes:
            self.verify(genome)
        self.best_by_size = {
            size: (entry.fitness, entry.genome) for size, entry in self._fittest.items()
        }
