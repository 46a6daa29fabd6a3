"""Regex matches as a model's features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.matching.scans import Pattern
from pixrex.matching.spans import Matches
from pixrex.models.parts import FeatureSource
from pixrex.patterns.feature_map import FeatureMap


@dataclass(frozen=True)
class PatternFeatures:
    """A bank of patterns, and how their matches are counted."""

    kind: ClassVar[str] = "patterns"

    feature_map: FeatureMap
    patterns: tuple[Pattern, ...]

    def names(self, columns: Sequence[str]) -> list[str]:
        return self.feature_map.names(self.patterns)

    def transform(self, rows: Array, jobs: int | None) -> Floats:
        return self.feature_map.transform(self.patterns, rows, jobs)

    def sources(self, columns: Sequence[str]) -> list[FeatureSource]:
        width = self.feature_map.regions.count
        return [FeatureSource(str(pattern), width, pattern) for pattern in self.patterns]

    def by_pixel(self, row: Array, weights: Floats, losses: Callable[[Floats], Floats]) -> Floats:
        without_cells, shares = self._erase_cells(row)
        return losses(without_cells)[self.feature_map.regions.cell_of_pixels()] * shares

    def _erase_cells(self, row: Array) -> tuple[Floats, Floats]:
        """For each cell, the features without the matches that start in it; each pixel's share."""
        feature_map, regions = self.feature_map, self.feature_map.regions
        planes = {pattern.plane for pattern in self.patterns}
        inks = {plane: feature_map.binarizations(row, plane) for plane in planes}
        origins = np.stack(
            [Matches(p, inks[p.plane]).origins().mean(axis=0).ravel() for p in self.patterns]
        )
        cells = regions.cell_of_pixels()
        in_cells = np.stack([np.bincount(cells, of_pattern) for of_pattern in origins])
        by_cell = np.einsum("pc,rc->cpr", in_cells, regions.weights()).reshape(
            in_cells.shape[1], -1
        )
        remaining = np.maximum(by_cell.sum(axis=0) - by_cell, 0).astype(np.float32)
        shares = origins.sum(axis=0) / np.maximum(in_cells.sum(axis=0)[cells], 1e-12)
        return feature_map.from_counts(remaining), shares
