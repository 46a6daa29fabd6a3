"""From a classifier's scores to probabilities.

Temperature scaling takes the softmax of the scores times a constant. That fits few classifiers at
both ends of their range, so here the constant is a rising curve, of a few straight pieces. Every
class has the same curve, which keeps the classes in the order of their scores.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pixrex.arrays import Floats, Integers

_MOST_PIECES = 4
_ROWS_A_PIECE = 200
_LEAST_SLOPE = 1e-3  # so that no two scores come out equally probable


@dataclass(frozen=True)
class Calibration:
    """Probabilities are the softmax of a piecewise linear function of the scores."""

    slopes: tuple[float, ...] = (1.0,)
    knots: tuple[float, ...] = ()  # the scores at which one piece ends and the next begins
    offsets: tuple[float, ...] = ()  # [class], for scores that take no heed of how common it is

    @classmethod
    def fit(cls, scores: Floats, targets: Integers, priors: Floats | None = None) -> Self:
        """The curve under which held-out rows, with these scores, are likeliest.

        As in Platt's method, a label is believed only as far as the number of rows warrants. So a
        few rows that are all classified right do not make for certainty. Given `priors`, the
        classes' true shares, the curve gets offsets, and the rows may have any other shares.
        """
        from scipy.optimize import minimize

        count, classes = scores.shape
        pieces = min(_MOST_PIECES, 1 + count // _ROWS_A_PIECE)
        leading = np.sort(scores, axis=1)[:, -2:]
        knots = np.unique(np.quantile(leading, np.arange(1, pieces) / pieces))
        parts = _by_piece(scores, knots)
        shares = np.log((np.bincount(targets, minlength=classes) + 1) / (count + classes))
        if priors is not None:
            parts = np.dstack([parts, np.broadcast_to(shares, scores.shape)])
        belief = np.full(scores.shape, 1 / (count + 2) / (classes - 1))
        belief[np.arange(count), targets] = (count + 1) / (count + 2)

        def loss(slopes: Floats) -> tuple[float, Floats]:
            logs = _log_softmax(parts @ slopes)
            return -np.vdot(belief, logs), np.tensordot(np.exp(logs) - belief, parts)

        start = np.ones(parts.shape[2])
        found = minimize(loss, start, jac=True, bounds=[(_LEAST_SLOPE, None)] * len(start))
        offsets = [] if priors is None else (np.log(priors) + (found.x[-1] - 1) * shares).tolist()
        return cls(tuple(found.x[: len(knots) + 1].tolist()), tuple(knots.tolist()), tuple(offsets))

    def probabilities(self, scores: Floats) -> Floats:
        """[row, class]"""
        logits = (_by_piece(scores, np.array(self.knots)) * self.slopes).sum(axis=2)
        return np.exp(_log_softmax(logits + (self.offsets or 0)))


def _by_piece(scores: Floats, knots: Floats) -> Floats:
    """[row, class, piece]: each score, held within the ends of each piece."""
    return np.clip(scores[:, :, None], np.append(-np.inf, knots), np.append(knots, np.inf))


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
