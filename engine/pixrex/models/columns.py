"""Selected and weighted columns as a model's features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.models.parts import FeatureSource
from pixrex.neighbours.weighing import weigh


@dataclass(frozen=True)
class ColumnFeatures:
    """The columns whose factor is not 0, times that factor."""

    kind: ClassVar[str] = "columns"

    factors: Floats  # [column]: its scale times the root of its weight

    def names(self, columns: Sequence[str]) -> list[str]:
        return [columns[index] for index in np.flatnonzero(self.factors).tolist()]

    def transform(self, rows: Array, jobs: int | None) -> Floats:
        return weigh(rows, self.factors).astype(np.float64, copy=False)

    def sources(self, columns: Sequence[str]) -> list[FeatureSource]:
        return list(map(FeatureSource, self.names(columns)))

    def by_pixel(self, row: Array, weights: Floats, losses: Callable[[Floats], Floats]) -> Floats:
        pixels = np.zeros(len(self.factors))
        pixels[np.flatnonzero(self.factors)] = weights
        return pixels
