"""The immutable snapshot that a search yields, and the interface of a search."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from pixrex.arrays import Json
from pixrex.evolution.lineage import Birth, Edit, Edits, Entrant, Segment, Segments
from pixrex.settings.schedule import Change


class Member(NamedTuple):
    """An individual as JSON."""

    genome: Any
    fitness: float | None  # None where the genome is unusable
    origin: str
    parents: list[Any]
    segments: Segments = ()
    edits: Edits = ()
    birth: Birth | None = None  # None in format 1, and in searches that do not breed
    founder: Birth | None = None
    crossed: Any = None  # the genome between a crossover and a mutation
    tournaments: Sequence[Sequence[int]] = ()  # as places in the generation's `entrants`

    @classmethod
    def read(cls, stored: Sequence[Any]) -> "Member":
        plain = cls(*stored)
        return cls(
            *plain[:4],
            tuple(Segment(*each) for each in plain.segments),
            tuple(
                Edit(action, tuple(places), old, new) for action, places, old, new in plain.edits
            ),
            plain.birth and Birth(*plain.birth),
            plain.founder and Birth(*plain.founder),
            plain.crossed,
            plain.tournaments,
        )


class Statistics(NamedTuple):
    """A population in three figures. Unusable genomes count toward none but the last."""

    best: float | None
    median: float | None
    diversity: float  # the share of genomes that are distinct


@dataclass(frozen=True)
class Generation:
    """One scored generation. Number 0 is the random start."""

    number: int
    planned: int  # the number of the last generation, as things stand
    evaluations: int  # so far
    statistics: Statistics
    island_statistics: tuple[Statistics, ...]
    islands: tuple[tuple[Member, ...], ...]  # the fittest of each, best first
    details: Json  # the result so far, packed; `Setup.findings` unpacks it
    entrants: tuple[Entrant, ...] = ()  # of the members' tournaments, each once

    @property
    def members(self) -> list[Member]:
        """Those of all islands."""
        return [member for island in self.islands for member in island]


class Search(Protocol):
    """Anything that advances a generation at a time and can be checkpointed."""

    @property
    def upcoming(self) -> int:
        """The number of the generation that `step` yields next."""

    @property
    def stop_reason(self) -> str | None:
        """Why there is no next generation, if there is none."""

    def advance(self) -> None:
        """Go on by one generation, after the changes that are scheduled for it."""

    def step(self) -> Generation:
        """Advance, and take a snapshot of the new generation."""

    def reschedule(self, schedule: tuple[Change, ...]) -> None:
        """Replace the schedule with one that differs only in generations yet to come."""

    def state(self) -> Json:
        """A checkpoint."""

    def restore(self, state: Json) -> None:
        """Continue from a checkpoint exactly as if there had been no break."""


def generations(search: Search, time_limit: float | None = None) -> Iterator[Generation]:
    """Run a search to its end, or for about so many seconds after its first generation."""
    for _ in _turns(search, time_limit):
        yield search.step()


def run_to_end(search: Search, time_limit: float | None = None) -> None:
    """As `generations`, without the snapshots, which take long beside a small search."""
    for _ in _turns(search, time_limit):
        search.advance()


def _turns(search: Search, time_limit: float | None) -> Iterator[None]:
    """Yields whenever another generation is due."""
    deadline = math.inf
    while search.stop_reason is None and time.monotonic() < deadline:
        yield
        deadline = min(deadline, time.monotonic() + (time_limit or math.inf))
