"""Multinomial logistic regression on rules' answers, which gives the points before rounding.

Arrays are [rule, row] and [class, row], and weights are [class, rule]. Rule 0 always says yes: its
weights are what each class starts with.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from pixrex.arrays import Floats, Integers

FULL_FIT, QUICK_FIT = 30, 5  # most steps: from afar, and after a small change
_LONGEST_STEP = 4.0  # in log odds: Newton's step overshoots where rows are nearly all right
_TOLERANCE = 2e-4  # a step that lowers the loss by a smaller share is the last
_EASY_SHARE = 0.05  # of a sample goes to rows whatever their difficulty
_TINY = np.float32(1e-30)


class Fit(NamedTuple):
    """Weights, and their loss with its penalty."""

    weights: Floats
    loss: float


def softmax(scores: Floats) -> Floats:
    probabilities: Floats = scores - scores.max(axis=0)
    np.exp(np.maximum(probabilities, -40, out=probabilities), out=probabilities)  # no denormals
    probabilities /= probabilities.sum(axis=0)
    return probabilities


def draw_hard_rows(
    difficulty: Floats, size: int, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """At most `size` rows, drawn in proportion to their difficulty, and how many each stands for.

    Most rows are soon right beyond doubt, so a few thousand hard ones speak for all.
    """
    if size >= len(difficulty):
        return np.arange(len(difficulty)), np.ones(len(difficulty), np.float32)
    chances = difficulty + (_EASY_SHARE * difficulty.mean() + _TINY)
    for _ in range(4):  # what the sure rows cannot take goes to the others
        chances = np.minimum(chances * (size / chances.sum()), 1)
    ticks = (np.cumsum(chances, dtype=np.float64) + rng.random()).astype(np.int64)
    rows = np.flatnonzero(np.diff(ticks, prepend=0))[:size]
    return rows, 1 / chances[rows]


@dataclass(frozen=True)
class Regression:
    """Rows to fit, each of which may stand for several."""

    answers: Floats
    targets: Integers
    counts: Floats  # [row]: how many it stands for
    penalty: float  # on half the sum of the squared weights
    offsets: Floats | float = 0.0  # scores from rules whose weights are settled

    def only(self, rows: Integers, counts: Floats) -> Self:
        """A sample of the rows."""
        answers, counts = self.answers.take(rows, axis=1), self.counts[rows] * counts
        return replace(self, answers=answers, targets=self.targets[rows], counts=counts)

    def of(self, answers: Floats) -> Self:
        """The same rows with other rules."""
        return replace(self, answers=answers)

    def probabilities(self, weights: Floats) -> Floats:
        return softmax(weights @ self.answers + self.offsets)

    def of_truth(self, by_class: Floats) -> Floats:
        """[row]: the entry of each row's own class."""
        return by_class.take(self.targets * len(self.targets) + np.arange(len(self.targets)))

    def log_loss(self, probabilities: Floats) -> float:
        return -float(np.log(self.of_truth(probabilities)) @ self.counts)

    def loss(self, weights: Floats) -> float:
        """With the penalty."""
        return self._loss(weights, self.probabilities(weights))

    def residuals(self, probabilities: Floats) -> Floats:
        """[class, row]: the loss's slope along each score."""
        residuals = probabilities * self.counts
        residuals[self.targets, np.arange(len(self.targets))] -= self.counts
        return residuals

    def curvatures(self, probabilities: Floats) -> Floats:
        """[class, row]: its second derivative there."""
        return probabilities * (1 - probabilities) * self.counts

    def inverse_hessians(self, probabilities: Floats) -> Floats:
        """[class, rule, rule], each from the rows on which its class is most in doubt."""
        rules = len(self.answers)
        hessians = np.empty((len(probabilities), rules, rules))
        by_row = np.ascontiguousarray(self.answers.T)
        for hessian, curvatures in zip(hessians, self.curvatures(probabilities), strict=True):
            rows = np.flatnonzero(curvatures > curvatures.mean())
            scaled = by_row[rows] * np.sqrt(curvatures[rows, None])
            hessian[:] = scaled.T @ scaled
        ridge = self.penalty + 1e-5 * hessians[:, :1, :1]  # enough to outweigh rounding
        return np.linalg.inv(hessians + ridge * np.eye(rules)).astype(np.float32)

    def fit(self, weights: Floats, steps: int) -> Fit:
        """Improve on some weights by conjugate gradients, preconditioned class by class."""
        scores = weights @ self.answers + self.offsets
        probabilities = softmax(scores)
        loss = self._loss(weights, probabilities)
        preconditioner = self.inverse_hessians(probabilities)
        direction = last_gradient = np.zeros_like(weights)
        last_slope = np.inf
        for _ in range(steps):
            gradient = self.residuals(probabilities) @ self.answers.T + self.penalty * weights
            newton = (preconditioner @ gradient[:, :, None])[:, :, 0]
            momentum = max(0, float(np.vdot(newton, gradient - last_gradient)) / last_slope)
            direction = momentum * direction - newton
            last_gradient, last_slope = gradient, float(np.vdot(newton, gradient)) + 1e-30
            change = direction @ self.answers
            step = self._newton_step(gradient, direction, change, probabilities)
            for length in (step, step / 3, step / 10, step / 50):
                new_weights, new_scores = weights + length * direction, scores + length * change
                probabilities = softmax(new_scores)
                if (new_loss := self._loss(new_weights, probabilities)) < loss:
                    break
            else:
                break
            weights, scores, loss, gain = new_weights, new_scores, new_loss, loss - new_loss
            if gain < _TOLERANCE * loss:
                break
        return Fit(weights, loss)

    def _loss(self, weights: Floats, probabilities: Floats) -> float:
        return self.log_loss(probabilities) + self.penalty / 2 * float(np.vdot(weights, weights))

    def _newton_step(
        self, gradient: Floats, direction: Floats, change: Floats, probabilities: Floats
    ) -> float:
        """How far along a direction the loss would be least, were it a parabola."""
        expected = probabilities * change
        variances = (expected * change).sum(axis=0) - expected.sum(axis=0) ** 2
        bend = variances @ self.counts + self.penalty * np.vdot(direction, direction)
        longest = _LONGEST_STEP / (np.abs(direction).max() + _TINY)
        return float(np.clip(-np.vdot(gradient, direction) / (bend + _TINY), -longest, longest))
