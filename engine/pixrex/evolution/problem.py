"""What the loop needs to know about a kind of genome."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable

from pixrex.arrays import Floats, Json
from pixrex.evolution.lineage import Birth, Edits, Segments, Tournament
from pixrex.evolution.randomness import RandomStream
from pixrex.settings.common import RunSettings
from pixrex.settings.schedule import Change

Genome = TypeVar("Genome", bound=Hashable)

# (genomes, context) -> a fitness each, higher being better and minus infinity unusable. It is
# pure and can be pickled. It holds the data, which a cluster's workers are sent once; all that
# changes in the course of a run is in the context.
FitnessFunction = Callable[[Sequence[Genome], Any], Sequence[float]]


@dataclass(slots=True, eq=False)
class Individual(Generic[Genome]):
    """A genome, its fitness, and how it came about."""

    genome: Genome
    fitness: float = float("nan")
    origin: str = "random"  # or injected, elite, migrant, copy, mutation or crossover
    parents: tuple[Genome, ...] = ()  # first the one whose place it takes
    segments: Segments = ()  # of a crossover that cuts
    edits: Edits = ()  # of a mutation, which may have followed a crossover
    birth: Birth | None = None  # given once it has its place in the population
    founder: Birth | None = None  # of the first in its line of first parents
    crossed: Genome | None = None  # as it was between a crossover and a mutation
    tournaments: tuple[Tournament, ...] = ()  # that chose its parents

    def descendant(self, origin: str, *tournaments: Tournament) -> "Individual[Genome]":
        """An unchanged copy, for the next generation."""
        copy = Individual(self.genome, self.fitness, origin, (self.genome,))
        copy.birth, copy.founder, copy.tournaments = self.birth, self.founder, tournaments
        return copy


class Landscape(Enum):
    """What became of fitness after a generation was observed."""

    SAME = auto()
    CHANGED = auto()  # old scores no longer hold
    NEW = auto()  # the next generation starts from random genomes


class Variation(Protocol[Genome]):
    """Crossover and mutation."""

    def cross(
        self, mother: Genome, father: Genome, random: RandomStream
    ) -> Sequence[tuple[Genome, Segments]]:
        """Two children, and what each took from which parent."""

    def mutate(self, genome: Genome, random: RandomStream) -> tuple[Genome, Edits]:
        """A mutant, and what changed."""


class Problem(Variation[Genome], Protocol[Genome]):
    """Genomes, their operators and their fitness. Operators draw from the given stream alone."""

    @property
    def objective(self) -> FitnessFunction[Genome]:
        """The fitness function."""

    @property
    def context(self) -> Any:
        """The fitness function's second argument, as it now stands."""

    @property
    def planned_generations(self) -> int:
        """How many generations to breed if the settings do not say."""

    @property
    def progress(self) -> float | None:
        """A score of the result so far, or None if the latest generation did not put it to test.

        The search stagnates while this does not rise.
        """

    def initialize(self, random: RandomStream) -> Genome:
        """A random genome."""

    def behaviours(self, genomes: Sequence[Genome]) -> Floats:
        """A vector for each genome, such that those that behave alike point the same way."""

    def observe(self, population: Sequence[Individual[Genome]], generation: int) -> Landscape:
        """Learn from a scored generation."""

    def apply(self, change: Change, settings: RunSettings) -> Sequence[Genome]:
        """Take a change and the settings that it leads to; return genomes to inject, if any."""

    def details(self) -> Json:
        """The result so far, in few bytes, for the history. The recipe's `Setup` reads it."""

    def encode(self, genome: Genome) -> Any:
        """A genome as JSON."""

    def decode(self, encoded: Any) -> Genome:
        """The inverse of `encode`."""

    def state(self) -> Json:
        """All that `observe` and `apply` have learnt, as JSON."""

    def restore(self, state: Json, settings: RunSettings) -> None:
        """Return to a state, under the settings that were then in force."""


@runtime_checkable
class Niches(Protocol[Genome]):
    """What a problem adds if its genomes come in kinds, of which none is to take over."""

    def niche(self, genome: Genome) -> Hashable:
        """The genome's kind. The best of each outranks all that are not the best of theirs."""

    def founders(self) -> Sequence[Genome]:
        """Genomes to keep when the next generation starts anew."""
