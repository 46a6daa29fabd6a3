"""Choosing the k of k-NN, by the Brier score of rows that did not vote for themselves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.neighbours.nearest import nearest
from pixrex.selection.scoring.rows import MOST_SCORED, LabelledRows
from pixrex.settings.select import SelectSettings

TUNING_ROWS = 2000  # that are scored
_LADDER = (1, 3, 5, 7, 10, 15, 22, 33, 50, 75, 110)
_MOST_OF_MANY = 33  # neighbours, where rows are many: each one slows every prediction
_FIRST_RUNGS = 6  # Far neighbours are slow to find, so they wait until the near ones fall short.


class HeldOut(NamedTuple):
    """Some rows, and column weights that were found without them."""

    rows: Integers
    weights: Floats


class Tuning(NamedTuple):
    """The best k, and how well it does."""

    neighbours: int
    by_row: Floats  # 1 less half its Brier score, times what the row counts for
    accuracy: float

    @property
    def score(self) -> float:
        """From 0 to 1."""
        return float(self.by_row.mean())


def tune(rows: LabelledRows, parts: Sequence[HeldOut], settings: SelectSettings) -> Tuning:
    """Score each part's rows under its own weights, with every k or the one that was given."""
    most = min(len(rows) - 1, _LADDER[-1] if len(rows) <= MOST_SCORED else _MOST_OF_MANY)
    ladder = [settings.neighbours] if settings.neighbours else [k for k in _LADDER if k <= most]
    tuning = _best_of(ladder[:_FIRST_RUNGS], rows, parts, settings.jobs)
    if ladder[_FIRST_RUNGS:] and tuning.neighbours == ladder[_FIRST_RUNGS - 1]:
        return _best_of(ladder, rows, parts, settings.jobs)
    return tuning


def _best_of(
    ladder: list[int], rows: LabelledRows, parts: Sequence[HeldOut], jobs: int | None
) -> Tuning:
    votes = [rows.vote(neighbours) for neighbours in ladder]
    found = []
    for asked, weights in parts:
        points = rows.points(weights)
        found.append(nearest(points.take(asked), points, votes[-1].depth, jobs))
    keys = np.concatenate(found)
    rows = replace(rows, scored=np.concatenate([part.rows for part in parts]))
    truth = rows.targets[rows.scored]
    trials = []
    for vote in votes:
        errors = vote.shares(keys)
        errors[np.arange(len(truth)), truth] -= 1
        scores = rows.stakes * (1 - np.square(errors).sum(axis=1) / 2)
        trials.append(Tuning(vote.neighbours, scores, rows.average(vote.winners(keys) == truth)))
    return max(trials, key=lambda trial: trial.score)


def choose_neighbours(rows: LabelledRows, weights: Floats, settings: SelectSettings) -> int:
    """The k for some weights, by leave-one-out, unless the settings give it or need none."""
    if settings.neighbours or settings.classifier != "knn":
        return settings.neighbours or 1
    return tune(rows, [HeldOut(rows.scoring(TUNING_ROWS).scored, weights)], settings).neighbours
