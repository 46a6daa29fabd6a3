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
from pixrex.selection.front import measure_best_by_size, trace_from_best
from pixrex.selection.genes import Constraints, Genes, Genome
from pixrex.selection.methods.exhaustive import ExhaustiveSearch, check_exhaustible
from pixrex.selection.methods.floating import FloatingSearch
from pixrex.selection.methods.genetic import SelectionProblem
from pixrex.selection.methods.random_search import RandomDraws
from pixrex.selection.methods.stepwise import StepwiseSearch, Strategy
from pixrex.selection.scoring.objective import Objective
from pixrex.selection.scoring.preparation import choose_scorer, fitting_rows
from pixrex.selection.scoring.relevance import Relevance
from pixrex.selection.scoring.rows import MOST_SCORED
from pixrex.selection.scoring.scorers import Scorer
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
    restored: int  # of its features, those that the search had dropped on too few rows
    front: tuple[Choice, ...]  # by size: the best, and each that beats all smaller ones
    frequency: Floats | None  # how often the GA selected each column, over the whole run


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
        self._relevance = None
        if scorer is None:
            with serial_blas():
                rows = fitting_rows(values, labels, groups, settings)
                self._relevance = Relevance(rows, self._genes)
                scorer = choose_scorer(rows, self._genes, self._relevance, settings)
            self.scales, seen = rows.scales, len(rows)
        self.scored_rows = min(seen, MOST_SCORED)
        self.objective = Objective(self._genes, scorer, seen, settings)
        importance = self._relevance.by_gene if self._relevance else None
        self._problem = SelectionProblem(self.objective, importance, settings)
        self.search: Search
        if settings.method == "ga":
            self.search = Evolution(self._problem, settings, evaluate)
            self._archive = self._problem.archive
        else:
            self.search = stepwise = StepwiseSearch(self._strategy(), self.objective, settings)
            self._archive = stepwise.archive

    def result(self) -> SearchResult:
        """Measure the front and choose the result. The search can go on afterwards, unchanged."""
        archive = Archive(self.objective)
        archive.restore(self._archive.state())
        with serial_blas():
            self._complete(archive)
            best = best = self._choice(archive.best)
            choices = [*map(self._choice, archive.front)]
            frequency, restored = None, 0
            if self.settings.method == "ga":
                shares = self._problem.selections / self.search.upcoming
                frequency = self._genes.spread(shares)
                if self.settings.weights == "frequency":
                    best = self._weigh_by_frequency(shares)
                elif widened := self._widen(archive.best.genome):
                    best, restored = widened, widened.size - best.size
                    choices.append(best)
        front = {choice.size: choice for choice in (*choices, best)}
        return SearchResult(best, restored, tuple(front[size] for size in sorted(front)), frequency)

    def _strategy(self) -> Strategy:
        if self.settings.method == "exhaustive":
            return ExhaustiveSearch(self.objective)
        if self.settings.method == "random":
            return RandomDraws(self.objective, self.settings)
        return FloatingSearch(self.objective, forward=self.settings.method == "sffs")

    def _complete(self, archive: Archive) -> None:
        if (cached_scorer := self.objective.cached_scorer) and self._problem.leader is not None:
            archive.verify(self._problem.leader)
            trace_from_best(archive, self.objective, cached_scorer)
        else:
            measure_best_by_size(archive)

    def _choice(self, entry: ArchiveEntry) -> Choice:
        return Choice(self._genes.weights(entry.genome), entry.size, entry.fitness, entry.accuracy)

    def _weigh_by_frequency(self, shares: Floats) -> Choice:
        genes = self._genes
        shares = shares / (shares.max(initial=0) or 1)
        shares[shares < self.settings.threshold] = 0
        allowed = genes.within_limit(np.argsort(-shares, kind="stable"))
        shares *= np.isin(np.arange(len(genes)), allowed)
        return self._measure(shares)

    def _widen(self, best: Genome) -> Choice | None:
        """The best genome and the safe genes that it lacks, unless the user put a price on size."""
        genes, settings = self._genes, self.settings
        if (
            not self._relevance
            or settings.criterion != "margin"
            or settings.size_penalty is not None
        ):
            return None
        codes, safe = genes.codes(best), self._relevance.safe_genes()
        if not len(lacking := genes.within_limit(safe[codes[safe] == 0], beside=best)):
            return None
        codes[lacking] = genes.usual_level(codes)
        return self._measure(codes / (genes.levels - 1))

    def _measure(self, by_gene: Floats) -> Choice:
        weights, size = self._genes.spread(by_gene), self._genes.size(by_gene)
        score, accuracy = self.objective.scorer.measure(weights)
        return Choice(weights, size, float(self.objective.fitness(score, size)), accuracy)


def _varying(values: Array) -> Bools:
    return np.asarray(values.max(axis=0) != values.min(axis=0))
