"""From a classifier's scores to probabilities.

Temperature scaling takes the softmax of the scores times a constant. That fits few classifiers at
both ends of their range, so here the constant is a rising curve, of a few straight pieces. Every
class has the same curve, which keeps the classes in the order of their scores. A win says less for
some classes than for others, as for a 6 among features that cannot tell it from a 9. So the
winner's lead is then scaled by a factor of its class.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pixrex.arrays import Floats, Integers

_MOST_PIECES = 4
_ROWS_A_PIECE = 200
_LEAST_SLOPE = 1e-3  # so that no two scores come out equally probable
_TRUST_SPREAD = 0.3  # of the prior around a factor of 1


@dataclass(frozen=True)
class Calibration:
    """Probabilities are the softmax of a piecewise linear function of the scores."""

    slopes: tuple[float, ...] = (1.0,)
    knots: tuple[float, ...] = ()  # the scores at which one piece ends and the next begins
    offsets: tuple[float, ...] = ()  # [class], for scores that take no heed of how common it is
    trust: tuple[float, ...] = ()  # [class]: the factor of its lead, when it wins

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
        slopes = found.x[: len(knots) + 1]
        trust = _fit_trust(_by_piece(scores, knots) @ slopes, parts @ found.x, belief)
        return cls(*(tuple(map(float, each)) for each in (slopes, knots, offsets, trust)))

    def probabilities(self, scores: Floats) -> Floats:
        """[row, class]"""
        logits = (_by_piece(scores, np.array(self.knots)) * self.slopes).sum(axis=2)
        if self.trust:
            logits += (np.array(self.trust) - 1) * _leads(logits)
        return np.exp(_log_softmax(logits + (self.offsets or 0)))


def _fit_trust(curved: Floats, logits: Floats, belief: Floats) -> Floats:
    """[class]: its factor, given the curved scores, and the logits that they are part of."""
    from scipy.optimize import minimize

    leads = _leads(curved)

    def loss(trust: Floats) -> tuple[float, Floats]:
        logs, doubt = _log_softmax(logits + (trust - 1) * leads), (trust - 1) / _TRUST_SPREAD
        slope = ((np.exp(logs) - belief) * leads).sum(axis=0)
        cost = doubt @ doubt / 2 - np.vdot(belief, logs)
        return float(cost), doubt / _TRUST_SPREAD + slope

    start, bounds = np.ones(leads.shape[1]), [(_LEAST_SLOPE, None)] * leads.shape[1]
    return np.asarray(minimize(loss, start, jac=True, bounds=bounds).x)


def _leads(logits: Floats) -> Floats:
    """[row, class]: how far the winner is ahead of the runner-up, and 0 for the others."""
    return np.asarray(np.maximum(logits - np.partition(logits, -2)[:, -2, None], 0))


def _by_piece(scores: Floats, knots: Floats) -> Floats:
    """[row, class, piece]: each score, held within the ends of each piece."""
    return np.clip(scores[:, :, None], np.append(-np.inf, knots), np.append(knots, np.inf))


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
