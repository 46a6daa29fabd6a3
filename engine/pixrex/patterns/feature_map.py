"""From images and patterns to features: binarize, match, count by region."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.matching.counting import count_by_region
from pixrex.matching.lanes import BLOCK
from pixrex.matching.planes import Planes, pack
from pixrex.matching.regions import Regions
from pixrex.matching.scans import Pattern
from pixrex.parallel import blocks, thread_map
from pixrex.preprocessing.binarize import middle_level, spread_thresholds
from pixrex.preprocessing.deskew import deskew
from pixrex.preprocessing.warping import background_value
from pixrex.settings.evolve import EvolveSettings


@dataclass(frozen=True)
class FeatureMap:
    """Everything about regex features but the patterns."""

    shape: tuple[int, int]
    thresholds: tuple[float, ...]
    layout: Literal["grid", "rows", "image"]
    grid: int
    square_root: bool
    background: float = 0.0  # the background's value
    deskew: bool = False

    @classmethod
    def fit(cls, images: Array, settings: EvolveSettings) -> Self:
        """Fill in what the settings leave open, from training images."""
        _, height, width = images.shape
        return cls(
            shape=(height, width),
            thresholds=settings.thresholds or spread_thresholds(images),
            layout=settings.regions,
            grid=settings.grid or (4 if max(height, width) < 12 else 5),
            square_root=settings.square_root,
            background=background_value(images),
            deskew=bool(settings.straighten),
        )

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.shape, self.layout, self.grid)

    @property
    def middle_threshold(self) -> float:
        return middle_level(self.thresholds)

    def names(self, patterns: Sequence[Pattern]) -> list[str]:
        """A name for each feature: regex@scan:region."""
        return [f"{pattern}:{region}" for pattern in patterns for region in self.regions.names()]

    def prepare(self, images: Array) -> Array:
        """Flat or stacked images as the stack that is binarized for the regexes."""
        stack = images.reshape(len(images), *self.shape)
        return deskew(stack, self.background) if self.deskew else stack

    def pack(self, images: Array, jobs: int | None = 1) -> Planes:
        return pack(self.prepare(images), self.thresholds, jobs)

    def measure(self, patterns: Sequence[Pattern], planes: Planes) -> Floats:
        """Features as [pattern, region, image], on one thread."""
        return self.from_counts(count_by_region(patterns, planes, self.regions))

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
