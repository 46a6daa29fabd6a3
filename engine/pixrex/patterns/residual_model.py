"""What some patterns have learnt of a sample, and so what a new one could add."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.matching.scans import Pattern
from pixrex.patterns.ridge import RidgeFit
from pixrex.patterns.sample import FitnessSample, as_behaviours


@dataclass(frozen=True)
class ResidualModel:
    """Patterns, a ridge fit from their features to the classes, and how each behaves."""

    sample: FitnessSample
    patterns: tuple[Pattern, ...]
    fit: RidgeFit
    behaviours: Floats

    @classmethod
    def of(cls, sample: FitnessSample, patterns: Iterable[Pattern] = ()) -> Self:
        empty = RidgeFit.empty(sample.targets, sample.classes)
        return reduce(cls.extended, patterns, cls(sample, (), empty, sample.behaviours([])))

    def extended(self, pattern: Pattern) -> Self:
        """With one pattern more."""
        features = self.sample.features([pattern])
        return replace(
            self,
            patterns=(*self.patterns, pattern),
            fit=self.fit.extended(features[0]),
            behaviours=np.concatenate([self.behaviours, as_behaviours(features)]),
        )

    @cached_property
    def served(self) -> Integers:
        """[class]: how many of the patterns match it more than any other class."""
        favourites = self.sample.class_means(self.patterns).argmax(axis=1)
        return np.bincount(favourites, minlength=self.sample.classes)
