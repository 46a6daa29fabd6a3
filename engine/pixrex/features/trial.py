"""Trying a pattern of one's own against a bank, as the search would judge it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats
from pixrex.data.splits import Split
from pixrex.features.feature_map import FeatureMap
from pixrex.features.fitness import Needs, PatternScorer
from pixrex.features.ridge import RidgeFit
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

    _bank: list[Pattern]
    _behaviours: Floats
    _fit: RidgeFit

    def __init__(self, feature_map: FeatureMap, split: Split, settings: EvolveSettings) -> None:
        fitting = np.flatnonzero(~split.validation)
        images, targets = split.train.images[fitting], split.targets[fitting]
        self._sample = draw_sample(feature_map, images, targets, settings)
        self._forget_bank()

    def judge(self, pattern: Pattern, bank: Sequence[Pattern], settings: EvolveSettings) -> Verdict:
        """Raises RegexError if the pattern cannot be matched."""
        sample = self._sample
        with serial_blas():
            (behaviour,) = sample.behaviours([pattern])
            self._fit_bank(list(bank), with_residual=settings.bank == "diverse")
            shunned = self._behaviours if settings.bank == "diverse" else self._behaviours[:0]
            needs = Needs(self._fit.residual, shunned, settings.length_penalty)
            (fitness,) = PatternScorer(sample, settings.fitness, 1).score([pattern], needs)
            likeness = np.abs(self._behaviours @ behaviour)
        twin = bank[int(likeness.argmax())] if likeness.max(initial=0) >= ALIKE else None
        return Verdict(fitness, sample.class_means([pattern])[0].tolist(), twin)

    def _fit_bank(self, bank: list[Pattern], *, with_residual: bool) -> None:
        """A bank mostly grows at its end, and then the fit so far is kept."""
        if bank[: len(self._bank)] != self._bank:
            self._forget_bank()
        if newcomers := bank[len(self._bank) :]:
            for pattern in newcomers if with_residual else []:
                self._fit = self._fit.extended(self._sample.features([pattern])[0])
            added = self._sample.behaviours(newcomers)
            self._bank, self._behaviours = bank, np.concatenate([self._behaviours, added])

    def _forget_bank(self) -> None:
        self._bank = []
        self._behaviours = self._sample.behaviours([])
        self._fit = RidgeFit.empty(self._sample.targets, self._sample.classes)
