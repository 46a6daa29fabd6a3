"""The rows that a search fits on, and which of them are left out together when one is scored."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.splits import identical_rows, rank_in_class, stratified_sample
from pixrex.errors import DataError
from pixrex.neighbours.nearest import PlacedRows, Restriction, Space
from pixrex.neighbours.voting import Vote

MOST_SCORED = 10_000  # rows that are scored, each against all the others


@dataclass(frozen=True)
class LabelledRows:
    """Labelled rows, sorted by class."""

    values: Array
    targets: Integers  # from 0, with no gaps
    numbers: Integers  # each row's place before the sort, which settles ties
    folds: Integers  # a row is classified without the rows of its own fold
    scored: Integers  # the rows that scores are measured on
    scales: Floats  # what each column is multiplied by before it is weighted
    importance: Floats  # each row's sample weight
    balanced: bool  # whether votes are weighted, and each class counts alike in a score

    def __len__(self) -> int:
        return len(self.values)

    @property
    def classes(self) -> list[slice]:
        """The rows of each class."""
        edges = [0, *np.cumsum(np.bincount(self.targets)).tolist()]
        return [slice(start, stop) for start, stop in pairwise(edges)]

    @cached_property
    def places(self) -> Integers:
        """Where the row with each number now is."""
        return np.argsort(self.numbers)

    @cached_property
    def stakes(self) -> Floats:
        """What each scored row counts for in a score. Their mean is 1."""
        stakes, targets = self.importance[self.scored], self.targets[self.scored]
        if self.balanced:
            stakes = stakes / np.bincount(targets, stakes)[targets]
        return np.asarray(stakes / stakes.mean())

    def average(self, by_scored_row: Array) -> float:
        """A score, from that of each scored row."""
        return float(np.average(by_scored_row, weights=self.stakes))

    def vote(self, neighbours: int) -> Vote:
        """The rule of k-NN among these rows."""
        places = self.places
        return Vote.among(self.targets[places], neighbours, self.balanced, self.importance[places])

    def sample(self, among: Integers, size: int, seed: int) -> Integers:
        """At most `size` of some rows. Where classes count alike, the rare ones lose none."""
        draw = even_sample if self.balanced else stratified_sample
        return among[draw(self.targets[among], size, seed)]

    def scoring(self, size: int, seed: int = 0) -> "LabelledRows":
        """The same rows, with at most so many scored."""
        return replace(self, scored=self.sample(self.scored, size, seed))

    def take(self, places: Integers) -> "LabelledRows":
        """Some of the rows, in order and of every class, all scored."""
        return replace(
            self,
            values=self.values[places],
            targets=self.targets[places],
            numbers=np.argsort(np.argsort(self.numbers[places])),
            folds=self.folds[places],
            scored=np.arange(len(places)),
            importance=self.importance[places],
        )

    def points(self, weights: Floats) -> PlacedRows:
        """The rows under some weights, kept from those of their own fold."""
        space = Space(self.values, self.scales * np.sqrt(weights))
        return space.place(self.values, self.numbers).under(
            Restriction(self.folds.astype(np.int32), True)
        )


def even_sample(labels: Array, size: int, seed: int) -> Integers:
    """About `size` row numbers at most, in order, as even among the classes as can be."""
    if size >= len(labels):
        return np.arange(len(labels))
    order = np.random.default_rng(seed).permutation(len(labels))
    ranks = rank_in_class(np.unique(labels[order], return_inverse=True)[1])
    # Every class keeps two rows, so that one can find the other.
    return np.sort(order[np.argsort(ranks, kind="stable")[: max(size, np.sum(ranks < 2))]])


def class_targets(labels: Array) -> Integers:
    """Each row's class, from 0. One class alone is refused."""
    classes, targets = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise DataError(
            f"The training rows hold one class only, {classes[0]}. Selection needs at least two."
        )
    return targets


def gather_rows(
    values: Array, labels: Array, groups: Array | None, importance: Floats, balanced: bool
) -> LabelledRows:
    """Sort rows by class, unscaled. Each group is a fold; without groups, each distinct row."""
    targets = class_targets(labels)
    order = np.argsort(targets, kind="stable")
    values, targets, everyone = values[order], targets[order], np.arange(len(order))
    folds: Integers = (
        everyone if groups is None else np.unique(groups[order], return_inverse=True)[1]
    )
    if not folds.any():
        raise DataError("The training rows are all of one group. Give more, or no groups.")
    _check_classmates(targets, folds)
    # A row that could find its copy would be right under any weights.
    if groups is None and (copies := identical_rows(values)) is not None:
        folds = copies
    scales = np.ones(values.shape[1])
    return LabelledRows(
        values, targets, order, folds, everyone, scales, importance[order], balanced
    )


def _check_classmates(targets: Integers, folds: Integers) -> None:
    """Refuse rows on which all weights would score 0, so that the result would be arbitrary."""
    if len(np.unique(targets * len(folds) + folds)) == targets.max() + 1:
        raise DataError(
            "Every class has one training row, or lies within one group, so no row can be "
            "classified by the others. Add rows, or check the labels and the groups."
        )
