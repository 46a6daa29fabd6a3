"""Trying a pattern of one's own against a bank, as the search would judge it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixrex.data.splits import Split
from pixrex.features.coverage import Coverage
from pixrex.features.feature_map import FeatureMap
from pixrex.features.fitness import Needs, PatternScorer
from pixrex.features.sample import ALIKE, draw_sample
from pixrex.matching.scans import Pattern
from pixrex.parallel import serial_blas
from pixrex.settings.evolve import EvolveSettings


class Verdict(NamedTuple):
    """What the search would make of a pattern."""

    fitness: float
    by_class: list[float]  # matches in the average image of each class
    twin: Pattern | None  # a member of the bank that behaves like it


class Trial:
    """Judges patterns on the very images that a run's search learns from."""

    def __init__(self, feature_map: FeatureMap, split: Split, settings: EvolveSettings) -> None:
        fitting = np.flatnonzero(~split.validation)
        images, targets = split.train.images[fitting], split.targets[fitting]
        self._sample = draw_sample(feature_map, images, targets, settings)
        self._nothing = self._coverage = Coverage.of(self._sample)

    def judge(self, pattern: Pattern, bank: Sequence[Pattern], settings: EvolveSettings) -> Verdict:
        """Raises RegexError if the pattern cannot be matched."""
        sample = self._sample
        with serial_blas():
            (behaviour,) = sample.behaviours([pattern])
            coverage = self._cover(tuple(bank))
            rivals = coverage if settings.bank == "diverse" else self._nothing
            needs = Needs.beside(rivals, settings)
            (fitness,) = PatternScorer(sample, settings.fitness, 1).score([pattern], needs)
            likeness = np.abs(coverage.behaviours @ behaviour)
        twin = bank[int(likeness.argmax())] if likeness.max(initial=0) >= ALIKE else None
        return Verdict(fitness, sample.class_means([pattern])[0].tolist(), twin)

    def _cover(self, bank: tuple[Pattern, ...]) -> Coverage:
        """A bank mostly grows at its end, and then the fit so far is kept."""
        coverage = self._coverage
        if bank[: len(coverage.patterns)] != coverage.patterns:
            coverage = self._nothing
        for pattern in bank[len(coverage.patterns) :]:
            coverage = coverage.extended(pattern)
        self._coverage = coverage
        return coverage
