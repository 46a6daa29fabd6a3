"""A scorecard as a model: rules are its features, and whole points its classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.models.parts import Decision
from pixrex.rules.preparation import Preparation
from pixrex.rules.rule import Rule, answer


@dataclass(frozen=True)
class RuleFeatures:
    """The answers of rules, 1 for yes and 0 for no."""

    kind: ClassVar[str] = "rules"

    preparation: Preparation
    rules: tuple[Rule, ...]

    def names(self, columns: Sequence[str]) -> list[str]:
        return list(map(str, self.rules))

    def transform(self, rows: Array, jobs: int | None) -> Floats:
        return answer(self.rules, self.preparation(rows, jobs), jobs).T


@dataclass(frozen=True)
class Scorecard:
    """Each class has some points to start with, and each yes adds to them.

    The class with the most points wins, and of several such, the first.
    """

    kind: ClassVar[str] = "scorecard"

    start: Integers  # [class], from -7 to 7
    points: Integers  # [rule, class], likewise
    log_odds: float  # what a lead of one point is worth, for probabilities only

    def decide(self, features: Floats) -> Decision:
        totals = features @ self.points.astype(np.float32) + self.start
        return Decision(totals.argmax(axis=1), totals)
