"""Exhaustive search: every subset within the size limit."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json
from pixrex.errors import SettingsError
from pixrex.neighbours.ranking import nearest_in_subsets
from pixrex.parallel import blocks, thread_map
from pixrex.selection.genes import Genes, Genome
from pixrex.selection.scoring.objective import Objective
from pixrex.selection.scoring.rows import MOST_SCORED
from pixrex.selection.scoring.scorers import NeighbourScorer
from pixrex.settings.common import RunSettings

MOST_SUBSETS = 2**20

_LOW_GENES, _HIGH_GENES = 6, 7  # a step of the fast search takes all subsets of this many genes
_SUBSETS_A_STEP = 256  # where they are scored one by one
_ROWS_A_TASK = 32
_PAIRS_A_SECOND = 5e9  # rows compared in the fast search, on one core; for estimates only


def check_exhaustible(genes: Genes, rows: int) -> None:
    """Refuse a search past the limit, and say what it would cost."""
    subsets = _count_subsets(genes)
    if subsets > MOST_SUBSETS:
        pairs = rows * min(rows, MOST_SCORED)
        seconds = Decimal(subsets) * Decimal(max(pairs / _PAIRS_A_SECOND, 1e-5))
        units = {"years": 31_557_600, "days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
        unit = next((name for name, length in units.items() if seconds > 2 * length), "seconds")
        raise SettingsError(
            f"Exhaustive search would score {_rounded(Decimal(subsets))} subsets, which takes "
            f"roughly {_rounded(seconds / units[unit])} {unit} on {rows:,} rows. The limit is "
            f"{MOST_SUBSETS:,} subsets. Lower max_features, or use the method ga or sffs."
        )


class ExhaustiveSearch:
    """Thousands of subsets share each pass over the rows, if the scorer allows it."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._genes = genes = objective.genes
        self._done = 0
        self._lattice = None
        scorer = objective.scorer
        if isinstance(scorer, NeighbourScorer) and _suits_lattice(scorer, genes):
            self._lattice = _SubsetLattice(scorer, genes)
            self._subsets = list(_subsets(genes, range(self._lattice.varied, len(genes)), 0))
            self._steps = len(self._subsets)
        else:
            self._subsets = list(_subsets(genes, range(len(genes)), genes.smallest_size))
            self._steps = math.ceil(len(self._subsets) / _SUBSETS_A_STEP)

    @property
    def steps_left(self) -> int:
        return self._steps - self._done

    def advance(self, settings: RunSettings) -> dict[Genome, float]:
        step, self._done = self._done, self._done + 1
        if self._lattice is None:
            chosen = self._subsets[step * _SUBSETS_A_STEP : self._done * _SUBSETS_A_STEP]
            genomes = [self._genes.subset(subset) for subset in chosen]
            return dict(zip(genomes, self._objective(genomes, None), strict=True))
        codes, scores = self._lattice.score(self._subsets[step])
        sizes = self._genes.kept_size + codes @ self._genes.widths
        allowed = self._genes.allows(sizes)
        fitnesses = self._objective.fitness(scores[allowed], sizes[allowed]).tolist()
        return dict(zip(map(self._genes.genome, codes[allowed]), fitnesses, strict=True))

    def state(self) -> Json:
        return {"done": self._done}

    def restore(self, state: Json) -> None:
        self._done = state["done"]


class _SubsetLattice:
    """Exact margins or 1-NN accuracies of all subsets of the first genes, plus some later ones."""

    def __init__(self, scorer: NeighbourScorer, genes: Genes) -> None:
        self._scorer = scorer
        self._genes = genes
        self._low = min(_LOW_GENES, len(genes))
        self.varied = min(_LOW_GENES + _HIGH_GENES, len(genes))
        used = genes.of_column <= len(genes)
        self._points = scorer.rows.points(used.astype(float)).exact
        self._gene_of_column = genes.of_column[used]

    def score(self, base: tuple[int, ...]) -> tuple[Integers, Floats]:
        """The levels of each subset, and its score."""
        codes = np.zeros((2**self.varied, len(self._genes)), np.int64)
        codes[:, : self.varied] = np.arange(len(codes))[:, None] >> np.arange(self.varied) & 1
        codes[:, list(base)] = 1
        varied = self._gene_of_column[:, None] == np.arange(self.varied)
        shared = np.isin(self._gene_of_column, (*base, len(self._genes)))
        to_genes = np.column_stack([varied, shared]).astype(float)
        rows = self._scorer.rows

        def total(task: slice) -> Floats:
            staked = zip(rows.scored[task], rows.stakes[task], strict=True)
            return np.asarray(sum(stake * self._score_row(row, to_genes) for row, stake in staked))

        totals = thread_map(total, blocks(len(rows.scored), _ROWS_A_TASK), self._scorer.jobs)
        return codes, np.sum(totals, axis=0) / len(rows.scored)

    def _score_row(self, row: int, to_genes: Floats) -> Array:
        rows = self._scorer.rows
        squares = np.square(self._points - self._points[row]) @ to_genes
        order = np.argsort(squares @ np.ones(squares.shape[1]))
        order = order[rows.folds[order] != rows.folds[row]]
        alike = rows.targets[order] == rows.targets[row]
        sides = []
        depth = self._scorer.voters if self._scorer.by_margin else 1
        for members in order[alike], order[~alike]:
            keys = np.empty((depth, 2 ** (self.varied - self._low), 2**self._low), np.int64)
            nearest_in_subsets(squares[members], rows.numbers[members], self._low, keys)
            sides.append(keys.reshape(depth, -1).T)
        own, other = sides
        return self._scorer.margins(own, other) if self._scorer.by_margin else (own < other)[:, 0]


def _suits_lattice(scorer: NeighbourScorer, genes: Genes) -> bool:
    """The lattice counts no votes, and wastes its work on subsets outside the limits on size."""
    dense = genes.smallest_size <= max(1, genes.kept_size)
    dense &= 1 << len(genes) <= 32 * _count_subsets(genes)
    return dense and (scorer.by_margin or scorer.neighbours == 1)


def _subsets(genes: Genes, among: range, least: int) -> Iterator[tuple[int, ...]]:
    """Every choice of genes that makes at least `least` features and fits the size limit."""
    widths = genes.widths.tolist()
    for count in range(_most_genes(genes) + 1):
        for chosen in combinations(among, count):
            size = genes.kept_size + sum(widths[gene] for gene in chosen)
            if least <= size <= genes.largest_size:
                yield chosen


def _most_genes(genes: Genes) -> int:
    return int(np.sum(np.cumsum(np.sort(genes.widths)) <= genes.largest_size - genes.kept_size))


def _count_subsets(genes: Genes) -> int:
    """Exact where genes are equally wide, and otherwise an upper bound."""
    total, ways = int(genes.kept_size > 0), 1
    for count in range(_most_genes(genes)):
        ways = ways * (len(genes) - count) // (count + 1)
        total += ways
    return total


def _rounded(number: Decimal) -> str:
    return f"{number:,.0f}" if number < 10**9 else f"{number:.1e}"
