"""A fitness function, crossover or mutation of the user's own, in place of the problem's."""

import math
import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Generic, Protocol

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.errors import PixrexError
from pixrex.evolution.lineage import Edit, Edits, Segments
from pixrex.evolution.own_function import OwnFunction
from pixrex.evolution.problem import Genome, Problem
from pixrex.evolution.randomness import RandomStream
from pixrex.settings.common import RunSettings

_ATTEMPTS = 10  # at a usable child, after which the parent passes on as it is
_PATIENCE = 200  # unusable children from a function that has yet to make a usable one


@dataclass(frozen=True)
class Contender:
    """What a fitness function is given."""

    genome: Any
    values: Array  # [image]: a rule's answer as 1 or 0, or a pattern's number of matches
    labels: Integers  # [image]: its class, numbered from 0
    fitness: float  # as pixrex would have it


class PlainGenomes(Protocol[Genome]):
    """A problem's genomes as a user's functions see them."""

    def show(self, genome: Genome) -> Any:
        """In the form that the manual describes."""

    def take(self, shown: Any) -> Genome:
        """The inverse. Raises TypeError if it is no genome, and PixrexError if it is of no use."""

    def measure(self, genomes: Sequence[Genome]) -> Iterator[tuple[Array, Integers]]:
        """Each genome's values on the images that fitness is measured on, and their classes."""


class OwnIdeas(Generic[Genome]):
    """The user's functions where the settings name any, and otherwise the problem's own."""

    def __init__(
        self, problem: Problem[Genome], plain: PlainGenomes[Genome], settings: RunSettings
    ) -> None:
        def find(setting: str, *arguments: str) -> OwnFunction | None:
            reference = getattr(settings, setting)
            return OwnFunction(setting, reference, *arguments) if reference else None

        self._problem, self._plain = problem, plain
        self._fitness = find("own_fitness", "contender")
        self._crossover = find("own_crossover", "mother", "father", "random")
        self._mutation = find("own_mutation", "genome", "random")
        self._failures: dict[OwnFunction, float] = {}  # minus infinity after a first success

    def cross(
        self, mother: Genome, father: Genome, random: RandomStream
    ) -> Sequence[tuple[Genome, Segments]]:
        if self._crossover is None:
            return self._problem.cross(mother, father, random)
        pairs = (mother, father), (father, mother)
        return [(self._child(self._crossover, pair, random), ()) for pair in pairs]

    def mutate(self, genome: Genome, random: RandomStream) -> tuple[Genome, Edits]:
        if self._mutation is None:
            return self._problem.mutate(genome, random)
        return self._child(self._mutation, [genome], random), (Edit(f"ran {self._mutation.name}"),)

    def rescore(self, genomes: Sequence[Genome], usual: Sequence[float]) -> list[float]:
        """The user's fitness of each genome. One that is unusable stays so."""
        scores = dict(zip(genomes, usual, strict=True))
        if self._fitness:
            usable = [genome for genome in genomes if math.isfinite(scores[genome])]
            for genome, (values, labels) in zip(usable, self._plain.measure(usable), strict=True):
                shown = self._plain.show(genome)
                contender = Contender(shown, values, labels.copy(), scores[genome])
                scores[genome] = _score(self._fitness, contender)
        return list(scores.values())

    def _child(
        self, function: OwnFunction, parents: Sequence[Genome], random: RandomStream
    ) -> Genome:
        for _ in range(_ATTEMPTS):
            child = function(*map(self._plain.show, parents), random)
            try:
                genome = self._plain.take(child)
            except TypeError as error:
                raise function.mistake(f"returned {_brief(child)}. {error}") from None
            except PixrexError as error:
                self._failures[function] = self._failures.get(function, 0) + 1
                if self._failures[function] >= _PATIENCE:
                    raise function.mistake(f"never makes a usable genome. {error}") from None
            else:
                self._failures[function] = -math.inf
                return genome
        return parents[0]


def _score(function: OwnFunction, contender: Contender) -> float:
    score = function(contender)
    if not isinstance(score, Real | np.bool_) or not float(score) < math.inf:
        raise function.mistake(
            f"returned {_brief(score)} for {contender.genome}. It must return one finite number, "
            'or float("-inf") for a genome that is of no use.'
        )
    return float(score)


def _brief(value: Any) -> str:
    shortener = reprlib.Repr()
    shortener.maxother = 120
    return shortener.repr(value)
