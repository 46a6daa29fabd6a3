"""Search methods other than the GA. Each of their steps is a generation, with a checkpoint."""

import statistics
from typing import Protocol

import numpy as np

from pixrex.arrays import Json
from pixrex.evolution.generation import Generation, Member, Statistics
from pixrex.evolution.loop import SHOWN_MEMBERS
from pixrex.evolution.stopping import StopRules
from pixrex.parallel import serial_blas
from pixrex.selection.archive import Archive
from pixrex.selection.genes import Genome
from pixrex.selection.methods.genetic import planned_generations
from pixrex.selection.scoring.objective import Objective
from pixrex.settings.common import RunSettings
from pixrex.settings.schedule import Change
from pixrex.settings.select import SelectSettings


class Strategy(Protocol):
    """What a method tries next."""

    @property
    def steps_left(self) -> int | None:
        """An estimate that is 0 only at the end; None if it can go on for ever."""

    def advance(self, settings: RunSettings) -> dict[Genome, float]:
        """Take a step, and return the fitness of each genome that it evaluated."""

    def state(self) -> Json:
        """A checkpoint."""

    def restore(self, state: Json) -> None:
        """Return to a checkpoint."""


class StepwiseSearch:
    """Runs a strategy. One that has an end of its own pays no heed to `generations`."""

    def __init__(self, strategy: Strategy, objective: Objective, settings: SelectSettings) -> None:
        self.archive = Archive(objective)
        self.upcoming = 0
        self.evaluations = 0
        self._strategy = strategy
        self._genes = objective.genes
        self._method = settings.method
        self._scored: dict[Genome, float] = {}  # in the latest generation
        ends = strategy.steps_left is not None
        self._stop_rules = StopRules(settings.changed(generations=None) if ends else settings)
        self.reschedule(settings.schedule)

    @property
    def stop_reason(self) -> str | None:
        if self._strategy.steps_left == 0:
            return "complete"
        return self._stop_rules.reason(self.upcoming, self._planned)

    def advance(self) -> None:
        with serial_blas():
            scored = self._strategy.advance(self._stop_rules.plan.at(self.upcoming))
            self.archive.note(scored)
            if not self.upcoming and not self.archive.best_by_size:
                # Backward search starts above the size limit, and may be stopped there.
                fitting = self._genes.within_limits(np.arange(len(self._genes)), len(self._genes))
                self.archive.verify(self._genes.subset(fitting))
        self._stop_rules.note(self.archive.best.fitness, self.upcoming)
        self.evaluations += len(scored)
        self.upcoming += 1
        self._scored = scored

    def step(self) -> Generation:
        self.advance()
        return self._snapshot(self._scored)

    def reschedule(self, schedule: tuple[Change, ...]) -> None:
        if self._strategy.steps_left is not None:
            schedule = tuple(change for change in schedule if change.name != "generations")
        self._stop_rules.reschedule(schedule)

    def state(self) -> Json:
        return {
            "upcoming": self.upcoming,
            "evaluations": self.evaluations,
            "stopping": self._stop_rules.state(),
            "archive": self.archive.state(),
            "strategy": self._strategy.state(),
        }

    def restore(self, state: Json) -> None:
        self.upcoming, self.evaluations = state["upcoming"], state["evaluations"]
        self._stop_rules.restore(state["stopping"])
        self.archive.restore(state["archive"])
        self._strategy.restore(state["strategy"])

    @property
    def _planned(self) -> int:
        left = self._strategy.steps_left
        return planned_generations(len(self._genes)) if left is None else self.upcoming + left - 1

    def _snapshot(self, scored: dict[Genome, float]) -> Generation:
        ranked = sorted(scored, key=scored.__getitem__, reverse=True)
        figures = Statistics(scored[ranked[0]], statistics.median(scored.values()), 1.0)
        members = tuple(
            Member(self._genes.encode(genome), scored[genome], self._method, [])
            for genome in ranked[:SHOWN_MEMBERS]
        )
        return Generation(
            number=self.upcoming - 1,
            planned=self._stop_rules.last_generation(self.upcoming, self._planned),
            evaluations=self.evaluations,
            statistics=figures,
            island_statistics=(figures,),
            islands=(members,),
            details=self.archive.details(self._genes.shares(ranked)),
        )
