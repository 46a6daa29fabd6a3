"""The default bank, in which every pattern has to earn its place on held-out images."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from deap import tools

from pixrex.arrays import Floats, Json
from pixrex.evolution.problem import Landscape
from pixrex.matching.simplifying import simplify
from pixrex.parallel import thread_map
from pixrex.patterns.banks import BankEntry
from pixrex.patterns.residual_model import ResidualModel
from pixrex.patterns.sample import FitnessSample, is_redundant

INTERVAL = 3  # generations from one contest to the next
FINALISTS = 3  # candidates whose gain for the bank is worked out exactly
PRICE = 0.25  # over the root of the images: the share of the error that a pattern must save
FEWEST, MOST = 4, 64  # patterns in a bank that chooses its own size
UNFINISHED_SIZE = 12  # that such a bank is filled to, if its search ends while it grows
_FEWEST_TRIALS, _MOST_TRIALS = 8, 16
_SLIGHT_ERROR = 0.01  # below which there is nothing worth saving


class _BestSoFar(NamedTuple):
    """The best that a growing bank has been."""

    cost: float
    size: int
    generation: int

    @property
    def deadline(self) -> int:
        """The generation by which it must be beaten. Gains come less evenly to a large bank."""
        return self.generation + INTERVAL * max(5, self.size // 4)


class DiverseBank:
    """Every few generations there is a contest, won by whatever most lowers the held-out error.

    First the bank grows: to a given size, or else for as long as new patterns pay their price. Then
    each member in turn goes on trial: it is left out of the fit, and has to win its place back from
    what the population evolves for that gap. Without a given size, the place may also be closed.
    """

    planned_generations: int

    def __init__(self, sample: FitnessSample, size: int | None, jobs: int | None) -> None:
        self.entries: list[BankEntry] = []
        self.progress: float | None = None
        self._sample, self._jobs = sample, jobs
        self._given_size = self._size = size  # None while the bank is finding it
        self._record = _BestSoFar(math.inf, 0, 0)
        self._plan(INTERVAL * (size or UNFINISHED_SIZE), size or UNFINISHED_SIZE)
        self.residual_model = ResidualModel.of(sample)

    @property
    def size(self) -> int:
        return self._size or max(len(self.entries), UNFINISHED_SIZE)

    def observe(self, candidates: Sequence[BankEntry], generation: int) -> Landscape:
        if generation == 0 or generation % INTERVAL:
            self.progress = None
            return Landscape.SAME
        defendant = self._on_trial()
        finalists = [defendant] if defendant else []
        if defendant or self._size is None or len(self.entries) < self._size:
            finalists += self._unlike(candidates, self.residual_model.behaviours, FINALISTS)
        self.progress = -self._hold_contest(finalists, may_close=defendant is not None)
        if self._size is None:
            self._review_growth(-self.progress, generation)
        self._refit()
        return Landscape.CHANGED

    def adopt(self, entry: BankEntry) -> None:
        self.entries = [other for other in self.entries if other.pattern != entry.pattern]
        self.entries = [*self._settled(), entry]
        self._refit()

    def completed(self, candidates: Sequence[BankEntry]) -> list[BankEntry]:
        taken = self._sample.behaviours([entry.pattern for entry in self.entries])
        return self.entries + self._unlike(candidates, taken, self.size - len(self.entries))

    def state(self) -> Json:
        record = self._record if math.isfinite(self._record.cost) else None
        plan = {"size": self._size, "planned": self.planned_generations, "record": record}
        return {"entries": self.entries, **plan}

    def restore(self, state: Json) -> None:
        self.entries = [BankEntry.from_json(entry) for entry in state["entries"]]
        self._size = self._given_size or state["size"]
        self.planned_generations = state["planned"] or self.planned_generations
        self._record = _BestSoFar(*state["record"]) if state["record"] else self._record
        self._refit()

    def _hold_contest(self, finalists: Sequence[BankEntry], may_close: bool) -> float:
        """Give the open place to the best finalist, and return what the bank then costs."""
        settled, without = self._settled(), self.residual_model

        def with_place_for(finalist: BankEntry | None) -> ResidualModel:
            return (without.extended(finalist.pattern) if finalist else without).fitted()

        may_close = may_close and not self._given_size and len(settled) >= FEWEST
        options: list[BankEntry | None] = [*finalists, *[None] * (may_close or not finalists)]
        models = thread_map(with_place_for, options, self._jobs)
        costs = list(map(self._cost, models))
        best = costs.index(min(costs))
        winner, self.residual_model = options[best], models[best]
        self.entries = [*settled, winner] if winner else settled
        if may_close:
            self._size = len(self.entries)
        return min(costs)

    def _cost(self, model: ResidualModel) -> float:
        """The fewer the images, the more a pattern can seem to save by luck.

        Places that were asked for are free, so that filling one with any gain counts as progress.
        """
        price = 0 if self._given_size else PRICE / math.sqrt(len(self._sample.targets))
        return math.log(model.held_out_error + _SLIGHT_ERROR) + price * len(model.patterns)

    def _review_growth(self, cost: float, generation: int) -> None:
        """End the growth once it has stopped paying, and go back to the size that was best."""
        count = len(self.entries)
        if cost < self._record.cost or self._record.size < min(count, FEWEST):
            self._record = _BestSoFar(cost, count, generation)
        _, best_size, _ = record = self._record
        if generation < record.deadline and count < MOST:
            self._plan(record.deadline, best_size)
            return
        late = [entry for entry in self.entries[best_size:] if entry.pinned]
        self.entries = self.entries[:best_size] + late
        self._size = len(self.entries) or UNFINISHED_SIZE
        self._plan(generation, self._size)

    def _plan(self, grown_by: int, size: int) -> None:
        trials = min(max(size, _FEWEST_TRIALS), _MOST_TRIALS)
        self.planned_generations = grown_by + INTERVAL * trials

    def _on_trial(self) -> BankEntry | None:
        if self._size is None or len(self.entries) < self._size:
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
        patterns = tuple(entry.pattern for entry in self._settled())
        if patterns != self.residual_model.patterns:
            self.residual_model = ResidualModel.of(self._sample, patterns)
