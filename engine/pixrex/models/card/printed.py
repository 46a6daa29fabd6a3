"""A finished scorecard with its labels, and what a reader asks of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from pixrex.arrays import Array, Bools, Integers, Json
from pixrex.errors import RunError
from pixrex.models.parts import Classifier, Features
from pixrex.models.scorecard import RuleFeatures, Scorecard
from pixrex.rules.answers import answer
from pixrex.rules.rule import Rule
from pixrex.rules.sentences import sentence

RULES_A_SIDE = 3  # of a portrait


class Trait(NamedTuple):
    """A rule, as it bears on one class."""

    number: int  # on the card, from 1
    rule: Rule
    sentence: str
    points: int  # that a yes gives the class
    usual_points: int  # that it gives the middle one of the other classes
    yes_share: float  # of the class's training images

    @property
    def caption(self) -> str:
        """Such as "rule 5 (+3), yes in 97%: a stroke at least 7 wide along the bottom"."""
        return f"rule {self.number} ({self.gain}), yes in {self.yes_share:.0%}: {self.sentence}"

    @property
    def gain(self) -> str:
        """Such as "+3", or "+0, others +4" where the class's own points would mislead."""
        is_plain = self.points * (self.points - self.usual_points) > 0
        return f"{self.points:+}" + ("" if is_plain else f", others {self.usual_points:+}")


class Portrait(NamedTuple):
    """A class: a typical image, and the rules that do most to tell it from the others."""

    label: Any
    image: Array  # prepared
    has: list[Trait]  # the image answers yes, which counts for the class
    lacks: list[Trait]  # the image answers no; a yes would count against the class

    def as_json(self) -> Json:
        def side(traits: list[Trait]) -> list[Json]:
            return [
                {"rule": t.number, "points": t.points, "yes_share": t.yes_share} for t in traits
            ]

        sides = {"for": side(self.has), "against": side(self.lacks)}
        return {"label": self.label, **sides, "image": self.image.tolist()}


class Tally(NamedTuple):
    """The sum for one image."""

    image: Array  # prepared
    answers: Bools  # [rule]
    totals: Integers  # [class]

    @property
    def ranking(self) -> list[int]:
        """The classes from the winner down."""
        return list(map(int, np.argsort(-self.totals, kind="stable")))


@dataclass(frozen=True)
class PrintedCard:
    """The parts of a model that is a scorecard."""

    features: RuleFeatures
    scorecard: Scorecard
    labels: list[Any]

    @classmethod
    def of(cls, features: Features, classifier: Classifier, classes: Array) -> Self:
        if not (isinstance(features, RuleFeatures) and isinstance(classifier, Scorecard)):
            raise RunError(
                "This model is not a scorecard of rules, and only those can be described or "
                "exported. To get one, use pixrex evolve DATA --rules 20, or RuleClassifier."
            )
        return cls(features, classifier, classes.tolist())

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.features.rules

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence(rule, self.features.preparation.shape) for rule in self.rules]

    def prepare(self, rows: Array) -> Array:
        """[image, row, column]: images of the model's size, as the bytes that the rules read."""
        return self.features.preparation(rows)

    def tally(self, row: Array) -> Tally:
        """The sum for one row of the data."""
        images = self.prepare(row[None])
        answers = answer(self.rules, images).T
        (totals,) = self.scorecard.decide(answers).scores
        return Tally(images[0], answers[0] > 0, totals.astype(np.int64))

    def portraits(self) -> list[Portrait]:
        """One for each class."""
        answers = answer(self.rules, self.features.typical_images).T > 0
        return [self._portrait(target, each) for target, each in enumerate(answers)]

    def _portrait(self, target: int, answers: Bools) -> Portrait:
        """A rule's strength is the lead that it gives the class in its images over in others'."""
        points, shares = self.scorecard.points, self.features.yes_shares
        others = np.arange(len(self.labels)) != target
        usual = np.quantile(points[:, others], 0.5, axis=1, method="lower")
        lead = points[:, target] - usual
        strength = lead * (shares[:, target] - shares[:, others].mean(axis=1))

        def strongest(among: Bools) -> list[Trait]:
            order = np.argsort(-strength, kind="stable")
            return [
                Trait(
                    index + 1,
                    self.rules[index],
                    self.sentences[index],
                    int(points[index, target]),
                    int(usual[index]),
                    float(shares[index, target]),
                )
                for index in order[(among & (strength > 0))[order]][:RULES_A_SIDE].tolist()
            ]

        has, lacks = strongest(answers & (lead > 0)), strongest(~answers & (lead < 0))
        return Portrait(self.labels[target], self.features.typical_images[target], has, lacks)
