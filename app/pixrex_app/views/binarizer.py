"""Rows as the regexes see them. Slow to import, as the matcher is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.data.dataset import Dataset
from pixrex.matching.scans import Pattern
from pixrex.patterns.feature_map import FeatureMap
from pixrex.preprocessing.binarize import spread_thresholds
from pixrex_app.views.matches import Threshold, mark, pixel_codes


@dataclass(frozen=True)
class Binarizer:
    """Prepares rows and tells ink from background. A threshold of None is the middle one."""

    feature_map: FeatureMap

    @classmethod
    def of(cls, rows: Dataset, feature_map: FeatureMap | None) -> Self:
        """A run's own; or, where nothing was binarized, one that takes the images as they are."""
        if feature_map is None:
            levels = spread_thresholds(rows.values)
            span = float(rows.values.min()), float(rows.values.max())
            feature_map = FeatureMap(rows.shape, levels, "image", 1, False, value_range=span)
        return cls(feature_map)

    def plane(self, pattern: Pattern | None) -> str:
        return pattern.plane if pattern else self.feature_map.shown_plane

    def level(self, threshold: Threshold | None, plane: str) -> float:
        if threshold is not None and threshold.plane == plane:
            return threshold.level
        return self.feature_map.shown_threshold(plane)

    def prepared(self, values: Array, plane: str) -> Array:
        """[image, row, column]. Of an image and its negative, if both are read, the plainer one."""
        own, *negative = self.feature_map.polarities(self.feature_map.prepare(values, plane), plane)
        if not negative:
            return own
        # Ink is the minority, and mostly in the middle.
        middle = np.outer(*(np.hanning(side + 2)[1:-1] for side in own.shape[1:]))
        skew = (middle * (own - own.mean(axis=(1, 2), keepdims=True)) ** 3).sum(axis=(1, 2))
        return np.where(skew[:, None, None] < 0, negative[0], own)

    def ink(self, values: Array, pattern: Pattern | None, threshold: Threshold | None) -> Bools:
        """[image, row, column]: the plane that a pattern reads, at one threshold."""
        plane = self.plane(pattern)
        return self.prepared(values, plane) > np.float64(self.level(threshold, plane))

    def shades(self, values: Array, pattern: Pattern | None = None) -> Floats:
        """[image, row, column]: the share of a plane's thresholds at which each pixel is ink."""
        plane = self.plane(pattern)
        levels = np.array(self.feature_map.thresholds_of(plane))
        return np.asarray((self.prepared(values, plane)[..., None] > levels).mean(axis=-1))

    def marked(
        self, values: Array, pattern: Pattern | None, threshold: Threshold | None = None
    ) -> tuple[Integers, Integers]:
        """Each image's pixel codes, and its count of matches."""
        ink = self.ink(values, pattern, threshold)
        return mark(pattern, ink) if pattern else (pixel_codes(ink), np.zeros(len(ink), int))
