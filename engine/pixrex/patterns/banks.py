"""The bank: the patterns that a search keeps, and that become the model's features."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from deap import tools

from pixrex.arrays import Floats, Json
from pixrex.evolution.problem import Landscape
from pixrex.matching.scans import Pattern
from pixrex.matching.simplifying import simplify
from pixrex.parallel import thread_map
from pixrex.patterns.genomes import RegexGenome
from pixrex.patterns.residual_model import ResidualModel
from pixrex.patterns.sample import FitnessSample, is_redundant

FINALISTS = 4  # candidates whose gain for the bank is worked out exactly


class BankEntry(NamedTuple):
    """A genome, with its fitness when it was last judged."""

    genome: RegexGenome
    fitness: float
    pinned: bool = False  # put in by the user, and never replaced

    @property
    def pattern(self) -> Pattern:
        return self.genome.pattern

    @classmethod
    def from_json(cls, stored: Any) -> "BankEntry":
        genome, fitness, pinned = stored
        return cls(RegexGenome.from_json(genome), fitness, pinned)


class Bank(Protocol):
    """A way of choosing the patterns to keep."""

    size: int
    entries: list[BankEntry]
    residual_model: ResidualModel  # what new patterns are to improve on, and not to repeat
    progress: float | None
    planned_generations: int

    def observe(self, candidates: Sequence[BankEntry], generation: int) -> Landscape:
        """Consider a generation."""

    def adopt(self, entry: BankEntry) -> None:
        """Take in a pattern of the user's."""

    def completed(self, candidates: Sequence[BankEntry]) -> list[BankEntry]:
        """The entries, if the search were to end with these candidates."""

    def state(self) -> Json: ...

    def restore(self, state: Json) -> None: ...


class DiverseBank:
    """Every few generations, admits the pattern that most lowers a ridge fit's error.

    Once the bank is full, its oldest member goes on trial: it is left out of the fit, and has to
    win its place back from what the population evolves for that gap.
    """

    residual_model: ResidualModel

    def __init__(self, sample: FitnessSample, size: int, jobs: int | None) -> None:
        self.entries: list[BankEntry] = []
        self._sample, self.size, self._jobs = sample, size, jobs
        # Each place in a small bank counts for more, so it is contested for longer, and again.
        self._interval, rounds = (2, 1) if size > 16 else (4, 16 // size)
        self.planned_generations = size * self._interval * rounds
        self.progress: float | None = None
        self._refit()

    def observe(self, candidates: Sequence[BankEntry], generation: int) -> Landscape:
        if generation == 0 or generation % self._interval:
            self.progress = None
            return Landscape.SAME
        defendant = self._on_trial()
        competitors = self._unlike(candidates, self.residual_model.behaviours, FINALISTS)
        finalists = [defendant, *competitors] if defendant else competitors
        if not finalists or (len(self.entries) >= self.size and not defendant):
            self.progress = -self.residual_model.fit.error
            return Landscape.SAME
        patterns = [entry.pattern for entry in finalists]
        extensions = thread_map(self.residual_model.extended, patterns, self._jobs)
        errors = [residual_model.fit.error for residual_model in extensions]
        winner = errors.index(min(errors))
        self.progress = -errors[winner]
        self.entries = [*self._settled(), finalists[winner]]
        if self._on_trial():
            self._refit()
        else:
            self.residual_model = extensions[winner]
        return Landscape.CHANGED

    def adopt(self, entry: BankEntry) -> None:
        self.entries = [other for other in self.entries if other.pattern != entry.pattern]
        self.entries = [*self._settled(), entry]
        self._refit()

    def completed(self, candidates: Sequence[BankEntry]) -> list[BankEntry]:
        taken = self._sample.behaviours([entry.pattern for entry in self.entries])
        return self.entries + self._unlike(candidates, taken, self.size - len(self.entries))

    def state(self) -> Json:
        return {"entries": self.entries}

    def restore(self, state: Json) -> None:
        self.entries = [BankEntry.from_json(entry) for entry in state["entries"]]
        self._refit()

    def _on_trial(self) -> BankEntry | None:
        if len(self.entries) < self.size:
            return None
        return next((entry for entry in self.entries if not entry.pinned), None)

    def _settled(self) -> list[BankEntry]:
        defendant = self._on_trial()
        return [entry for entry in self.entries if entry is not defendant]

    def _unlike(
        self, candidates: Sequence[BankEntry], taken: Floats, count: int
    ) -> list[BankEntry]:
        """The fittest candidates, simplified, that behave like none taken, nor like each other."""
        usable = {entry.pattern: entry for entry in candidates if math.isfinite(entry.fitness)}
        chosen: list[BankEntry] = []
        for candidate in tools.selBest(usable.values(), len(usable)):
            if len(chosen) >= count:
                break
            behaviour = self._sample.behaviours([candidate.pattern])
            if not is_redundant(behaviour, taken)[0]:
                genome = candidate.genome._replace(genes=(simplify(candidate.pattern.regex),))
                chosen.append(BankEntry(genome, candidate.fitness))
                taken = np.concatenate([taken, behaviour])
        return chosen

    def _refit(self) -> None:
        self.residual_model = ResidualModel.of(
            self._sample, (entry.pattern for entry in self._settled())
        )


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
