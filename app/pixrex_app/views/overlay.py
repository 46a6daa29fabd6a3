"""A run's images as its regexes see them. Slow to import and to build, so a worker does both."""

import math
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.data.splits import Split, rank_in_class
from pixrex.matching.scans import GREY, Pattern, scan_lines
from pixrex.matching.spans import Matches
from pixrex.models.card.table import SHORT_SCANS
from pixrex.patterns.feature_map import FeatureMap
from pixrex.rules.marks import box_pixels
from pixrex.rules.preparation import FULL_INK
from pixrex.rules.rule import Rule
from pixrex.rules.sentences import sentence
from pixrex.training.findings import RuleSetup
from pixrex_app.views.binarizer import Binarizer
from pixrex_app.views.card import rule_codes
from pixrex_app.views.matches import Threshold, example_count, is_matched, pixel_codes
from pixrex_app.views.paraphrase import paraphrase, scan_words

THRESHOLD_STEPS = 16  # from the lowest value to the highest
CONTRAST_RANGE = (-1.6, 1.6)
HEAT_IMAGES, HEAT_PIXELS = 256, 2**18  # the most of each class
CANDIDATE_PIXELS = 2**16  # of all the images among which examples are chosen

Marked = TypeVar("Marked", Pattern, Rule)


class Overlay(ABC, Generic[Marked]):
    """Matches on a run's training images: in one of them, and over a class."""

    is_upright: bool  # whether images are deskewed

    def __init__(self, split: Split) -> None:
        self.split = split
        self.shape = split.train.shape
        # Of the training rows: the first of every class, then the second, and so on.
        self.order = np.lexsort((split.targets, rank_in_class(split.targets)))

    @abstractmethod
    def marked(
        self, values: Array, pattern: Marked | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers]:
        """Each image's pixel codes, and its count of matches."""

    @abstractmethod
    def numbered(
        self, values: Array, pattern: Marked | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers, int]:
        """Of one image: each pixel's code, which match it is in (0 if none), and the count."""

    @abstractmethod
    def greys(self, values: Array, pattern: Marked | None) -> Floats:
        """[image, row, column]: from 0 to 1, before a threshold tells ink from background."""

    @abstractmethod
    def level(self, pattern: Marked | None, threshold: Threshold | None) -> float:
        """The value above which a pixel is shown as ink."""

    @abstractmethod
    def in_words(self, pattern: Marked) -> str:
        """What it looks for."""

    @abstractmethod
    def place(self, pattern: Marked) -> str:
        """Where it is matched."""

    @abstractmethod
    def how_often(self, counts: Integers) -> tuple[str, str]:
        """A figure for some images with these counts of matches, and a word to follow it."""

    def lines(self, pattern: Marked | None) -> list[Integers]:
        """The pixels of each string that the regex is matched against."""
        return scan_lines(pattern.scan if pattern else "rows", self.shape)

    def moved(self, pattern: Marked | None, threshold: Threshold | None, steps: int) -> Threshold:
        """The threshold some steps higher, within the range of the values."""
        plane, low, high = self._range(pattern)
        step, now = (high - low) / THRESHOLD_STEPS, self.level(pattern, threshold)
        level = round(now + steps * (round(step) if step >= 1 else step), 12)
        return Threshold(plane, level if low <= level < high else now)

    def rows_of(self, target: int) -> Integers:
        """The training rows of a class."""
        return np.flatnonzero(self.split.targets == target)

    def examples(self, pattern: Marked | None, threshold: Threshold | None) -> Integers:
        """The first training rows, one of each class in turn. Those that are telling lead."""
        wanted = example_count(len(self.split.classes))
        rows = self.order[: max(wanted, CANDIDATE_PIXELS // math.prod(self.shape))]
        if pattern is None or len(rows) <= wanted:
            return rows
        _, counts = self.marked(self.split.train.values[rows], pattern, threshold)
        rows = rows[
            np.argsort(~self._is_telling(counts > 0, self.split.targets[rows]), kind="stable")
        ]
        targets = self.split.targets[rows]
        return rows[np.lexsort((targets, rank_in_class(targets)))]

    def mean_image(self, target: int | None, pattern: Marked | None) -> Floats:
        """The greys of some training images, of one class or of all."""
        rows = self.order if target is None else self.rows_of(target)
        values = self.split.train.values[rows[: 1 + CANDIDATE_PIXELS // math.prod(self.shape)]]
        return np.asarray(self.greys(values, pattern).mean(axis=0))

    def heat(
        self, target: int, pattern: Marked, threshold: Threshold | None
    ) -> tuple[Floats, Integers]:
        """How often each pixel is in a match in some training images of a class; their counts."""
        rows = self.rows_of(target)
        most = min(HEAT_IMAGES, HEAT_PIXELS // math.prod(self.shape)) or 1
        values = self.split.train.values[rows[:: math.ceil(len(rows) / most)]]
        codes, counts = self.marked(values, pattern, threshold)
        return is_matched(codes).mean(axis=0), counts

    @abstractmethod
    def _range(self, pattern: Marked | None) -> tuple[str, float, float]:
        """What a threshold is chosen for, and the lowest and highest value there."""

    @abstractmethod
    def _is_telling(self, has_match: Bools, targets: Integers) -> Bools:
        """[image]: whether it makes a good example."""


class PatternOverlay(Overlay[Pattern]):
    """Patterns are matched all over the image."""

    def __init__(self, split: Split, feature_map: FeatureMap | None) -> None:
        super().__init__(split)
        sample = split.train.values[:: 1 + len(split.train) // 2000]
        self._low, self._high = float(sample.min()), float(sample.max())
        self.binarizer = Binarizer.of(split.train, feature_map)
        self.is_upright = self.binarizer.feature_map.deskew
        self.marked(sample[:1], Pattern("1", "rows"), None)  # compiles the kernels

    def check(self, pattern: Pattern) -> None:
        """Raise RegexError if a pattern cannot be matched on these images."""
        Matches(pattern, np.zeros((0, *self.shape), np.bool_))

    def marked(
        self, values: Array, pattern: Pattern | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers]:
        return self.binarizer.marked(values, pattern, threshold)

    def numbered(
        self, values: Array, pattern: Pattern | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers, int]:
        ink = self.binarizer.ink(values[None], pattern, threshold)
        if pattern is None:
            return pixel_codes(ink).ravel(), np.zeros(ink.size, int), 0
        matches = Matches(pattern, ink)
        numbers = matches.numbers()
        codes = pixel_codes(ink, numbers, matches.empties())
        return codes.ravel(), numbers.ravel(), int(matches.counts[0])

    def level(self, pattern: Pattern | None, threshold: Threshold | None) -> float:
        return self.binarizer.level(threshold, self.binarizer.plane(pattern))

    def _range(self, pattern: Pattern | None) -> tuple[str, float, float]:
        plane = self.binarizer.plane(pattern)
        return plane, *((self._low, self._high) if plane == GREY else CONTRAST_RANGE)

    def greys(self, values: Array, pattern: Pattern | None) -> Floats:
        return self.binarizer.shades(values, pattern)

    def in_words(self, pattern: Pattern) -> str:
        return paraphrase(pattern.regex)

    def place(self, pattern: Pattern) -> str:
        return scan_words(pattern)

    def how_often(self, counts: Integers) -> tuple[str, str]:
        return f"{counts.mean():.1f}", "each"

    def where_it_counts(self, pattern: Pattern) -> Floats:
        """[row, column], from 0 to 1: how much the matches near a pixel tell the classes apart.

        That is the share of the variance of a region's count that lies between the classes.
        """
        feature_map = self.binarizer.feature_map
        rows = self.order[
            : max(2 * len(self.split.classes), 2 * HEAT_PIXELS // math.prod(self.shape))
        ]
        features = feature_map.transform([pattern], self.split.train.values[rows], 1)
        targets = self.split.targets[rows]
        centred, sizes = features - features.mean(axis=0), np.bincount(targets).clip(1)
        sums = np.stack([np.bincount(targets, region) for region in centred.T], axis=1)
        between, whole = (sums**2 / sizes[:, None]).sum(axis=0), (centred**2).sum(axis=0)
        shares = feature_map.regions.on_pixels(between / np.maximum(whole, 1e-9))
        return np.asarray(1 - (shares.max() - shares) / (np.ptp(shares) or 1))

    def _is_telling(self, has_match: Bools, targets: Integers) -> Bools:
        return has_match


class RuleOverlay(Overlay[Rule]):
    """A rule is matched in its box, at its own threshold."""

    def __init__(self, split: Split, setup: RuleSetup) -> None:
        super().__init__(split)
        self._prepare, self.thresholds = setup.load_preparation(), setup.thresholds
        self.is_upright = bool(self._prepare.usual_width)
        self.usual = Rule.usual(self.shape, "rows", self.thresholds)
        self.marked(split.train.values[:1], self.usual, None)  # compiles the kernels

    def marked(
        self, values: Array, pattern: Rule | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers]:
        codes, numbers = self._codes(values, pattern, threshold)
        return codes, numbers.max(axis=(1, 2), initial=0)

    def numbered(
        self, values: Array, pattern: Rule | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers, int]:
        codes, numbers = self._codes(values[None], pattern, threshold)
        return codes.ravel(), numbers.ravel(), int(numbers.max())

    def level(self, pattern: Rule | None, threshold: Threshold | None) -> int:
        if threshold is not None and threshold.plane == str(pattern):
            return int(threshold.level)
        return (pattern or self.usual).threshold

    def in_words(self, pattern: Rule) -> str:
        return sentence(pattern, self.shape)

    def place(self, pattern: Rule) -> str:
        return f"{SHORT_SCANS[pattern.scan]} {pattern.box}"

    def how_often(self, counts: Integers) -> tuple[str, str]:
        return f"{(counts > 0).mean():.0%}", "yes"

    def lines(self, pattern: Rule | None) -> list[Integers]:
        _, scan, box, _ = pattern or self.usual
        pixels = np.arange(math.prod(self.shape)).reshape(self.shape)[box_pixels(box)]
        return [pixels.ravel()[line] for line in scan_lines(scan, (box.height, box.width))]

    def _codes(
        self, values: Array, rule: Rule | None, threshold: Threshold | None
    ) -> tuple[Integers, Integers]:
        prepared, level = self._prepare(values), self.level(rule, threshold)
        if rule is None:
            return pixel_codes(prepared > level), np.zeros(prepared.shape, int)
        return rule_codes(rule._replace(threshold=level), prepared)

    def _range(self, pattern: Rule | None) -> tuple[str, float, float]:
        return str(pattern), 0, FULL_INK

    def greys(self, values: Array, pattern: Rule | None) -> Floats:
        return np.asarray(self._prepare(values) / FULL_INK)

    def _is_telling(self, has_match: Bools, targets: Integers) -> Bools:
        """It answers as most of its class do."""
        is_usual = 2 * np.bincount(targets, has_match) >= np.bincount(targets)
        return np.asarray(has_match == is_usual[targets])
