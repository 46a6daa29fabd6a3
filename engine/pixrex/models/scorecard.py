"""A scorecard as a model: rules are its features, and whole points its classifier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.models.parts import Decision, FeatureSource
from pixrex.rules.answers import answer
from pixrex.rules.marks import box_pixels
from pixrex.rules.preparation import Preparation
from pixrex.rules.rule import STEPS, Rule
from pixrex.rules.runs import read_runs

_IMAGES_A_CLASS = 500  # that its typical image and its answers are found from


@dataclass(frozen=True)
class RuleFeatures:
    """The answers of rules, 1 for yes and 0 for no."""

    kind: ClassVar[str] = "rules"

    preparation: Preparation
    rules: tuple[Rule, ...]
    # These two portray the classes, and have no part in a prediction.
    typical_images: Array  # [class, row, column]: a prepared training image of each
    yes_shares: Floats  # [rule, class]: of the training images

    def __post_init__(self) -> None:
        """A stored card may have been damaged, and an export would make code of its rules."""
        if len(self.rules) != len(self.yes_shares):
            raise ValueError("The number of rules has changed.")
        for rule in self.rules:
            if rule.scan not in STEPS:
                raise ValueError(f"{rule} has no scan.")
            read_runs(rule.regex)
            if not rule.box.lies_in(self.preparation.shape):
                raise ValueError(f"The box of {rule} does not lie in the image.")

    @classmethod
    def fit(
        cls, preparation: Preparation, rules: Sequence[Rule], prepared: Array, targets: Integers
    ) -> Self:
        """Note how each class of some prepared images answers. No class may be missing."""
        classes = range(int(targets.max()) + 1)
        typical_images, yes_shares = [], []
        for rows in (np.flatnonzero(targets == target) for target in classes):
            images = prepared[rows[:: 1 + len(rows) // _IMAGES_A_CLASS]]
            answers = answer(rules, images)
            typical_images.append(_typical(images, answers))
            yes_shares.append(answers.mean(axis=1))
        return cls(preparation, tuple(rules), np.stack(typical_images), np.column_stack(yes_shares))

    def names(self, columns: Sequence[str]) -> list[str]:
        return list(map(str, self.rules))

    def transform(self, rows: Array, jobs: int | None) -> Floats:
        return answer(self.rules, self.preparation(rows, jobs), jobs).T

    def sources(self, columns: Sequence[str]) -> list[FeatureSource]:
        return list(map(FeatureSource, self.names(columns)))

    def by_pixel(self, row: Array, weights: Floats, losses: Callable[[Floats], Floats]) -> Floats:
        """Each rule's weight is spread over its box, in the prepared image."""
        pixels = np.zeros(self.preparation.shape)
        for rule, weight in zip(self.rules, weights, strict=True):
            pixels[box_pixels(rule.box)] += weight / (rule.box.height * rule.box.width)
        return pixels.ravel()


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


def _typical(images: Array, answers: Floats) -> Array:
    """Of the tenth of the images whose answers are most usual, the one nearest the mean image."""
    oddness = np.abs(answers - answers.mean(axis=1, keepdims=True)).sum(axis=0)
    usual = images[oddness <= np.quantile(oddness, 0.1)]
    typical: Array = usual[np.square(usual - images.mean(axis=0)).sum(axis=(1, 2)).argmin()]
    return typical
