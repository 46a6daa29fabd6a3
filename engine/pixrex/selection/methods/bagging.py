"""The default method: many short searches, each on its own half of the rows.

One search fits the luck of its rows. What most of the searches agree on does not.
"""

from collections.abc import Sequence

import numpy as np

from pixrex.arrays import Json
from pixrex.evolution.problem import Individual, Landscape
from pixrex.selection.archive import Archive
from pixrex.selection.bags import Bags
from pixrex.selection.consensus import PLAIN, Ballot, consensus
from pixrex.selection.genes import Genome
from pixrex.selection.methods.genetic import SelectionProblem
from pixrex.selection.scoring.neighbour_cache import Bag
from pixrex.selection.scoring.objective import Objective
from pixrex.selection.scoring.scorers import NeighbourScorer
from pixrex.settings.common import RunSettings
from pixrex.settings.select import SelectSettings

_BAGS = 10  # and twice as many where rows are few: they need them more, and afford them
_FEW_GENES = 100
_WATCHED_ROWS = 1000  # the result so far is measured on these


class BaggedProblem(SelectionProblem):
    """The genetic search, begun afresh on a new bag every few generations."""

    def __init__(self, objective: Objective, settings: SelectSettings) -> None:
        super().__init__(objective, settings)
        scorer = objective.scorer
        assert isinstance(scorer, NeighbourScorer)
        self.bags = Bags(scorer.rows, settings.seed)
        self._generations_a_bag = 5 if len(self._genes) <= _FEW_GENES else 10
        count = _BAGS if objective.is_costly else 2 * _BAGS
        self.planned_generations = count * self._generations_a_bag
        self._ballots: list[Ballot] = []
        self._just_voted = False
        watcher = NeighbourScorer(scorer.rows.scoring(_WATCHED_ROWS), settings, scorer.neighbours)
        self._so_far = Archive(objective.measuring(watcher, self._genes.graded()))
        self._shown: Genome | None = None

    @property
    def ballots(self) -> list[Ballot]:
        """The choice of each finished bag; until there is one, the first bag's so far."""
        return self._ballots or [self._ballot()]

    @property
    def progress(self) -> float | None:
        return self._so_far.best.fitness if self._just_voted else None

    def observe(self, population: Sequence[Individual[Genome]], generation: int) -> Landscape:
        self._just_voted = generation > 0 and generation % self._generations_a_bag == 0
        landscape = super().observe(population, generation)
        if self._just_voted:
            self._ballots.append(self._ballot())
            self.archive, self.leader, self._cache = Archive(self.objective), None, None
        if self._just_voted or not self._ballots:
            self._shown = consensus(self.ballots, PLAIN, self._genes.graded(), self._settings)
            self._so_far.verify(self._shown)
        return Landscape.NEW if self._just_voted else landscape

    def details(self) -> Json:
        assert self._shown is not None
        shown = self._so_far.details(self._shares, self._so_far.verify(self._shown))
        return shown | {"bags": len(self._ballots)}

    def state(self) -> Json:
        return super().state() | {"ballots": list(self._ballots), "so_far": self._so_far.state()}

    def restore(self, state: Json, settings: RunSettings) -> None:
        self._ballots = list(state["ballots"])
        self._so_far.restore(state["so_far"])
        super().restore(state, settings)
        self._shown = consensus(self.ballots, PLAIN, self._genes.graded(), self._settings)

    def _searched(self) -> Bag:
        return self.bags[len(self._ballots)]

    def _is_due(self, generation: int) -> bool:
        return self._just_voted

    def _ballot(self) -> Ballot:
        assert self.objective.cached_scorer and self._cache
        best = self.archive.best.genome
        ranked = np.argsort(-self.objective.cached_scorer.importance(best, self._cache))
        return list(ranked[self._genes.codes(best)[ranked] > 0].tolist())
