"""Which test rows got which labels."""

from collections import Counter
from functools import cached_property

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json

Cell = tuple[int, int]  # the places of a true label and of a prediction


class Confusion:
    """Test rows by label and prediction. It is sparse, as there may be thousands of classes."""

    def __init__(self, truth: Array, predicted: Array) -> None:
        labels, places = np.unique(np.concatenate([truth, predicted]), return_inverse=True)
        self.labels: list[str | int] = labels.tolist()
        self._truth, self._predicted = places[: len(truth)], places[len(truth) :]
        self.counts: Counter[Cell] = Counter(
            sorted(zip(self._truth.tolist(), self._predicted.tolist(), strict=True))
        )

    @cached_property
    def mistakes(self) -> list[Cell]:
        """The commonest first."""
        return [(row, column) for (row, column), _ in self.counts.most_common() if row != column]

    @property
    def wrong_rows(self) -> Integers:
        return np.flatnonzero(self._truth != self._predicted)

    def rows_in(self, cell: Cell) -> Integers:
        return np.flatnonzero((self._truth == cell[0]) & (self._predicted == cell[1]))

    def entry(self, cell: Cell) -> tuple[str | int, str | int, int]:
        """A cell's label, prediction and count."""
        return self.labels[cell[0]], self.labels[cell[1]], self.counts[cell]

    def shares(self) -> Floats:
        """[label, prediction]: of each label's rows."""
        counts = np.zeros((len(self.labels), len(self.labels)))
        np.add.at(counts, (self._truth, self._predicted), 1)
        shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares

    def as_json(self) -> list[Json]:
        keys = "label", "prediction", "count"
        return [dict(zip(keys, self.entry(cell), strict=True)) for cell in self.counts]
