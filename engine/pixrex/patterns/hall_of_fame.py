"""The bank of the post that began pixrex."""

import math
from collections.abc import Sequence

from deap import tools

from pixrex.arrays import Json
from pixrex.evolution.problem import Landscape
from pixrex.patterns.banks import BankEntry
from pixrex.patterns.residual_model import ResidualModel
from pixrex.patterns.sample import FitnessSample


class HallOfFame:
    """The post's bank: the fittest genomes ever seen, whether or not they behave alike.

    With several stages, each has a hall of its own and starts from a new population.
    """

    def __init__(
        self, sample: FitnessSample, size: int, stages: int, stage_generations: int
    ) -> None:
        self.entries: list[BankEntry] = []
        self.residual_model = ResidualModel.of(sample)  # members have no bearing on one another
        self.progress: float | None = None
        self.planned_generations = stages * (stage_generations + 1) - 1
        self.size = max(1, size // stages) * stages
        self._stage_length = stage_generations + 1
        self._kept: list[BankEntry] = []  # from earlier stages, and from the user
        self._hall = tools.HallOfFame(self.size // stages, lambda a, b: a.genome == b.genome)

    def observe(self, candidates: Sequence[BankEntry], generation: int) -> Landscape:
        known = set(self._hall)  # DEAP would look each of these up one by one
        self._hall.update([e for e in candidates if math.isfinite(e.fitness) and e not in known])
        self._gather()
        if (generation + 1) % self._stage_length or generation >= self.planned_generations:
            return Landscape.SAME
        self._kept = self.entries
        self._hall.clear()
        return Landscape.NEW

    def adopt(self, entry: BankEntry) -> None:
        self._kept = [*self._kept, entry]
        self._gather()

    def completed(self, candidates: Sequence[BankEntry]) -> list[BankEntry]:
        return self.entries

    def state(self) -> Json:
        return {"kept": self._kept, "hall": list(self._hall)}

    def restore(self, state: Json) -> None:
        self._kept = [BankEntry.from_json(entry) for entry in state["kept"]]
        self._hall.clear()
        for entry in reversed(state["hall"]):  # a newcomer goes before its equals
            self._hall.insert(BankEntry.from_json(entry))
        self._gather()

    def _gather(self) -> None:
        self.entries = [*self._kept, *self._hall]
        # Any change for the better raises this, be it a fitter entry or one more of them.
        self.progress = sum(math.exp(entry.fitness) for entry in self.entries)
