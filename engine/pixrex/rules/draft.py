"""A card in the making: rules, their answers on the examples, and weights not yet rounded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.parallel import blocks, thread_map
from pixrex.rules.examples import Examples
from pixrex.rules.regression import FULL_FIT, Regression, draw_hard_rows
from pixrex.rules.rule import Rule

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Draft:
    """Answers and weights have one entry more than the rules: the first, which is always yes."""

    examples: Examples
    rules: tuple[Rule, ...]
    answers: tuple[Array, ...]  # [1 + rule][row]
    weights: Floats  # [class, 1 + rule]

    @classmethod
    def of(
        cls, examples: Examples, rules: Sequence[Rule] = (), weights: Floats | None = None
    ) -> Self:
        answers = np.ones(len(examples.targets), np.uint8), *map(examples.answers, rules)
        weights = np.zeros((examples.classes, len(answers))) if weights is None else weights
        return cls(examples, tuple(rules), answers, weights.astype(np.float32))

    def weighted(self, weights: Floats) -> Self:
        return replace(self, weights=weights)

    def plus(self, rule: Rule) -> Self:
        """With one more rule, which as yet counts for nothing."""
        answers = (*self.answers, self.examples.answers(rule))
        weights = np.pad(self.weights, [(0, 0), (0, 1)])
        return replace(self, rules=(*self.rules, rule), answers=answers, weights=weights)

    def minus(self, rule: Rule) -> Self:
        """Without a rule. What it gave on average goes to the starting weights."""
        place = self.rules.index(rule) + 1
        weights = np.delete(self.weights, place, axis=1)
        yes_rate = np.count_nonzero(self.answers[place]) / len(self.answers[place])
        weights[:, 0] += yes_rate * self.weights[:, place]
        rules = self.rules[: place - 1] + self.rules[place:]
        answers = self.answers[:place] + self.answers[place + 1 :]
        return replace(self, rules=rules, answers=answers, weights=weights)

    def regression(self, rows: Integers | slice, counts: Floats) -> Regression:
        answers = np.array([each[rows] for each in self.answers]).astype(np.float32)
        return Regression(answers, self.examples.targets[rows], counts, self.examples.penalty)

    def difficulty(self) -> Floats:
        """[row]: the probability that goes to the wrong classes."""

        def of_some(some: slice) -> Floats:
            regression = self.regression(some, np.ones(some.stop - some.start, np.float32))
            return 1 - regression.of_truth(regression.probabilities(self.weights))

        parts = blocks(len(self.examples.targets), _ROWS_AT_ONCE)
        return np.concatenate(thread_map(of_some, parts, self.examples.jobs))

    def hard_rows(self, size: int, seed: int) -> Regression:
        rng = np.random.default_rng([seed, 2, len(self.rules)])
        return self.regression(*draw_hard_rows(self.difficulty(), size, rng))

    def refitted(self, rows: int, seed: int) -> Self:
        """With weights fitted on so many hard rows."""
        return self.weighted(self.hard_rows(rows, seed).fit(self.weights, FULL_FIT).weights)

    def by_weight(self) -> list[Rule]:
        """The rules, first the one that moves the scores least."""
        yes_rates = np.array([np.count_nonzero(each) / len(each) for each in self.answers])
        spreads = self.weights.var(axis=0) * yes_rates * (1 - yes_rates)
        return [self.rules[place] for place in np.argsort(spreads[1:], kind="stable")]

    def by_usefulness(self, regression: Regression) -> list[Rule]:
        """The rules, first the one whose loss the others could best make up for."""
        inverses = regression.inverse_hessians(regression.probabilities(self.weights))
        costs = (np.square(self.weights) / np.einsum("kii->ki", inverses)).sum(axis=0)
        return [self.rules[place] for place in np.argsort(costs[1:], kind="stable")]
