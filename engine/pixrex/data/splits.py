"""Training, validation and test rows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import ceil
from operator import mul
from typing import Any

import numpy as np

from pixrex.arrays import Array, Bools, Integers
from pixrex.data.dataset import Dataset
from pixrex.data.lines import HeldLines, TrainingLines
from pixrex.errors import DataError

MIN_VALIDATION_ROWS = 20  # a score on fewer moves in steps of over five points
_HASHED_VALUES = 250_000  # at a time


@dataclass(frozen=True)
class Split:
    """A run's rows. Validation rows are training rows that the search does not fit on."""

    train: Dataset
    test: Dataset
    validation: Bools  # over the training rows; may be all False
    notes: tuple[str, ...] = ()  # what the user should know about how the data was read
    origin: str = ""  # of the test rows, such as "those of test.csv"; not stored with a run
    training_lines: TrainingLines | None = None  # these two are set if the rows were cut from lines
    test_lines: HeldLines | None = None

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


def identical_rows(values: Array) -> Integers | None:
    """A group for each row, which it shares with its exact copies; None if no row has a copy.

    Features with fewer combinations than there are rows must repeat, and that makes no copies.
    """
    hashes = row_hashes(values, values.dtype)
    ordered = np.sort(hashes)
    if (ordered[1:] != ordered[:-1]).all():
        return None
    combinations = accumulate((len(np.unique(column)) for column in values.T), mul)
    if all(count <= len(values) for count in combinations):
        return None
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts[groups]


def merge_groups(first: Array | None, second: Array | None) -> Array | None:
    """The smallest groups that split no group of either kind, under names from the first."""
    if first is None or second is None:
        return second if first is None else first
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names, ones = np.unique(first, return_inverse=True)
    others = len(names) + np.unique(second, return_inverse=True)[1]
    links = coo_array((np.ones(len(ones)), (ones, others)), shape=(others.max() + 1,) * 2)
    components = connected_components(links.tocsr(), directed=False)[1]
    merged: Array = names[np.unique(components, return_index=True)[1][components[ones]]]
    return merged


def hold_out(
    labels: Array, groups: Array | None, share: float, stratify: bool, seed: int
) -> tuple[Integers, Integers]:
    """The training rows and the test rows. A class of one row stays in training."""
    if groups is not None:
        held = _whole_groups(labels, groups, share, stratify, seed)
        if not held.any():
            raise DataError(
                "No group can be held out for the test without taking a whole class with it. "
                "Choose another --groups column, --drop it, or give --test. "
                "To split identical rows, give --no-group-copies."
            )
        return np.flatnonzero(~held), np.flatnonzero(held)

    _, targets, counts = np.unique(labels, return_inverse=True, return_counts=True)
    alone = counts[targets] == 1
    rows = np.flatnonzero(~alone) if stratify else np.arange(len(labels))
    if alone.all():
        raise DataError(
            "Every class has one row, so none can be held out for the test. "
            "Check the label column (--label), add rows, or give --test. "
            "If the labels are the texts of whole lines, add --lines."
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

    Groups of several rows get their share first, and rows that are alone make up the rest. No
    group is marked that holds the last rows of a class. If every other group overshoots, the
    smallest is marked.
    """
    _, targets, counts = np.unique(labels, return_inverse=True, return_counts=True)
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sorted_targets, ends = targets[np.argsort(members, kind="stable")], np.cumsum(sizes)
    order = np.random.default_rng(seed).permutation(len(sizes))
    wanted = share * np.bincount(targets[sizes[members] > 1], minlength=len(counts))
    taken = np.zeros_like(counts)
    marked, too_large = [], []
    for group in order[sizes[order] > 1]:
        own = sorted_targets[ends[group] - sizes[group] : ends[group]]
        adds = np.bincount(own, minlength=len(counts))
        if (taken + adds == counts).any():
            continue
        # Taking the group helps if the marked rows are still short halfway through it.
        short = wanted - taken - adds / 2
        if (short @ adds if stratify else short.sum()) > 0:
            marked.append(group)
            taken += adds
        else:
            too_large.append(group)

    alone = order[sizes[order] == 1]
    own = sorted_targets[ends[alone] - 1]
    ranks, short = rank_in_class(own) + 0.5, share * counts - taken
    helps = ranks < short[own] if stratify else np.arange(len(alone)) + 0.5 < short.sum()
    can_go = ranks < (counts - taken - 1)[own]
    marked.extend(alone[can_go & helps].tolist())
    too_large.extend(alone[can_go][:1])
    return np.isin(members, marked or sorted(too_large, key=lambda group: sizes[group])[:1])


def row_hashes(values: Array, dtype: np.dtype[Any]) -> Array:
    """64 bits a row: the sum of its 16-bit pieces, each times a random number."""
    pieces = np.uint8 if dtype.itemsize == 1 else np.uint16
    width = values[:1].size * max(dtype.itemsize // 2, 1)
    factors = np.random.default_rng(0).integers(2**64, size=width, dtype=np.uint64)
    blocks = np.array_split(values, 1 + values.size // _HASHED_VALUES)
    plain = (np.add(block, 0, dtype=dtype, order="C") for block in blocks)  # -0.0 becomes 0.0
    return np.concatenate([block.view(pieces) @ factors for block in plain])
