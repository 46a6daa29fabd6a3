"""From a draft to a finished card, and to smaller ones."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pixrex.arrays import Json
from pixrex.rules.answers import BinaryImages
from pixrex.rules.draft import Draft
from pixrex.rules.points import Points, whole_points
from pixrex.rules.regression import FULL_FIT, QUICK_FIT
from pixrex.rules.rule import Rule
from pixrex.rules.shrinking import shrink

SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300)  # of the smaller cards


class Card(NamedTuple):
    """Rules and their points."""

    rules: tuple[Rule, ...]
    points: Points

    def as_json(self) -> Json:
        return {"rules": self.rules, "points": self.points.table.T.tolist()}


def with_small_boxes(draft: Draft, kept: Sequence[Rule] = ()) -> Draft:
    """Shrink each rule as far as the original images answer the same, but for those to be kept."""
    originals = BinaryImages.of(draft.examples.originals, draft.examples.binary.thresholds)
    rules = [rule if rule in kept else shrink(rule, originals) for rule in draft.rules]
    firsts = [rules.index(rule) for rule in dict.fromkeys(rules)]
    weights = draft.weights[:, [0, *(first + 1 for first in firsts)]]
    return Draft.of(draft.examples, [rules[first] for first in firsts], weights)


def finish(draft: Draft, rows: int, seed: int) -> Card:
    """Fit whole points on so many hard rows. The strongest rule comes first, and none is idle."""
    regression = draft.hard_rows(rows, seed)
    draft = draft.weighted(regression.fit(draft.weights, FULL_FIT).weights)
    table, log_odds = whole_points(regression, draft.weights)
    places = [draft.rules.index(rule) + 1 for rule in draft.by_weight()[::-1]]
    places = [place for place in places if table[:, place].any()]
    rules = tuple(draft.rules[place - 1] for place in places)
    return Card(rules, Points(table[:, [0, *places]], log_odds))


def cut_down(draft: Draft, size: int, rows: int, seed: int) -> Iterator[Draft]:
    """Drop the least useful rules and refit. Yields each of the usual sizes down to this one."""
    sizes = [each for each in SIZES[::-1] if size < each < len(draft.rules)]
    for wanted in [*sizes, size] if size < len(draft.rules) else []:
        while (surplus := len(draft.rules) - wanted) > 0:
            regression = draft.hard_rows(rows, seed)
            draft = draft.weighted(regression.fit(draft.weights, QUICK_FIT).weights)
            for rule in draft.by_usefulness(regression)[: min(surplus, 1 + wanted // 12)]:
                draft = draft.minus(rule)
        yield draft
