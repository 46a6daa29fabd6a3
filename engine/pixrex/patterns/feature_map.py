"""From images and patterns to features: deskew, take a plane, binarize, match, count by region."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, Self

import numpy as np

from pixrex.arrays import Array, Bools, Floats
from pixrex.errors import SettingsError
from pixrex.matching.counting import count_by_region
from pixrex.matching.lanes import BLOCK
from pixrex.matching.planes import Planes, pack
from pixrex.matching.regions import Regions
from pixrex.matching.scans import GREY, PLANES, Pattern
from pixrex.parallel import blocks, thread_map
from pixrex.preprocessing.binarize import middle_level
from pixrex.preprocessing.contrast import CLEAR_CONTRAST, CONTRAST_THRESHOLDS, local_contrast
from pixrex.preprocessing.deskew import deskew


@dataclass(frozen=True)
class FeatureMap:
    """Everything about regex features but the patterns."""

    shape: tuple[int, int]
    thresholds: tuple[float, ...]  # of the grey plane
    layout: Literal["grid", "rows", "image"]
    grid: int
    square_root: bool
    background: float = 0.0  # the background's value
    deskew: bool = False
    planes: tuple[str, ...] = (GREY,)  # that a search draws from, the best first
    negatives: bool = False  # whether an image's counts are averaged with its negative's
    value_range: tuple[float, float] = (0, 255)

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.shape, self.layout, self.grid)

    @property
    def shown_plane(self) -> str:
        """The plane to show where no pattern names one."""
        return GREY if GREY in self.planes else self.planes[0]

    def names(self, patterns: Sequence[Pattern]) -> list[str]:
        """A name for each feature: regex@scan:region."""
        return [f"{pattern}:{region}" for pattern in patterns for region in self.regions.names()]

    def prepare(self, images: Array, plane: str = GREY) -> Array:
        """Flat or stacked images as the stack that is binarized for a plane's patterns."""
        stack = images.reshape(len(images), *self.shape)
        return self.plane_of(deskew(stack, self.background) if self.deskew else stack, plane)

    def plane_of(self, upright: Array, plane: str) -> Array:
        """A plane of a stack that has been deskewed, if it is to be."""
        if plane not in PLANES:
            raise SettingsError(f"There is no plane named {plane!r}. Use {' or '.join(PLANES)}.")
        return upright if plane == GREY else local_contrast(upright, *self.value_range)

    def thresholds_of(self, plane: str) -> tuple[float, ...]:
        return self.thresholds if plane == GREY else CONTRAST_THRESHOLDS

    def shown_threshold(self, plane: str = GREY) -> float:
        """The one binarization of a plane to show, where only one can be."""
        return middle_level(self.thresholds) if plane == GREY else CLEAR_CONTRAST

    def polarities(self, prepared: Array, plane: str) -> list[Array]:
        """A prepared stack and, if that is counted too, its negative."""
        if not self.negatives:
            return [prepared]
        return [
            prepared,
            np.float64(sum(self.value_range)) - prepared if plane == GREY else -prepared,
        ]

    def binarizations(self, image: Array, plane: str) -> Bools:
        """[binarization, row, column]: all that a plane's patterns read of one image."""
        stacks = self.polarities(self.prepare(image[None], plane), plane)
        levels = np.array(self.thresholds_of(plane))[:, None, None]
        return np.concatenate([stack > levels for stack in stacks])

    def pack(self, images: Array, jobs: int | None = 1) -> "PackedImages":
        return PackedImages(self, self.prepare(images), len(images), jobs)

    def measure(self, patterns: Sequence[Pattern], packed: "PackedImages") -> Floats:
        """Features as [pattern, region, image], on one thread."""
        return self.from_counts(packed.counts(patterns, self.regions))

    def from_counts(self, counts: Floats) -> Floats:
        """Turn counts into features, in place."""
        return np.sqrt(counts, out=counts) if self.square_root else counts

    def transform(self, patterns: Sequence[Pattern], images: Array, jobs: int | None) -> Floats:
        """Features as [image, feature], for flat or stacked images."""
        features = np.empty((len(images), len(patterns) * self.regions.count), np.float32)

        def fill(rows: slice) -> None:
            measured = self.measure(patterns, self.pack(images[rows]))
            features[rows] = measured.reshape(-1, rows.stop - rows.start).T

        thread_map(fill, blocks(len(images), BLOCK), jobs)
        return features


@dataclass(frozen=True)
class PackedImages:
    """Images as the matcher reads them. A plane is binarized when a pattern first reads it."""

    feature_map: FeatureMap
    upright: Array
    count: int  # of the images that are matched
    jobs: int | None
    _bits: dict[str, list[Planes]] = field(default_factory=dict)

    def first(self, count: int) -> Self:
        """At most so many of the images."""
        return replace(self, count=min(count, self.count))

    def counts(self, patterns: Sequence[Pattern], regions: Regions) -> Floats:
        """[pattern, region, image]: matches, averaged over the binarizations. Uses one thread."""
        parts = []
        for plane, neighbours in groupby(patterns, key=lambda pattern: pattern.plane):
            some = list(neighbours)
            own, *negative = (
                count_by_region(some, bits.first(self.count), regions) for bits in self._of(plane)
            )
            parts.append((own + negative[0]) / 2 if negative else own)
        if len(parts) == 1:
            return parts[0]
        return np.concatenate([np.empty((0, regions.count, self.count), np.float32), *parts])

    def _of(self, plane: str) -> list[Planes]:
        if plane not in self._bits:  # two threads may both pack it, which does no harm
            feature_map = self.feature_map
            stacks = feature_map.polarities(feature_map.plane_of(self.upright, plane), plane)
            levels = feature_map.thresholds_of(plane)
            self._bits[plane] = [pack(stack, levels, self.jobs) for stack in stacks]
        return self._bits[plane]
