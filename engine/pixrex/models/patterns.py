"""Regex matches as a model's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pixrex.arrays import Array, Floats
from pixrex.matching.scans import Pattern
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
