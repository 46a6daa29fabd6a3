"""The bank: the patterns that a search keeps, and that become the model's features."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from pixrex.arrays import Json
from pixrex.evolution.problem import Landscape
from pixrex.matching.scans import Pattern
from pixrex.patterns.genomes import RegexGenome
from pixrex.patterns.residual_model import ResidualModel


class BankEntry(NamedTuple):
    """A genome, with its fitness when it was last judged."""

    genome: RegexGenome
    fitness: float
    pinned: bool = False  # put in by the user, and never replaced

    @property
    def pattern(self) -> Pattern:
        return self.genome.pattern

    @classmethod
    def from_json(cls, stored: Any) -> "BankEntry":
        genome, fitness, pinned = stored
        return cls(RegexGenome.from_json(genome), fitness, pinned)


class Bank(Protocol):
    """A way of choosing the patterns to keep."""

    entries: list[BankEntry]
    residual_model: ResidualModel  # what new patterns are to improve on, and not to repeat
    progress: float | None
    planned_generations: int

    @property
    def size(self) -> int:
        """The places that it is to have, if the search were to end now."""

    def observe(self, candidates: Sequence[BankEntry], generation: int) -> Landscape:
        """Consider a generation."""

    def adopt(self, entry: BankEntry) -> None:
        """Take in a pattern of the user's."""

    def completed(self, candidates: Sequence[BankEntry]) -> list[BankEntry]:
        """The entries, if the search were to end with these candidates."""

    def state(self) -> Json: ...

    def restore(self, state: Json) -> None: ...
