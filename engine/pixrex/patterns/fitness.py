"""How good a pattern is: by what it adds to the bank, or by the post's entropy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.errors import RegexError
from pixrex.matching.scans import Pattern
from pixrex.parallel import blocks, thread_map
from pixrex.patterns.genomes import RegexGenome
from pixrex.patterns.kernel_fit import ErrorGradient
from pixrex.patterns.residual_model import ResidualModel
from pixrex.patterns.ridge import penalty
from pixrex.patterns.sample import FitnessSample, is_redundant
from pixrex.settings.evolve import EvolveSettings

_FEATURES_AT_ONCE = 2**19


class FitnessContext(NamedTuple):
    """What the bank still lacks: the part of fitness that changes in the course of a run."""

    residual: Floats  # [class, image]: what the bank's features leave unexplained
    behaviours: Floats  # [member, :]: how the bank's patterns behave
    length_penalty: float
    served: Integers | None  # as `ResidualModel.served`, for the entropy fitness alone
    gradients: Sequence[tuple[slice, ErrorGradient]]  # as `ResidualModel.gradients`

    @classmethod
    def beside(cls, residual_model: ResidualModel, settings: EvolveSettings) -> "FitnessContext":
        by_entropy = settings.fitness == "entropy"
        return cls(
            residual_model.fit.residual,
            residual_model.behaviours,
            settings.length_penalty,
            residual_model.served if by_entropy and residual_model.patterns else None,
            () if by_entropy else residual_model.gradients,
        )


@dataclass(frozen=True)
class PatternFitness:
    """Scores a batch of genomes, in blocks spread over the cores."""

    sample: FitnessSample
    measure: str  # "residual" or "entropy"
    jobs: int | None

    def __call__(self, genomes: Sequence[RegexGenome], context: FitnessContext) -> list[float]:
        patterns = [genome.pattern for genome in genomes]
        balanced = {pattern for pattern in patterns if is_balanced(pattern.regex)}
        ordered = sorted(balanced, key=lambda pattern: (pattern.plane, pattern.scan, pattern.regex))
        size = self.sample.packed.count * self.sample.feature_map.regions.count
        batches = [
            ordered[some] for some in blocks(len(ordered), min(32, 1 + _FEATURES_AT_ONCE // size))
        ]
        scores = thread_map(lambda batch: self.score(batch, context), batches, self.jobs)
        fitness = dict(zip(ordered, (score for batch in scores for score in batch), strict=True))
        return [fitness.get(pattern, -math.inf) for pattern in patterns]

    def score(self, patterns: Sequence[Pattern], context: FitnessContext) -> list[float]:
        """Each pattern's fitness, on one thread. An invalid regex scores minus infinity."""
        try:
            fitness = self._entropy if self.measure == "entropy" else self._explained
            return list(fitness(patterns, context).tolist())
        except RegexError:
            if len(patterns) == 1:
                return [-math.inf]
            return [score for pattern in patterns for score in self.score([pattern], context)]

    def _explained(self, patterns: Sequence[Pattern], context: FitnessContext) -> Floats:
        """The share of the residual that each pattern's own features explain, less its length.

        A linear fit is blind to much that a kernel uses, so the kernel's gain is added where known.
        """
        features = self.sample.features(patterns)
        covariance = (features @ features.transpose(0, 2, 1)).astype(np.float64)
        covariance += penalty(features.shape[2]) * np.eye(features.shape[1])
        overlap = (features @ context.residual.T).astype(np.float64)
        explained = (overlap * np.linalg.solve(covariance, overlap)).sum(axis=(1, 2))
        lengths = np.array([len(pattern.regex) for pattern in patterns])
        total = max(float(np.vdot(context.residual, context.residual)), 1e-12)
        shares = explained / total
        for part, gradient in context.gradients:
            shares += gradient.gains(features[:, :, part]) / len(context.gradients)
        fitness: Floats = np.minimum(shares, shares * (1 - context.length_penalty) ** lengths)
        return fitness

    def _entropy(self, patterns: Sequence[Pattern], context: FitnessContext) -> Floats:
        """Minus the entropy of the smoothed counts by class.

        Beside a diverse bank it sinks toward the worst there is for a pattern whose class has more
        than its share of the bank, and all the way for one that repeats a member.
        """
        counts = self.sample.class_counts(patterns) + 1
        shares = counts / counts.sum(axis=1, keepdims=True)
        fitness: Floats = (shares * np.log(shares)).sum(axis=1)
        if context.served is not None:
            share_kept = 0.25 ** (context.served - context.served.min())[counts.argmax(axis=1)]
            share_kept[is_redundant(self.sample.behaviours(patterns), context.behaviours)] = 0
            fitness = share_kept * fitness - (1 - share_kept) * math.log(self.sample.classes)
        return fitness


def is_balanced(regex: str) -> bool:
    """A quick way to rule out most rows of tokens, which spares their batch a second try."""
    depth = 0
    for character in regex:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            return False
    return depth == 0
