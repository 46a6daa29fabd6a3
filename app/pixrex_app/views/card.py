"""A scorecard, so far or in the end, and its rules on images."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.models.card.table import CardTable
from pixrex.rules.rule import Rule
from pixrex.rules.sentences import sentence
from pixrex_app.views.matches import IN_BOX, ODD_MATCH

if TYPE_CHECKING:
    from pixrex.models.card.printed import Portrait, Trait


@dataclass(frozen=True)
class CardView:
    """The table, and what goes with it."""

    table: CardTable
    shape: tuple[int, int]
    by_size: dict[int, float]  # the validation accuracy with so many rules

    def points_of(self, rule: object) -> Integers | None:
        """[class]: what a yes gives, if the rule is on the card."""
        places = [place for place, own in enumerate(self.table.rules) if own == rule]
        return self.table.points[places[0]] if places else None

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence(rule, self.shape) for rule in self.table.rules]


class DrawnTrait(NamedTuple):
    """One rule of a portrait, on the class's typical image."""

    side: str  # "for" or "against"
    trait: "Trait"
    codes: Integers


def rule_codes(rule: Rule, prepared: Array) -> tuple[Integers, Integers]:
    """[image, row, column]: each pixel's code, and the number of the match that it is in, or 0."""
    from pixrex.rules.marks import box_pixels, match_numbers  # numba is slow to import

    numbers, (rows, columns) = match_numbers(rule, prepared), box_pixels(rule.box)
    kinds = np.zeros(prepared.shape, np.uint8)
    kinds[:, rows, columns] = IN_BOX
    kinds[numbers > 0] = ODD_MATCH
    return kinds + (prepared > rule.threshold), numbers


def drawn_traits(portrait: "Portrait") -> list[DrawnTrait]:
    return [
        DrawnTrait(side, trait, rule_codes(trait.rule, portrait.image[None])[0][0])
        for side, traits in (("for", portrait.has), ("against", portrait.lacks))
        for trait in traits
    ]
