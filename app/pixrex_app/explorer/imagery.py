"""A run's images as its regexes see them. Slow to import and to build, so a worker does both."""

import numpy as np
from pydantic import TypeAdapter

from pixrex.arrays import Array, Bools, Floats, Integers, Json
from pixrex.data.splits import Split
from pixrex.data.thresholds import spread_thresholds
from pixrex.features.feature_map import FeatureMap
from pixrex.matching.scans import Pattern
from pixrex.matching.spans import Matches
from pixrex_app.grids import mark, pixel_codes

THRESHOLD_STEPS = 16  # from the lowest value to the highest
HEAT_IMAGES = 256  # of each class


class Imagery:
    """Binarizes rows and marks matches on them."""

    def __init__(self, split: Split, setup: Json) -> None:
        self.split = split
        self.shape = split.train.shape
        sample = split.train.values[:: 1 + len(split.train) // 2000]
        self._low, self._high = float(sample.min()), float(sample.max())
        if "feature_map" in setup:
            self.feature_map = TypeAdapter(FeatureMap).validate_python(setup["feature_map"])
        else:  # a selection of pixels, which binarizes nothing itself
            self.feature_map = FeatureMap(self.shape, spread_thresholds(sample), "image", 1, False)
        self.order = _classes_in_turn(split.targets)  # of the training rows
        self.marked(sample[:1], Pattern("1", "rows"), None)  # compiles the kernels

    def level(self, threshold: float | None) -> float:
        return self.feature_map.middle_threshold if threshold is None else threshold

    def moved(self, threshold: float | None, steps: int) -> float:
        """A threshold some steps higher, within the range of the values."""
        step = (self._high - self._low) / THRESHOLD_STEPS
        step = round(step) if step >= 1 else step
        level = self.level(threshold) + steps * step
        return level if self._low <= level < self._high else self.level(threshold)

    def ink(self, values: Array, threshold: float | None) -> Bools:
        return self.feature_map.prepare(values) > np.float64(self.level(threshold))

    def marked(
        self, values: Array, pattern: Pattern | None, threshold: float | None
    ) -> tuple[Integers, Integers]:
        """Pixel codes for `grids`, and each image's count of matches."""
        ink = self.ink(values, threshold)
        return mark(pattern, ink) if pattern else (pixel_codes(ink), np.zeros(len(ink), int))

    def check(self, pattern: Pattern) -> None:
        """Raise RegexError if a pattern cannot be matched on these images."""
        Matches(pattern, np.zeros((0, *self.shape), np.bool_))

    def match_numbers(
        self, values: Array, pattern: Pattern | None, threshold: float | None
    ) -> Integers:
        """[image, row, column]: which match each pixel is in, from 1; 0 if in none."""
        ink = self.ink(values, threshold)
        return Matches(pattern, ink).numbers() if pattern else np.zeros(ink.shape, int)

    def rows_of(self, target: int) -> Integers:
        """The training rows of a class."""
        return np.flatnonzero(self.split.targets == target)

    def heat(self, target: int, pattern: Pattern, threshold: float | None) -> tuple[Floats, float]:
        """How often each pixel is in a match in a class's training images; the mean count."""
        rows = self.rows_of(target)
        values = self.split.train.values[rows[:: 1 + len(rows) // HEAT_IMAGES]]
        codes, counts = self.marked(values, pattern, threshold)
        return (codes > 1).mean(axis=0), float(counts.mean())


def _classes_in_turn(targets: Integers) -> Integers:
    """Row numbers such that the first of every class come first, then the second, and so on."""
    by_class, sizes = np.argsort(targets, kind="stable"), np.bincount(targets)
    turns = np.arange(len(targets)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return by_class[np.argsort(turns, kind="stable")]
