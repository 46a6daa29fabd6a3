"""Choosing parents, by tournament or roulette, with a record of who lost."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, NamedTuple

from deap import tools

from pixrex.evolution.lineage import Entrant
from pixrex.evolution.problem import Genome, Individual
from pixrex.evolution.randomness import RandomStream
from pixrex.settings.common import RunSettings


class _Width(NamedTuple):
    """A share of the roulette wheel, in the shape of DEAP's Fitness."""

    values: tuple[float]


class _Slot(NamedTuple):
    """A place in the population, as DEAP's roulette wants to see it."""

    place: int
    fitness: _Width


class MatingPool(Generic[Genome]):
    """An island's members, from which parents are drawn in favour of high shared fitness."""

    def __init__(
        self,
        island: Sequence[Individual[Genome]],
        shared_fitness: Sequence[float],
        settings: RunSettings,
        random: RandomStream,
    ) -> None:
        self._island, self._shared_fitness = island, shared_fitness
        self._settings, self._random = settings, random
        self._entrants = list(map(_entrant, island, shared_fitness))

    def draw(self, count: int) -> list[Individual[Genome]]:
        """Copies of so many winners, each with the tournament that it won."""
        if self._settings.parents == "tournament":
            contests = [self._tournament() for _ in range(count)]
        else:
            spun = self._random.bound(tools.selRoulette)(self._wheel, count)
            contests = [[slot.place] for slot in spun]
        entrant = self._entrants.__getitem__
        return [
            self._island[places[0]].descendant("copy", tuple(map(entrant, places)))
            for places in contests
        ]

    def _tournament(self) -> list[int]:
        """Places, the winner's first. The draws are those of DEAP's, which forgets the losers."""
        places, choice = range(len(self._island)), self._random.choice
        drawn = [choice(places) for _ in range(self._settings.tournament)]
        return sorted(drawn, key=self._shared_fitness.__getitem__, reverse=True)

    @cached_property
    def _wheel(self) -> list[_Slot]:
        """DEAP's wheel needs widths that are not negative and not all zero."""
        floor = min([0.0, *filter(math.isfinite, self._shared_fitness)])
        widths = [max(value - floor, 0.0) for value in self._shared_fitness]
        if not any(widths):
            widths = [1.0] * len(widths)
        return [_Slot(place, _Width((width,))) for place, width in enumerate(widths)]


def _entrant(member: Individual[Genome], shared_fitness: float) -> Entrant:
    assert member.birth
    if not math.isfinite(member.fitness):
        return Entrant(member.birth, None, 0)
    return Entrant(member.birth, member.fitness, member.fitness - shared_fitness)
