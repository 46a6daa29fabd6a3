"""A round of the search: rules compete for one place on the card."""

from collections.abc import Sequence

import numpy as np

from pixrex.parallel import thread_map
from pixrex.rules.draft import Draft
from pixrex.rules.fitness import NewtonGain
from pixrex.rules.regression import QUICK_FIT, draw_hard_rows
from pixrex.rules.rule import Rule

FITTED_PER_SCORED = 3  # rows that weights are fitted on, for each that fitness is measured on
_LEAST_GAIN = 0.25  # in log loss over the original images, for which a rule is worth its place


class Round:
    """The place is a new one, or else that of an incumbent, which stays unless it is bettered."""

    def __init__(
        self, draft: Draft, incumbent: Rule | None, sample: int, rng: np.random.Generator
    ) -> None:
        self.incumbent, self._jobs = incumbent, draft.examples.jobs
        others = draft.minus(incumbent) if incumbent else draft
        difficulty = others.difficulty()
        if incumbent:
            difficulty += draft.difficulty()
        self._rows, self._counts = draw_hard_rows(difficulty, FITTED_PER_SCORED * sample, rng)
        regression = others.regression(self._rows, self._counts)
        if incumbent:
            (self._others, _), (self._standing, self.loss) = self._fitted([others, draft])
        else:
            self._others = self._standing = draft
            self.loss = regression.loss(draft.weights) - _LEAST_GAIN * (1 + draft.examples.copies)
        weights = self._others.weights
        difficulty = (1 - regression.of_truth(regression.probabilities(weights))) * self._counts
        scored, counts = draw_hard_rows(difficulty, sample, rng)
        images = draft.examples.binary_of(self._rows[scored])
        self.targets = draft.examples.targets[self._rows[scored]]  # of those images
        self.gain = NewtonGain.beside(regression.only(scored, counts), weights, images)

    def decide(self, finalists: Sequence[Rule]) -> Draft:
        """Refit with each finalist in the place, and keep whichever loses least."""
        for draft, loss in self._fitted(list(map(self._others.plus, finalists))):
            if loss < self.loss:
                self._standing, self.loss = draft, loss
        return self._standing

    def _fitted(self, drafts: Sequence[Draft]) -> list[tuple[Draft, float]]:
        def fit(draft: Draft) -> tuple[Draft, float]:
            weights, loss = draft.regression(self._rows, self._counts).fit(draft.weights, QUICK_FIT)
            return draft.weighted(weights), loss

        return thread_map(fit, drafts, self._jobs)
