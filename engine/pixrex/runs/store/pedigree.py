"""Looking up how individuals were born, even after their generations have been thinned out."""

import json
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from operator import attrgetter
from typing import Any, NamedTuple, Self

from pixrex.errors import RunError
from pixrex.evolution.generation import Generation, Member
from pixrex.evolution.lineage import Birth, Entrant, Tournament
from pixrex.runs.store.history import History
from pixrex.storage import blaming

ANCESTORS = "ancestors.jsonl"
NOTED_MEMBERS = 16  # the fittest of a generation, from among whom a search takes what it keeps
_AT_HAND = 16  # generations in memory


class Life(NamedTuple):
    """A member of some generation, with all that is needed to tell how it came about."""

    generation: int
    member: Member
    tournaments: tuple[Tournament, ...]

    @classmethod
    def of(cls, generation: Generation, member: Member) -> Self:
        entrant = generation.entrants.__getitem__
        tournaments = tuple(tuple(map(entrant, places)) for places in member.tournaments)
        return cls(generation.number, member._replace(tournaments=()), tournaments)

    @classmethod
    def read(cls, stored: Sequence[Any]) -> Self:
        generation, member, contests = stored
        tournaments = tuple(tuple(map(Entrant.read, entrants)) for entrants in contests)
        return cls(generation, Member.read(member), tournaments)

    @property
    def forebear(self) -> Birth | None:
        """The birth that comes before: of a copy its original's, or else its first parent's."""
        if (birth := self.member.birth) and birth.generation < self.generation:
            return birth
        return self.tournaments[0][0].birth if self.tournaments else None


class Pedigree:
    """Births, from a run's snapshots and from its file of the ancestors of what it kept."""

    def __init__(self, history: History) -> None:
        self._path = history.run / ANCESTORS
        self._latest: deque[Generation] = deque(maxlen=_AT_HAND)
        self.snapshot = lru_cache(_AT_HAND)(history.snapshot)

    def ancestry(self, life: Life) -> Iterator[Life]:
        """A life, and those before it through first parents, for as far as they are known."""
        known: Life | None = life
        while known:
            yield known
            known = self.born(birth) if (birth := known.forebear) else None

    def born(self, birth: Birth) -> Life | None:
        if birth in self.ancestors:
            return self.ancestors[birth]
        at_hand = (each for each in self._latest if each.number == birth.generation)
        if generation := next(at_hand, None) or self.snapshot(birth.generation):
            members = (member for member in generation.members if member.birth == birth)
            return next((Life.of(generation, member) for member in members), None)
        return None

    @cached_property
    def ancestors(self) -> dict[Birth | None, Life]:
        """Those in the file, by birth."""
        with blaming(self._path):
            lives = [Life.read(json.loads(line)[1]) for line in self._lines()]
        return {life.member.birth: life for life in lives}

    def note(self, generation: Generation, keeps_something_new: bool) -> None:
        """Take a generation as it is bred. If it adds to the result, file the lines of its best."""
        self._latest.append(generation)
        if keeps_something_new:
            with suppress(RunError):  # a damaged snapshot is no reason to stop a search
                self._file_ancestors(generation)

    def cut_back(self, upcoming: int) -> None:
        """Forget what a generation and those after it filed, and all from a damaged line on."""

        def is_earlier(line: bytes) -> bool:
            noted = re.fullmatch(rb"\[(\d+), .*\]", line)
            return noted is not None and int(noted[1]) < upcoming

        if self._path.exists():
            os.truncate(
                self._path, sum(len(line) + 1 for line in takewhile(is_earlier, self._lines()))
            )

    def _file_ancestors(self, generation: Generation) -> None:
        usable = (member for member in generation.members if member.fitness is not None)
        lines = []
        for member in sorted(usable, key=attrgetter("fitness"), reverse=True)[:NOTED_MEMBERS]:
            for life in self.ancestry(Life.of(generation, member)):
                if (birth := life.member.birth) is None or birth in self.ancestors:
                    break
                if birth.generation == life.generation:
                    self.ancestors[birth] = life
                    lines.append(json.dumps([generation.number, life]) + "\n")
        with self._path.open("a") as file:
            file.writelines(lines)

    def _lines(self) -> list[bytes]:
        return self._path.read_bytes().split(b"\n")[:-1] if self._path.exists() else []
