"""The rows that a search fits on, and which of them are left out together when one is scored."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.splits import stratified_sample
from pixrex.errors import DataError
from pixrex.neighbours.nearest import Points, Rule, Space

MOST_SCORED = 10_000  # rows that are scored, each against all the others
_TRIAL_ROWS = 4000


@dataclass(frozen=True)
class LabelledRows:
    """Labelled rows, sorted by class."""

    values: Array
    targets: Integers  # from 0, with no gaps
    numbers: Integers  # each row's place before the sort, which settles ties
    folds: Integers  # a row is classified without the rows of its own fold
    scored: Integers  # the rows that scores are measured on
    scales: Floats  # what each column is multiplied by before it is weighted

    def __len__(self) -> int:
        return len(self.values)

    @property
    def classes(self) -> list[slice]:
        """The rows of each class."""
        edges = [0, *np.cumsum(np.bincount(self.targets)).tolist()]
        return [slice(start, stop) for start, stop in pairwise(edges)]

    @property
    def places(self) -> Integers:
        """Where the row with each number now is."""
        places = np.empty_like(self.numbers)
        places[self.numbers] = np.arange(len(self))
        return places

    def for_trial(self) -> "LabelledRows":
        """The same rows with few enough scored for a quick decision."""
        return replace(self, scored=self.scored[:: -(-len(self.scored) // _TRIAL_ROWS)])

    def points(self, weights: Floats) -> Points:
        """The rows under some weights, kept from those of their own fold."""
        space = Space(self.values, self.scales * np.sqrt(weights))
        return space.place(self.values, self.numbers).under(Rule(self.folds.astype(np.int32), True))


def class_targets(labels: Array) -> Integers:
    """Each row's class, from 0. One class alone is refused."""
    classes, targets = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise DataError(
            f"The training rows hold one class only, {classes[0]}. Selection needs at least two."
        )
    return targets


def gather_rows(values: Array, labels: Array, groups: Array | None, seed: int) -> LabelledRows:
    """Sort rows by class, unscaled. Each group is a fold; without groups, each distinct row."""
    targets = class_targets(labels)
    order = np.argsort(targets, kind="stable")
    values, targets = values[order], targets[order]
    if groups is None:
        folds = _copies(values, targets)
    else:
        folds = np.unique(groups[order], return_inverse=True)[1]
        if not folds.any():
            raise DataError("The training rows are all of one group. Give more, or no groups.")
    _check_classmates(targets, np.arange(len(targets)) if groups is None else folds)
    scored = stratified_sample(targets, MOST_SCORED, seed)
    return LabelledRows(values, targets, order, folds, scored, np.ones(values.shape[1]))


def count_observations(targets: Integers, folds: Integers) -> int:
    """How many rows there are, if those of one class in one fold count as one."""
    return len(np.unique(targets * len(folds) + folds))


def _check_classmates(targets: Integers, folds: Integers) -> None:
    """Refuse rows on which all weights would score 0, so that the result would be arbitrary."""
    if count_observations(targets, folds) == targets.max() + 1:
        raise DataError(
            "Every class has one training row, or lies within one group, so no row can be "
            "classified by the others. Add rows, or check the labels and the groups."
        )


def _copies(values: Array, targets: Integers) -> Integers:
    """Each row's first copy. A row that could find its copy would be right under any weights."""
    first: dict[tuple[int, bytes], int] = {}
    pairs = zip(targets.tolist(), map(np.ndarray.tobytes, values), strict=True)
    copies = np.array([first.setdefault(pair, row) for row, pair in enumerate(pairs)])
    if len(first) == len(values) or _repeats_by_chance(values, targets):
        return np.arange(len(values))
    return copies


def _repeats_by_chance(values: Array, targets: Integers) -> bool:
    """Whether the columns take so few values that separate observations are bound to agree."""
    largest = values[targets == np.bincount(targets).argmax()]
    expected_pairs = len(largest) ** 2 / 2
    for column in largest.T:
        shares = np.unique(column, return_counts=True)[1] / len(column)
        expected_pairs *= float(shares @ shares)
        if expected_pairs < 1:
            return False
    return True
