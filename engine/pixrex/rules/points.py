"""From a regression's weights to whole points."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.rules.regression import Regression

MOST_POINTS = 7
_STAGES = 5
_REACHES = (1.0, 0.7)  # of the usual size of a point


class Points(NamedTuple):
    """Whole points, and the log odds that one of them stands for."""

    table: Integers  # [class, rule], with the starting points first
    log_odds: float

    @property
    def weights(self) -> Floats:
        return (self.table * self.log_odds).astype(np.float32)


def whole_points(regression: Regression, weights: Floats) -> Points:
    """The points from -7 to 7 that lose least, of those found from fitted weights."""
    found = [
        _nudge(regression, _round(regression, weights, reach * _point_size(weights)))
        for reach in _REACHES
    ]
    return min(found, key=lambda each: regression.log_loss(regression.probabilities(each.weights)))


def rough_points(weights: Floats) -> Points:
    """The nearest points, with nothing refitted."""
    log_odds = _point_size(weights)
    return Points(_mostly_zero(_nearest(weights / log_odds)), log_odds)


def _point_size(weights: Floats) -> float:
    """The log odds for a point with which nine rules in ten fit in the range."""
    return max(float(np.quantile(np.ptp(weights, axis=0), 0.9)), 1e-3) / (2 * MOST_POINTS)


def _round(regression: Regression, weights: Floats, log_odds: float) -> Points:
    """Round some rules at a time, the strongest first, and let the others make up for it."""
    weights, table = weights.copy(), np.zeros(weights.shape, np.int64)
    free = np.argsort(-np.ptp(weights, axis=0), kind="stable")
    for stages_left in range(_STAGES, 0, -1):
        due, free = np.split(free, [len(free) // stages_left])
        table[:, due] = _nearest(weights[:, due] / log_odds)
        if len(free):
            settled = Points(table, log_odds).weights @ regression.answers
            rest = replace(regression, answers=regression.answers[free], offsets=settled)
            weights[:, free] = rest.fit(weights[:, free], 4).weights
    return Points(table, log_odds)


def _nearest(exact: Floats) -> Integers:
    """Adding the same to every class changes nothing, so take the shift that rounds best."""
    shifts = np.linspace(-MOST_POINTS, MOST_POINTS, 16 * MOST_POINTS + 1)[:, None, None]
    tables = np.clip(np.round(exact + shifts), -MOST_POINTS, MOST_POINTS)
    best = (tables - exact).var(axis=1).argmin(axis=0)
    return tables[best, :, np.arange(len(best))].T.astype(np.int64)


def _nudge(regression: Regression, points: Points) -> Points:
    """Add or take one point wherever that lowers the loss most, while anywhere does."""
    table, log_odds = points
    moves = np.array([1, -1])
    growth = np.expm1(moves * log_odds).astype(np.float32)[:, None, None]
    truth = regression.targets == np.arange(len(table))[:, None]
    earned = moves[:, None, None] * log_odds * ((truth * regression.counts) @ regression.answers.T)
    for _ in range(2 * table.shape[1]):
        probabilities = regression.probabilities(points.weights)
        # [move, class, rule]: the exact change in the loss and in its penalty
        changes = (np.log1p(growth * probabilities) * regression.counts) @ regression.answers.T
        moved = table + moves[:, None, None]
        changes = changes - earned + regression.penalty / 2 * log_odds**2 * (moved**2 - table**2)
        changes[np.abs(moved) > MOST_POINTS] = np.inf
        move, label, rule = np.unravel_index(changes.argmin(), changes.shape)
        if changes[move, label, rule] > -1e-4 * regression.log_loss(probabilities):
            break
        table[label, rule] += moves[move]
    return Points(_mostly_zero(table), log_odds)


def _mostly_zero(table: Integers) -> Integers:
    """Shift each rule's points so that its middle class gets none, as far as the range allows."""
    middle = np.sort(table, axis=0)[(len(table) - 1) // 2]
    least, most = table.max(axis=0) - MOST_POINTS, table.min(axis=0) + MOST_POINTS
    shifted: Integers = table - np.clip(middle, least, most)
    return shifted
