"""What some patterns have learnt of a sample, and so what a new one could add."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.matching.scans import Pattern
from pixrex.parallel import blocks
from pixrex.patterns.kernel_fit import MOST_IMAGES, ErrorGradient, KernelFit
from pixrex.patterns.ridge import RidgeFit
from pixrex.patterns.sample import FitnessSample, as_behaviours

_FEWEST_MISTAKES = 12  # in a kernel fit; the gradient of fewer leads to patterns that fit only them
_FEWEST_PATTERNS = 2  # a gradient holds for small changes, and a second pattern is none


@dataclass(frozen=True)
class ResidualModel:
    """Patterns, how each behaves, and two fits from their features to the classes.

    The linear fit is quick to extend. The kernel fits, one to each part of the sample, are what the
    classifier will be like, and are made only when they are asked for.
    """

    sample: FitnessSample
    patterns: tuple[Pattern, ...]
    features: Floats  # [feature, image]
    fit: RidgeFit
    behaviours: Floats
    kernel_fits: Sequence[KernelFit] = ()

    @classmethod
    def of(cls, sample: FitnessSample, patterns: Iterable[Pattern] = ()) -> Self:
        nothing = np.empty((0, len(sample.targets)), np.float32)
        empty = RidgeFit.empty(sample.targets, sample.classes)
        return reduce(
            cls.extended, patterns, cls(sample, (), nothing, empty, sample.behaviours([]))
        )

    def extended(self, pattern: Pattern) -> Self:
        """With one pattern more."""
        features = self.sample.features([pattern])
        return replace(
            self,
            patterns=(*self.patterns, pattern),
            features=np.concatenate([self.features, features[0]]),
            fit=self.fit.extended(features[0]),
            behaviours=np.concatenate([self.behaviours, as_behaviours(features)]),
            kernel_fits=(),
        )

    def fitted(self) -> Self:
        """With its kernel fits made."""
        if self.kernel_fits:
            return self
        fits = [
            KernelFit(self.features[:, part], self.sample.targets[part]) for part in self._parts
        ]
        return replace(self, kernel_fits=fits)

    @cached_property
    def served(self) -> Integers:
        """[class]: how many of the patterns match it more than any other class."""
        favourites = self.sample.class_means(self.patterns).argmax(axis=1)
        return np.bincount(favourites, minlength=self.sample.classes)

    @property
    def held_out_error(self) -> float:
        """The mean squared error of the kernel fits, each image being left out of its own."""
        return float(np.concatenate([fit.errors for fit in self.fitted().kernel_fits]).mean())

    @cached_property
    def gradients(self) -> list[tuple[slice, ErrorGradient]]:
        """Of each part's kernel fit; none if the fits make too few mistakes to learn from."""
        if len(self.patterns) < _FEWEST_PATTERNS:
            return []
        fits = self.fitted().kernel_fits
        if np.mean([np.count_nonzero(~fit.right) for fit in fits]) < _FEWEST_MISTAKES:
            return []
        return [(part, fit.gradient()) for part, fit in zip(self._parts, fits, strict=True)]

    @property
    def _parts(self) -> list[slice]:
        count = len(self.sample.targets)
        return blocks(count, math.ceil(count / math.ceil(count / MOST_IMAGES)))
