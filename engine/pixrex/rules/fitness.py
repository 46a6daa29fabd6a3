"""A rule's fitness: the share of the card's loss that adding it would take away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pixrex.arrays import Floats
from pixrex.parallel import blocks, thread_map
from pixrex.rules.answers import BinaryImages
from pixrex.rules.regression import Regression
from pixrex.rules.rule import Rule

_ANSWERS_AT_ONCE = 440_000  # in a large search, half a generation


@dataclass(frozen=True)
class NewtonGain:
    """What one Newton step on a new rule's weights would gain, summed over the classes.

    For a class that is slope² / 2 curvature. Both count only the part of the rule's answers that
    the card's rules do not give already. One projection serves all classes, which keeps a whole
    generation's scores to one small matrix product.
    """

    images: BinaryImages
    terms: Floats  # [row, term]: each class's slope, each one's curvature, and the card's basis
    totals: Floats  # [class]: curvature over all rows
    penalty: float
    loss: float

    @classmethod
    def beside(cls, regression: Regression, weights: Floats, images: BinaryImages) -> Self:
        """The gain beside the rules of a regression, on whose rows the images are."""
        answers, probabilities = regression.answers, regression.probabilities(weights)
        slopes, curvatures = (
            regression.residuals(probabilities),
            regression.curvatures(probabilities),
        )
        weighted = answers * curvatures.sum(axis=0)
        gram = (weighted @ answers.T).astype(np.float64)
        gram += (regression.penalty + 1e-5 * gram[0, 0]) * np.eye(len(gram))
        whitening = np.linalg.inv(np.linalg.cholesky(gram)).astype(np.float32)
        basis = whitening @ weighted
        slopes -= slopes @ answers.T @ whitening.T @ basis
        terms = np.concatenate([slopes, curvatures, basis]).T
        loss = regression.log_loss(probabilities) + regression.penalty
        return cls(images, terms, curvatures.sum(axis=1), regression.penalty, loss)

    def __call__(self, rules: Sequence[Rule], jobs: int | None = 1) -> Floats:
        classes, at_once = len(self.totals), 1 + _ANSWERS_AT_ONCE // len(self.terms)
        sums = thread_map(
            lambda some: self.images.answer(rules[some]) @ self.terms,
            blocks(len(rules), at_once),
            jobs,
        )
        slopes, curvatures, known = np.split(np.concatenate(sums), [classes, 2 * classes], axis=1)
        overall = curvatures.sum(axis=1)
        unknown = np.maximum(overall - np.square(known).sum(axis=1), 0)
        novelty = unknown / (overall * np.abs(1 - overall / self.totals.sum()) + self.penalty)
        spreads = curvatures * np.abs(1 - curvatures / self.totals)
        left = spreads * novelty[:, None] + 1e-3 * curvatures + self.penalty
        gains: Floats = (np.square(slopes) / left).sum(axis=1) / (2 * self.loss)
        return gains


class Vacancy(NamedTuple):
    """The place on the card that rules compete for."""

    gain: NewtonGain
    length_penalty: float
    jobs: int | None


def rule_fitness(rules: Sequence[Rule], vacancy: Vacancy) -> list[float]:
    """The gain, less a share for each character of the regex."""
    lengths = np.array([len(rule.regex) for rule in rules])
    gains = vacancy.gain(rules, vacancy.jobs)
    return list((gains * (1 - vacancy.length_penalty) ** lengths).tolist())
