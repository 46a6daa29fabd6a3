"""How a child came of its parents: the tournaments, crossover's segments, and mutation's edits."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple, Self, TypeVar

from pixrex.evolution.randomness import Operator

Gene = TypeVar("Gene")


class Birth(NamedTuple):
    """When and where an individual was made. It names it, and every unchanged copy of it."""

    generation: int
    place: int  # in the population of all islands


class Entrant(NamedTuple):
    """An individual that could be drawn as a parent."""

    birth: Birth
    fitness: float | None  # None where the genome is unusable
    handicap: float  # taken off its fitness, for being like a fitter genome

    @classmethod
    def read(cls, stored: Sequence[Any]) -> Self:
        birth, fitness, handicap = stored
        return cls(Birth(*birth), fitness, handicap)


class Segment(NamedTuple):
    """Consecutive genes that a child took from one parent. Its ends are the cut points."""

    parent: int  # 0 or 1
    start: int
    stop: int


class Edit(NamedTuple):
    """One thing that a mutation did."""

    action: str  # in the past tense, such as "inserted"
    places: Sequence[int] = ()  # of the genes that it touched; none if it acts on the whole
    old: str = ""
    new: str = ""


Tournament = tuple[Entrant, ...]  # the winner first; a roulette wheel gives only the winner
Segments = tuple[Segment, ...]
Edits = tuple[Edit, ...]


def splice(
    crossover: Operator, mother: Sequence[Gene], father: Sequence[Gene]
) -> list[tuple[list[Gene], Segments]]:
    """The genes of two children, and their segments.

    DEAP does not say where it cut, so it is given the genes' places to cross, and they tell.
    """
    genes, border = [*mother, *father], len(mother)
    children = crossover(list(range(border)), list(range(border, len(genes))))
    return [([genes[place] for place in child], _segments(child, border)) for child in children]


def _segments(places: list[int], border: int) -> Segments:
    """Runs of consecutive places. Those from the border on are the second parent's."""
    runs = groupby(enumerate(places), lambda pair: (pair[1] >= border, pair[1] - pair[0]))
    segments = []
    for (parent, _), run in runs:
        taken = [place - parent * border for _, place in run]
        segments.append(Segment(int(parent), taken[0], taken[-1] + 1))
    return tuple(segments)
