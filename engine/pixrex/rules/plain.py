"""Rules as a user's own functions see them."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.errors import SettingsError
from pixrex.rules.rule import Box, Rule
from pixrex.rules.search import RuleProblem


class PlainRules:
    """A rule is its own plain form."""

    def __init__(self, problem: RuleProblem) -> None:
        self._problem = problem

    def show(self, genome: Rule) -> Rule:
        return genome

    def take(self, shown: Any) -> Rule:
        match shown:
            case Rule(str(), str(), [*edges], Integral()) if _is_box(edges):
                rule = shown._replace(box=Box(*map(int, edges)))
            case _:
                raise TypeError(
                    "It must return a rule, as rule._replace(regex=...) does: with text for its "
                    "regex and scan, and whole numbers for its box's four edges and its threshold."
                )
        if min(rule.box) < 0:
            raise SettingsError(f"The box of {rule} leaves the image.")
        return self._problem.read_rule(str(rule))

    def measure(self, genomes: Sequence[Rule]) -> Iterator[tuple[Array, Integers]]:
        contest = self._problem.round
        for rule in genomes:
            yield contest.gain.images.answer([rule])[0].astype(np.int64), contest.targets


def _is_box(edges: Sequence[Any]) -> bool:
    return len(edges) == len(Box._fields) and all(isinstance(edge, Integral) for edge in edges)
