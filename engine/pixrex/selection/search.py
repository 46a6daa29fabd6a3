"""A selection from start to end: the rows, the search that the settings ask for, its outcome."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Bools, Floats
from pixrex.errors import SettingsError
from pixrex.evolution.generation import Search
from pixrex.evolution.loop import Evaluator, Evolution, evaluate_here
from pixrex.parallel import serial_blas
from pixrex.selection.archive import Archive, ArchiveEntry
from pixrex.selection.consensus import PLAIN, Verdict, consensus, judge_out_of_bag, tally
from pixrex.selection.front import measure_best_by_size, trace_from
from pixrex.selection.genes import Constraints, Genes
from pixrex.selection.methods.bagging import BaggedProblem
from pixrex.selection.methods.exhaustive import ExhaustiveSearch, check_exhaustible
from pixrex.selection.methods.floating import FloatingSearch
from pixrex.selection.methods.genetic import SelectionProblem
from pixrex.selection.methods.plain import PlainWeights
from pixrex.selection.methods.random_search import RandomDraws
from pixrex.selection.methods.stepwise import StepwiseSearch, Strategy
from pixrex.selection.scoring.objective import MANY_ROWS_PENALTY, Objective
from pixrex.selection.scoring.preparation import choose_scorer, fitting_rows
from pixrex.selection.scoring.rows import MOST_SCORED
from pixrex.selection.scoring.scorers import Scorer
from pixrex.selection.scoring.tuning import choose_neighbours
from pixrex.settings.select import SelectSettings


class Choice(NamedTuple):
    """Column weights with their exact figures on the training rows."""

    weights: Floats
    size: int
    fitness: float
    accuracy: float


@dataclass(frozen=True)
class SearchResult:
    """What a search found."""

    best: Choice
    front: tuple[Choice, ...]  # by size: the best, and each that beats all smaller ones
    frequency: Floats | None  # how often the GA selected each column, over the run or the bags
    neighbours: int  # the k that all these accuracies are for
    out_of_bag: Verdict | None = None
    out_of_bag_score: float | None = None  # if the best is what that verdict is on


def at_most(size: int, sizes: Sequence[int]) -> int:
    """The place on a front of its largest point that has at most `size` features."""
    if size < sizes[0]:
        raise SettingsError(f"The front has no size up to {size}. Its smallest is {sizes[0]}.")
    return bisect_right(sizes, size) - 1


class Selection:
    """A search for column weights. Advance `search` to its end, then ask for the `result`."""

    def __init__(
        self,
        values: Array,
        labels: Array,
        settings: SelectSettings,
        *,
        groups: Array | None = None,
        importance: Floats | None = None,
        constraints: Constraints | None = None,
        scorer: Scorer | None = None,
        scales: Floats | None = None,
        evaluate: Evaluator = evaluate_here,
    ) -> None:
        """A `scorer` of the caller's replaces leave-one-out, on columns with the given `scales`."""
        self.settings = settings
        self._genes = Genes(_varying(values), constraints or Constraints(), settings)
        seen = len(values)
        if settings.method == "exhaustive":
            check_exhaustible(self._genes, seen)
        self.scales: Floats = np.ones(values.shape[1]) if scales is None else scales
        self.rows = None
        self.neighbours = settings.neighbours or 1  # the k for all the features
        if scorer is None:
            with serial_blas():
                self.rows = rows = fitting_rows(values, labels, groups, importance, settings)
                self.neighbours = choose_neighbours(rows, np.ones(values.shape[1]), settings)
                scorer = choose_scorer(rows, settings, self.neighbours)
            self.scales, seen = rows.scales, len(rows)
        self.scored_rows = min(seen, MOST_SCORED)
        self.objective = Objective(self._genes, scorer, seen, settings)
        problem = BaggedProblem if settings.weighting == "bagged" else SelectionProblem
        self._problem = problem(self.objective, settings)
        self.search: Search
        if settings.method == "ga":
            self.search = Evolution(self._problem, settings, evaluate, PlainWeights(self._genes))
            self._archive = self._problem.archive
        else:
            self.search = stepwise = StepwiseSearch(self._strategy(), self.objective, settings)
            self._archive = stepwise.archive

    def result(self) -> SearchResult:
        """Measure the front and choose the result. The search can go on afterwards, unchanged."""
        with serial_blas():
            if isinstance(self._problem, BaggedProblem):
                return self._result_of_bags(self._problem)
            return self._result_of_one_search()

    def _result_of_bags(self, problem: BaggedProblem) -> SearchResult:
        assert self.rows
        settings, genes, ballots = self.settings, self._genes.graded(), problem.ballots
        verdict = judge_out_of_bag(ballots, problem.bags, self.rows, genes, settings)
        if verdict:
            genome, neighbours = verdict.genome, verdict.tuning.neighbours
        else:
            genome = consensus(ballots, PLAIN, genes, settings)
            neighbours = choose_neighbours(self.rows, genes.weights(genome), settings)
        objective = self._objective_with(neighbours, genes)
        archive = Archive(objective)
        entry = trace_from(genome, archive, objective)
        if len(self.rows) > MOST_SCORED:
            # On so many rows luck counts for little, and the front can be taken at its word.
            price = MANY_ROWS_PENALTY if settings.size_penalty is None else settings.size_penalty
            entry = max(archive.front, key=lambda one: one.accuracy - price * np.log2(one.size))
        best = _choice(entry, genes)
        forecast = verdict.tuning.accuracy if verdict and entry.genome == genome else None
        frequency = genes.spread(tally(ballots, genes)[0] / len(ballots))
        front = _front(archive, best, genes)
        return SearchResult(best, front, frequency, neighbours, verdict, forecast)

    def _result_of_one_search(self) -> SearchResult:
        genes, leader, neighbours = self._genes, self._problem.leader, self.neighbours
        if self.rows:
            weights = genes.weights(self._archive.best.genome)
            neighbours = choose_neighbours(self.rows, weights, self.settings)
        objective = self._objective_with(neighbours, genes)
        archive = Archive(objective)
        archive.restore(self._archive.state() | {"stale": neighbours != self.neighbours})
        if objective.cached_scorer and leader is not None:
            archive.verify(leader)
            trace_from(archive.best.genome, archive, objective)
        else:
            measure_best_by_size(archive)
        best, frequency = _choice(archive.best, genes), None
        if self.settings.method == "ga":
            shares = self._problem.selections / self.search.upcoming
            frequency = genes.spread(shares)
            if self.settings.weights == "frequency":
                best = self._weigh_by_frequency(shares, objective)
        return SearchResult(best, _front(archive, best, genes), frequency, neighbours)

    def _objective_with(self, neighbours: int, genes: Genes) -> Objective:
        if self.rows is None:
            return self.objective
        return self.objective.measuring(choose_scorer(self.rows, self.settings, neighbours), genes)

    def _strategy(self) -> Strategy:
        if self.settings.method == "exhaustive":
            return ExhaustiveSearch(self.objective)
        if self.settings.method == "random":
            return RandomDraws(self.objective, self.settings)
        return FloatingSearch(self.objective, forward=self.settings.method == "sffs")

    def _weigh_by_frequency(self, shares: Floats, objective: Objective) -> Choice:
        genes = self._genes
        shares = shares / (shares.max(initial=0) or 1)
        wanted = np.count_nonzero(shares[shares >= self.settings.threshold])
        allowed = genes.within_limits(np.argsort(-shares, kind="stable"), int(wanted))
        shares *= np.isin(np.arange(len(genes)), allowed)
        weights, size = genes.spread(shares), genes.size(shares)
        score, accuracy = objective.scorer.measure(weights)
        return Choice(weights, size, float(objective.fitness(score, size)), accuracy)


def _choice(entry: ArchiveEntry, genes: Genes) -> Choice:
    return Choice(genes.weights(entry.genome), entry.size, entry.fitness, entry.accuracy)


def _front(archive: Archive, best: Choice, genes: Genes) -> tuple[Choice, ...]:
    front = {entry.size: _choice(entry, genes) for entry in archive.front} | {best.size: best}
    return tuple(front[size] for size in sorted(front))


def _varying(values: Array) -> Bools:
    return np.asarray(values.max(axis=0) != values.min(axis=0))
