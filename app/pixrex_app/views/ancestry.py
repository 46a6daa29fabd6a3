"""Finding an individual's birth, its rivals, and images that tell it from its parents."""

from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pixrex.arrays import Integers
from pixrex.evolution.generation import Generation
from pixrex.runs.store.history import History
from pixrex.runs.store.pedigree import Life, Pedigree
from pixrex_app.views.kinds import AnyRunView
from pixrex_app.views.kinds.base import GenomeView
from pixrex_app.views.matches import Sought

if TYPE_CHECKING:
    from pixrex_app.views.overlay import Overlay

COMPARED_IMAGES, _COMPARED_PIXELS = 200, 2**16  # at most


class Rival(NamedTuple):
    """An entrant of a tournament."""

    genome: GenomeView | None  # None if its generation is no longer kept
    fitness: float | None
    handicap: float


class Disagreement(NamedTuple):
    """Training rows, led by those on which a child differs from its first parent."""

    rows: Integers
    differing: int


class Genealogy:
    """The births of one run."""

    def __init__(self, history: History, view: AnyRunView) -> None:
        self._history, self._view, self._pedigree = history, view, Pedigree(history)

    def ancestry(self, life: Life) -> list[Life]:
        """From a life back to a random genome. A rule that defends its place is followed too."""
        line = list(self._pedigree.ancestry(life))
        while (first := line[-1]).member.origin == "elite" and not first.forebear:
            pattern = self._view.genome(first.member.genome).pattern
            if not (pattern and (earlier := self._life_of(pattern, first.generation - 1))):
                break
            line += self._pedigree.ancestry(earlier)
        return line

    def find(self, pattern: Sought, generation: Generation) -> Life | None:
        """The birth of a rule or a pattern that is in a generation, or that was kept by then."""
        if life := self._among(generation, pattern):
            return life
        # A finished card has smaller boxes and plainer regexes than its rules were born with.
        if (kept := self._kept_in(generation)) and pattern not in kept:
            pattern = max(kept, key=lambda each: _likeness(each, pattern))
        return self._life_of(pattern, generation.number)

    def tournaments(self, life: Life) -> list[list[Rival]]:
        """One for each parent, with the winner first."""
        earlier = self._pedigree.snapshot(life.generation - 1) if life.tournaments else None
        genomes = {member.birth: member.genome for member in earlier.members} if earlier else {}
        for entrants, parent in zip(life.tournaments, life.member.parents, strict=False):
            genomes[entrants[0].birth] = parent
        return [
            [
                Rival(
                    self._view.genome(genomes[birth]) if birth in genomes else None, fitness, cost
                )
                for birth, fitness, cost in entrants
            ]
            for entrants in life.tournaments
        ]

    def _life_of(self, pattern: Sought, latest: int) -> Life | None:
        """In the generation that first kept it, or else among the ancestors on file."""
        numbers = [number for number in self._history.snapshot_numbers() if number <= latest]
        snapshot = self._pedigree.snapshot
        first = bisect_left(numbers, True, key=lambda at: pattern in self._kept_in(snapshot(at)))
        if numbers[first:] and (life := self._among(snapshot(numbers[first]), pattern)):
            return life
        filed = (life for life in self._pedigree.ancestors.values() if life.generation <= latest)
        return next((life for life in filed if self._is(life.member.genome, pattern)), None)

    def _among(self, generation: Generation | None, pattern: Sought) -> Life | None:
        for member in generation.members if generation else ():
            if generation and self._is(member.genome, pattern):
                return Life.of(generation, member)
        return None

    def _is(self, genome: Any, pattern: Sought) -> bool:
        return self._view.genome(genome).pattern == pattern

    def _kept_in(self, generation: Generation | None) -> tuple[Sought, ...]:
        view = self._view
        return type(view)(view.settings, view.setup, generation, None).on_show


def compare(overlay: "Overlay[Any]", patterns: Sequence[Sought], as_answers: bool) -> Disagreement:
    """The child is the last of the patterns. After the differences come images that it matches."""
    rows = overlay.order[: min(COMPARED_IMAGES, 1 + _COMPARED_PIXELS // np.prod(overlay.shape))]
    values = overlay.split.train.values[rows]
    parent, child = (overlay.marked(values, each, None)[1] for each in (patterns[0], patterns[-1]))
    differs = (parent > 0) != (child > 0) if as_answers else parent != child
    return Disagreement(rows[np.lexsort((child == 0, ~differs))], int(differs.sum()))


def _likeness(one: Sought, other: Sought) -> tuple[int, float]:
    same_parts = int(one[1::2] == other[1::2])  # the scan, and a rule's threshold
    return same_parts, SequenceMatcher(None, str(one), str(other)).ratio()
