"""Training, validation and test rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pixrex.arrays import Array, Bools, Integers
from pixrex.data.dataset import Dataset


@dataclass(frozen=True)
class Split:
    """A run's rows. Validation rows are training rows that the search does not fit on."""

    train: Dataset
    test: Dataset
    validation: Bools  # over the training rows; may be all False
    notes: tuple[str, ...] = ()  # what the user should know about how the data was read

    @cached_property
    def classes(self) -> Array:
        """The training labels, sorted, each once."""
        return np.unique(self.train.labels)

    @cached_property
    def targets(self) -> Integers:
        """Each training row's index into `classes`."""
        return np.searchsorted(self.classes, self.train.labels)


def stratified_sample(labels: Array, size: int, seed: int) -> Integers:
    """At most `size` row numbers, in order, with every class in proportion and at least once."""
    if size >= len(labels):
        return np.arange(len(labels))
    order = np.random.default_rng(seed).permutation(len(labels))
    _, targets, counts = np.unique(labels[order], return_inverse=True, return_counts=True)
    by_class = np.argsort(targets, kind="stable")
    rank_in_class = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    quantile = np.empty(len(labels))
    quantile[by_class] = rank_in_class / np.repeat(counts, counts)
    return np.sort(order[np.argsort(quantile, kind="stable")[:size]])


def hold_out(
    labels: Array, groups: Array | None, share: float, stratify: bool, seed: int
) -> tuple[Integers, Integers]:
    """The training rows and the test rows."""
    from sklearn.model_selection import train_test_split

    rows = np.arange(len(labels))
    train, test = train_test_split(
        rows, test_size=share, random_state=seed, stratify=labels if stratify else None
    )
    return train, test


def choose_validation(labels: Array, groups: Array | None, share: float, seed: int) -> Bools:
    """Mark the training rows that the search does not fit on."""
    validation = np.zeros(len(labels), bool)
    if share * len(labels) >= 30:
        validation[stratified_sample(labels, round(share * len(labels)), seed)] = True
    return validation
