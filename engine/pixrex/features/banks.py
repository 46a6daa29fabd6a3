"""The bank: the patterns that a search keeps, and that become the model's features."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from deap import tools

from pixrex.arrays import Floats, Json
from pixrex.evolution.problem import Landscape
from pixrex.features.coverage import Coverage
from pixrex.features.genomes import RegexGenome
from pixrex.features.sample import Sample, is_redundant
from pixrex.matching.scans import Pattern
from pixrex.matching.simplifying import simplify
from pixrex.parallel import thread_map

SHORTLIST = 4  # candidates whose worth to the bank is worked out exactly


class Entry(NamedTuple):
    """A genome, with its fitness when it was last judged."""

    genome: RegexGenome
    fitness: float
    pinned: bool = False  # put in by the user, and never replaced

    @property
    def pattern(self) -> Pattern:
        return self.genome.pattern

    @classmethod
    def from_json(cls, stored: Any) -> "Entry":
        (genes, scan), fitness, pinned = stored
        return cls(RegexGenome(tuple(genes), scan), fitness, pinned)


class Bank(Protocol):
    """A way of choosing the patterns to keep."""

    size: int
    entries: list[Entry]
    coverage: Coverage  # what new patterns are to improve on, and not to repeat
    progress: float | None
    planned_generations: int

    def observe(self, candidates: Sequence[Entry], generation: int) -> Landscape:
        """Consider a generation."""

    def adopt(self, entry: Entry) -> None:
        """Take in a pattern of the user's."""

    def completed(self, candidates: Sequence[Entry]) -> list[Entry]:
        """The entries, if the search were to end with these candidates."""

    def state(self) -> Json: ...

    def restore(self, state: Json) -> None: ...


class DiverseBank:
    """Every few generations, admits the pattern that most lowers a ridge fit's error.

    Once the bank is full, its oldest member goes on trial: it is left out of the fit, and has to
    win its place back from what the population evolves for that gap.
    """

    coverage: Coverage

    def __init__(self, sample: Sample, size: int, jobs: int | None) -> None:
        self.entries: list[Entry] = []
        self._sample, self.size, self._jobs = sample, size, jobs
        # Each place in a small bank counts for more, so it is contested for longer, and again.
        self._interval, rounds = (2, 1) if size > 16 else (4, 16 // size)
        self.planned_generations = size * self._interval * rounds
        self.progress: float | None = None
        self._refit()

    def observe(self, candidates: Sequence[Entry], generation: int) -> Landscape:
        if generation == 0 or generation % self._interval:
            self.progress = None
            return Landscape.SAME
        defendant = self._on_trial()
        rivals = self._unlike(candidates, self.coverage.behaviours, SHORTLIST)
        shortlist = [defendant, *rivals] if defendant else rivals
        if not shortlist or (len(self.entries) >= self.size and not defendant):
            self.progress = -self.coverage.fit.error
            return Landscape.SAME
        patterns = [entry.pattern for entry in shortlist]
        coverages = thread_map(self.coverage.extended, patterns, self._jobs)
        errors = [coverage.fit.error for coverage in coverages]
        winner = errors.index(min(errors))
        self.progress = -errors[winner]
        self.entries = [*self._settled(), shortlist[winner]]
        if self._on_trial():
            self._refit()
        else:
            self.coverage = coverages[winner]
        return Landscape.CHANGED

    def adopt(self, entry: Entry) -> None:
        self.entries = [other for other in self.entries if other.pattern != entry.pattern]
        self.entries = [*self._settled(), entry]
        self._refit()

    def completed(self, candidates: Sequence[Entry]) -> list[Entry]:
        taken = self._sample.behaviours([entry.pattern for entry in self.entries])
        return self.entries + self._unlike(candidates, taken, self.size - len(self.entries))

    def state(self) -> Json:
        return {"entries": self.entries}

    def restore(self, state: Json) -> None:
        self.entries = [Entry.from_json(entry) for entry in state["entries"]]
        self._refit()

    def _on_trial(self) -> Entry | None:
        if len(self.entries) < self.size:
            return None
        return next((entry for entry in self.entries if not entry.pinned), None)

    def _settled(self) -> list[Entry]:
        defendant = self._on_trial()
        return [entry for entry in self.entries if entry is not defendant]

    def _unlike(self, candidates: Sequence[Entry], taken: Floats, count: int) -> list[Entry]:
        """The fittest candidates, simplified, that behave like none taken, nor like each other."""
        usable = {entry.pattern: entry for entry in candidates if math.isfinite(entry.fitness)}
        chosen: list[Entry] = []
        for candidate in tools.selBest(usable.values(), len(usable)):
            if len(chosen) >= count:
                break
            behaviour = self._sample.behaviours([candidate.pattern])
            if not is_redundant(behaviour, taken)[0]:
                regex, scan = candidate.pattern
                chosen.append(Entry(RegexGenome((simplify(regex),), scan), candidate.fitness))
                taken = np.concatenate([taken, behaviour])
        return chosen

    def _refit(self) -> None:
        self.coverage = Coverage.of(self._sample, (entry.pattern for entry in self._settled()))


class HallOfFame:
    """The post's bank: the fittest genomes ever seen, whether or not they behave alike.

    With several stages, each has a hall of its own and starts from a new population.
    """

    def __init__(self, sample: Sample, size: int, stages: int, stage_generations: int) -> None:
        self.entries: list[Entry] = []
        self.coverage = Coverage.of(sample)  # members have no bearing on one another
        self.progress: float | None = None
        self.planned_generations = stages * (stage_generations + 1) - 1
        self.size = max(1, size // stages) * stages
        self._stage_length = stage_generations + 1
        self._kept: list[Entry] = []  # from earlier stages, and from the user
        self._hall = tools.HallOfFame(self.size // stages, lambda a, b: a.genome == b.genome)

    def observe(self, candidates: Sequence[Entry], generation: int) -> Landscape:
        known = set(self._hall)  # DEAP would look each of these up one by one
        self._hall.update([e for e in candidates if math.isfinite(e.fitness) and e not in known])
        self._gather()
        if (generation + 1) % self._stage_length or generation >= self.planned_generations:
            return Landscape.SAME
        self._kept = self.entries
        self._hall.clear()
        return Landscape.NEW

    def adopt(self, entry: Entry) -> None:
        self._kept = [*self._kept, entry]
        self._gather()

    def completed(self, candidates: Sequence[Entry]) -> list[Entry]:
        return self.entries

    def state(self) -> Json:
        return {"kept": self._kept, "hall": list(self._hall)}

    def restore(self, state: Json) -> None:
        self._kept = [Entry.from_json(entry) for entry in state["kept"]]
        self._hall.clear()
        for entry in reversed(state["hall"]):  # a newcomer goes before its equals
            self._hall.insert(Entry.from_json(entry))
        self._gather()

    def _gather(self) -> None:
        self.entries = [*self._kept, *self._hall]
        # Any change for the better raises this, be it a fitter entry or one more of them.
        self.progress = sum(math.exp(entry.fitness) for entry in self.entries)
