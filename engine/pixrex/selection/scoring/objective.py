"""Fitness: a score, less a penalty for size. Every method maximizes this."""

import copy
import math
from collections.abc import Sequence

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.selection.genes import Genes, Genome, batches
from pixrex.selection.scoring.neighbour_cache import CachedScorer, NeighbourCache
from pixrex.selection.scoring.rows import MOST_SCORED
from pixrex.selection.scoring.scorers import NeighbourScorer, Scorer
from pixrex.settings.select import SelectSettings

_CHEAP_ROWS = 2000
_ERROR_MARGIN = 0.01  # error above the limit that costs as much as one feature
_BAG_SIZE_PENALTY = 0.002  # bags are not asked to resist luck: their votes do that
MANY_ROWS_PENALTY = 0.004
_STEEPEST = 100  # past this exponent the penalty grows in a straight line, so as not to overflow


def _default_size_penalty(rows: int) -> float:
    """The fewer the rows, the more a feature can seem to earn by luck.

    Where rows are so many that only a sample is scored, each feature is costly in the model.
    """
    return max(
        MANY_ROWS_PENALTY if rows > MOST_SCORED else 0.002, 0.12 / math.sqrt(min(rows, MOST_SCORED))
    )


class Objective:
    """The search's fitness function. Its context is a neighbour cache, or None for exact scores."""

    def __init__(self, genes: Genes, scorer: Scorer, rows: int, settings: SelectSettings) -> None:
        self.genes = genes
        self.scorer = scorer
        self.is_costly = rows > _CHEAP_ROWS  # whether exact scores are to be rationed
        usual = _BAG_SIZE_PENALTY if settings.weighting == "bagged" else _default_size_penalty(rows)
        given = settings.size_penalty
        self.size_penalty = (usual if given is None else given) * scorer.unit
        self._error_limit = settings.error_limit
        self.cached_scorer = None
        if settings.method == "ga" and isinstance(scorer, NeighbourScorer) and scorer.by_margin:
            self.cached_scorer = CachedScorer(scorer, genes, settings)

    def measuring(self, scorer: Scorer, genes: Genes) -> "Objective":
        """The same, with another scorer of the same rows, or other levels of the same genes."""
        other = copy.copy(self)
        other.scorer, other.genes = scorer, genes
        if self.cached_scorer and isinstance(scorer, NeighbourScorer):
            other.cached_scorer = self.cached_scorer.measuring(scorer, genes)
        return other

    def __call__(self, genomes: Sequence[Genome], cache: NeighbourCache | None) -> list[float]:
        if self.cached_scorer and cache:
            scores = self.cached_scorer.margins(genomes, cache)
        else:
            weights = ([*map(self.genes.weights, batch)] for batch in batches(genomes))
            scores = np.concatenate([*map(self.scorer.scores, weights)])
        return list(self.fitness(scores, self.genes.sizes(genomes)).tolist())

    def fitness(self, scores: Array | float, sizes: Array | int) -> Floats:
        """Trade scores against numbers of features."""
        if self._error_limit is None:
            return np.asarray(scores - self.size_penalty * np.log2(sizes))
        # Siedlecki and Sklansky's penalty: 0 at the limit, and one feature at the margin above it.
        excess = (1 - scores - self._error_limit) / _ERROR_MARGIN
        exponent = np.minimum(excess, _STEEPEST)
        return np.asarray(-sizes - np.expm1(exponent) * (1 + excess - exponent) / np.expm1(1))
