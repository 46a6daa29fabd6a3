"""The images that a card learns from: prepared, multiplied by distortion, and binarized."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.parallel import blocks, thread_map
from pixrex.preprocessing.augment import distort
from pixrex.preprocessing.warping import SMALLEST_SIDE, background_value
from pixrex.rules.answers import BinaryImages
from pixrex.rules.rule import Rule
from pixrex.settings.common import RunSettings

_PIXELS_AT_ONCE = 2**18
_MOST_PENALTY = 4.0


@dataclass(frozen=True)
class Examples:
    """Prepared images with their classes. The originals come first, then each set of copies."""

    images: Array
    binary: BinaryImages
    targets: Integers
    classes: int
    copies: int
    jobs: int | None  # threads to work on them with

    @classmethod
    def of(
        cls,
        prepared: Array,
        targets: Integers,
        classes: int,
        thresholds: Sequence[int],
        copies: int,
        settings: RunSettings,
    ) -> Self:
        """Distortion follows preparation, as deskewing would undo most of it."""
        count, height, width = prepared.shape
        copies = copies if min(height, width) >= SMALLEST_SIDE else 0
        images = np.tile(prepared, (1 + copies, 1, 1))
        background, distorted = background_value(prepared), images[count:]

        def distort_some(some: slice) -> None:
            rng = np.random.default_rng([settings.seed, some.start])
            distorted[some] = distort(distorted[some], background, rng) + 0.5

        at_once = 1 + _PIXELS_AT_ONCE // (height * width)
        thread_map(distort_some, blocks(len(distorted), at_once), settings.jobs)
        binary = BinaryImages.of(images, thresholds, settings.jobs)
        return cls(images, binary, np.tile(targets, 1 + copies), classes, copies, settings.jobs)

    @property
    def originals(self) -> Array:
        return self.images[: len(self.images) // (1 + self.copies)]

    @property
    def penalty(self) -> float:
        """On the squared weights. Copies tell less than new images do, so it grows with them."""
        return min(1.0 + self.copies, _MOST_PENALTY)

    def answers(self, rule: Rule) -> Array:
        """[row]: as bytes."""
        answers: Array = self.binary.answer([rule])[0].astype(np.uint8)
        return answers

    def binary_of(self, rows: Integers) -> BinaryImages:
        return BinaryImages.of(self.images.take(rows, axis=0), self.binary.thresholds)
