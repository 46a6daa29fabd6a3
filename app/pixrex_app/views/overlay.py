"""A run's images as its regexes see them. Slow to import and to build, so a worker does both."""

import math

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.splits import Split, rank_in_class
from pixrex.matching.scans import GREY, Pattern
from pixrex.matching.spans import Matches
from pixrex.patterns.feature_map import FeatureMap
from pixrex_app.views.binarizer import Binarizer
from pixrex_app.views.matches import EMPTY_MATCH, INK, Threshold, pixel_codes

THRESHOLD_STEPS = 16  # from the lowest value to the highest
CONTRAST_RANGE = (-1.6, 1.6)
HEAT_IMAGES, HEAT_PIXELS = 256, 2**18  # the most of each class


class MatchOverlay:
    """A pattern's matches on a run's training images: in one of them, and over a class."""

    def __init__(self, split: Split, feature_map: FeatureMap | None) -> None:
        self.split = split
        self.shape = split.train.shape
        sample = split.train.values[:: 1 + len(split.train) // 2000]
        self._low, self._high = float(sample.min()), float(sample.max())
        self.binarizer = Binarizer.of(split.train, feature_map)
        # Of the training rows: the first of every class, then the second, and so on.
        self.order = np.lexsort((split.targets, rank_in_class(split.targets)))
        self.binarizer.marked(sample[:1], Pattern("1", "rows"), None)  # compiles the kernels

    def moved(self, threshold: Threshold | None, plane: str, steps: int) -> Threshold:
        """A plane's threshold some steps higher, within the range of its values."""
        low, high = (self._low, self._high) if plane == GREY else CONTRAST_RANGE
        step = (high - low) / THRESHOLD_STEPS
        now = self.binarizer.level(threshold, plane)
        level = round(now + steps * (round(step) if step >= 1 else step), 12)
        return Threshold(plane, level if low <= level < high else now)

    def check(self, pattern: Pattern) -> None:
        """Raise RegexError if a pattern cannot be matched on these images."""
        Matches(pattern, np.zeros((0, *self.shape), np.bool_))

    def numbered(
        self, values: Array, pattern: Pattern | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers, int]:
        """Of one image: each pixel's code, which match it is in (0 if none), and the count."""
        ink = self.binarizer.ink(values[None], pattern, threshold)
        if pattern is None:
            return pixel_codes(ink).ravel(), np.zeros(ink.size, int), 0
        matches = Matches(pattern, ink)
        numbers = matches.numbers()
        codes = pixel_codes(ink, numbers, matches.empties())
        return codes.ravel(), numbers.ravel(), int(matches.counts[0])

    def rows_of(self, target: int) -> Integers:
        """The training rows of a class."""
        return np.flatnonzero(self.split.targets == target)

    def heat(
        self, target: int, pattern: Pattern, threshold: Threshold | None
    ) -> tuple[Floats, float]:
        """How often each pixel is in a match in a class's training images; the mean count."""
        rows = self.rows_of(target)
        most = min(HEAT_IMAGES, HEAT_PIXELS // math.prod(self.shape)) or 1
        values = self.split.train.values[rows[:: math.ceil(len(rows) / most)]]
        codes, counts = self.binarizer.marked(values, pattern, threshold)
        return (codes % EMPTY_MATCH > INK).mean(axis=0), float(counts.mean())
