"""Rows as the regexes see them. Slow to import, as the matcher is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.data.dataset import Dataset
from pixrex.matching.scans import Pattern
from pixrex.patterns.feature_map import FeatureMap
from pixrex.preprocessing.binarize import spread_thresholds
from pixrex_app.views.matches import mark, pixel_codes


@dataclass(frozen=True)
class Binarizer:
    """Prepares rows and tells ink from background. A threshold of None is the middle one."""

    feature_map: FeatureMap

    @classmethod
    def of(cls, rows: Dataset, feature_map: FeatureMap | None) -> Self:
        """A run's own; or, where nothing was binarized, one that takes the images as they are."""
        return cls(
            feature_map or FeatureMap(rows.shape, spread_thresholds(rows.values), "image", 1, False)
        )

    def level(self, threshold: float | None) -> float:
        return self.feature_map.middle_threshold if threshold is None else threshold

    def ink(self, values: Array, threshold: float | None = None) -> Bools:
        """[image, row, column]"""
        return self.feature_map.prepare(values) > np.float64(self.level(threshold))

    def shades(self, values: Array) -> Floats:
        """[image, row, column]: the share of the thresholds at which each pixel is ink."""
        planes = [self.ink(values, level) for level in self.feature_map.thresholds]
        return np.asarray(np.mean(planes, axis=0))

    def marked(
        self, values: Array, pattern: Pattern | None, threshold: float | None = None
    ) -> tuple[Integers, Integers]:
        """Each image's pixel codes, and its count of matches."""
        ink = self.ink(values, threshold)
        return mark(pattern, ink) if pattern else (pixel_codes(ink), np.zeros(len(ink), int))
