"""Training, validation and test rows."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from pixrex.arrays import Array, Bools, Integers
from pixrex.data.dataset import Dataset
from pixrex.errors import DataError

MIN_VALIDATION_ROWS = 20  # a score on fewer moves in steps of over five points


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


def rank_in_class(targets: Integers) -> Integers:
    """For each row, how many rows of its class come before it."""
    counts = np.bincount(targets)
    place_by_class = np.empty(len(targets), np.int64)
    place_by_class[np.argsort(targets, kind="stable")] = np.arange(len(targets))
    return place_by_class - (np.cumsum(counts) - counts)[targets]


def stratified_sample(labels: Array, size: int, seed: int) -> Integers:
    """At most `size` row numbers, in order, with every class in proportion and at least once."""
    if size >= len(labels):
        return np.arange(len(labels))
    order = np.random.default_rng(seed).permutation(len(labels))
    _, targets, counts = np.unique(labels[order], return_inverse=True, return_counts=True)
    quantile = rank_in_class(targets) / counts[targets]
    return np.sort(order[np.argsort(quantile, kind="stable")[:size]])


def hold_out(
    labels: Array, groups: Array | None, share: float, stratify: bool, seed: int
) -> tuple[Integers, Integers]:
    """The training rows and the test rows. A class of one row stays in training."""
    if groups is not None:
        held = _whole_groups(labels, groups, share, stratify, seed)
        if not held.any():
            raise DataError(
                "No group can be held out for the test without taking a whole class with it. "
                "Choose another --groups column, or give --test."
            )
        return np.flatnonzero(~held), np.flatnonzero(held)

    _, targets, counts = np.unique(labels, return_inverse=True, return_counts=True)
    alone = counts[targets] == 1
    rows = np.flatnonzero(~alone) if stratify else np.arange(len(labels))
    if alone.all():
        raise DataError(
            "Every class has one row, so none can be held out for the test. "
            "Check the label column (--label), add rows, or give --test."
        )
    train, test = _shuffle_split(rows, targets[rows], share, stratify, seed)
    if alone[test].all():
        train, test = _shuffle_split(np.flatnonzero(~alone), targets[~alone], share, True, seed)
    return np.concatenate([train, np.setdiff1d(np.flatnonzero(alone), train)]), test[~alone[test]]


def choose_validation(labels: Array, groups: Array | None, share: float, seed: int) -> Bools:
    """Mark the training rows that the search does not fit on: none, if they would be too few."""
    if groups is not None:
        validation = _whole_groups(labels, groups, share, True, seed)
        if validation.mean() > max(2 * share, 1 / 3):
            validation[:] = False
    else:
        fitted = max(len(labels) - round(share * len(labels)), 2 * len(np.unique(labels)))
        validation = np.ones(len(labels), np.bool_)
        validation[stratified_sample(labels, fitted, seed)] = False
    if share == 0 or validation.sum() < MIN_VALIDATION_ROWS:
        validation[:] = False
    return validation


def _shuffle_split(
    rows: Integers, targets: Integers, share: float, stratify: bool, seed: int
) -> tuple[Integers, Integers]:
    """scikit-learn's split, unless a side is too small for it."""
    from sklearn.model_selection import train_test_split

    classes = len(np.unique(targets))
    held = ceil(share * len(rows))
    if min(held, len(rows) - held) >= (classes if stratify else 1):
        train, test = train_test_split(
            rows, test_size=share, random_state=seed, stratify=targets if stratify else None
        )
        return train, test
    kept = stratified_sample(targets, max(len(rows) - held, classes), seed)
    return rows[kept], np.delete(rows, kept)


def _whole_groups(labels: Array, groups: Array, share: float, stratify: bool, seed: int) -> Bools:
    """Mark groups, in random order, while they bring the marked rows closer to the share.

    No group is marked that holds the last rows of a class. If every other group overshoots,
    the smallest is marked.
    """
    _, targets, counts = np.unique(labels, return_inverse=True, return_counts=True)
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    targets_by_group = np.split(targets[np.argsort(members, kind="stable")], np.cumsum(sizes)[:-1])
    taken = np.zeros_like(counts)
    marked, too_large = [], []
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        adds = np.bincount(targets_by_group[group], minlength=len(counts))
        if (taken + adds == counts).any():
            continue
        # Taking the group helps if the marked rows are still short halfway through it.
        short = share * counts - taken - adds / 2
        if (short @ adds if stratify else short.sum()) > 0:
            marked.append(group)
            taken += adds
        else:
            too_large.append(group)
    return np.isin(members, marked or sorted(too_large, key=lambda group: sizes[group])[:1])
