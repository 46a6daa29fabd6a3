"""Trying a pattern of one's own against a bank, as the search would score it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixrex.data.splits import Split
from pixrex.matching.scans import Pattern
from pixrex.parallel import serial_blas
from pixrex.patterns.feature_map import FeatureMap
from pixrex.patterns.fitness import FitnessContext, PatternFitness
from pixrex.patterns.residual_model import ResidualModel
from pixrex.patterns.sample import ALIKE, draw_sample
from pixrex.settings.evolve import EvolveSettings


class PatternScore(NamedTuple):
    """What the search would make of a pattern."""

    fitness: float
    by_class: list[float]  # matches in the average image of each class
    twin: Pattern | None  # a member of the bank that behaves like it


class PatternEvaluator:
    """Scores patterns on the very images that a run's search learns from."""

    def __init__(self, feature_map: FeatureMap, split: Split, settings: EvolveSettings) -> None:
        fitting = np.flatnonzero(~split.validation)
        images, targets = split.train.images[fitting], split.targets[fitting]
        self._sample = draw_sample(feature_map, images, targets, settings)
        self._nothing = self._residual_model = ResidualModel.of(self._sample)

    def score(
        self, pattern: Pattern, bank: Sequence[Pattern], settings: EvolveSettings
    ) -> PatternScore:
        """Raises RegexError if the pattern cannot be matched."""
        sample = self._sample
        with serial_blas():
            (behaviour,) = sample.behaviours([pattern])
            residual_model = self._fit_to(tuple(bank))
            competitors = residual_model if settings.bank == "diverse" else self._nothing
            context = FitnessContext.beside(competitors, settings)
            (fitness,) = PatternFitness(sample, settings.fitness, 1).score([pattern], context)
            likeness = np.abs(residual_model.behaviours @ behaviour)
        twin = bank[int(likeness.argmax())] if likeness.max(initial=0) >= ALIKE else None
        return PatternScore(fitness, sample.class_means([pattern])[0].tolist(), twin)

    def _fit_to(self, bank: tuple[Pattern, ...]) -> ResidualModel:
        """A bank mostly grows at its end, and then the fit so far is kept."""
        residual_model = self._residual_model
        if bank[: len(residual_model.patterns)] != residual_model.patterns:
            residual_model = self._nothing
        for pattern in bank[len(residual_model.patterns) :]:
            residual_model = residual_model.extended(pattern)
        self._residual_model = residual_model
        return residual_model
