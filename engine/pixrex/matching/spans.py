"""Where matches lie, for display."""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Bools, Integers
from pixrex.matching.counting import compile_for
from pixrex.matching.kernels import EMPTY, FREE, STARTS, mark_matches
from pixrex.matching.lanes import WORDS
from pixrex.matching.planes import pack, unpack
from pixrex.matching.regions import Regions
from pixrex.matching.routes import plan_route
from pixrex.matching.scans import Pattern


class Span(NamedTuple):
    """One match, as `re.Match.span` gives it, in one line of the scan."""

    line: int
    start: int
    end: int


class Matches:
    """One pattern's matches in a stack of binary images."""

    def __init__(self, pattern: Pattern, images: Bools) -> None:
        self._shape = images.shape[1:]
        self._route = route = plan_route(pattern.scan, Regions(self._shape))
        automata = compile_for([pattern.regex], route)
        states = automata.states[: automata.bounds[1]]
        marks = np.empty((3 * len(route.pixels), WORDS), np.uint64)
        unpacked = [np.empty((0, len(marks)), np.bool_)]
        for ink in pack(images, [0]).ink:
            mark_matches(states, automata.successors, ink, route, marks, 3)
            unpacked.append(unpack(marks, len(images)))
        # [image, kind, gap]
        self._marks = np.concatenate(unpacked)[: len(images)].reshape(-1, 3, len(route.pixels))

    @property
    def counts(self) -> Integers:
        """[image]: matches, empty ones included."""
        counts: Integers = self._marks[:, [STARTS, EMPTY]].sum(axis=(1, 2))
        return counts

    def spans(self, image: int) -> list[Span]:
        """An image's matches, in the order of `re.finditer` over each line in turn."""
        marks, lines = self._marks[image], self._route.lines
        starts, free = np.flatnonzero(marks[STARTS]), np.flatnonzero(marks[FREE])
        empty = np.flatnonzero(marks[EMPTY])
        ends = np.concatenate([free[np.searchsorted(free, starts, side="right")], empty])
        starts = np.concatenate([starts, empty])
        line = np.searchsorted(lines, starts, side="right") - 1
        found = np.column_stack([line, starts - lines[line], ends - lines[line]])
        return sorted(Span(*span) for span in found.tolist())

    def numbers(self) -> Integers:
        """[image, row, column]: 0 outside matches, else the match's number from 1 in scan order."""
        starts = self._marks[:, STARTS]
        covered = starts | ~self._marks[:, FREE]
        return self._on_pixels(np.cumsum(starts, axis=1, dtype=np.int32) * covered)

    def origins(self) -> Integers:
        """[image, row, column]: how many matches count at each pixel, empty ones included."""
        return self._on_pixels(self._marks[:, STARTS].astype(np.int32) + self._marks[:, EMPTY])

    def empties(self) -> Bools:
        """[image, row, column]: whether an empty match counts at each pixel."""
        return self._on_pixels(self._marks[:, EMPTY].astype(np.int32)) > 0

    def _on_pixels(self, at_gaps: Array) -> Integers:
        """Move values from gaps to the pixels that follow; from a line's end, to its last pixel."""
        pixels, ends = self._route.pixels, self._route.lines[1:] - 1
        values = np.zeros((len(at_gaps), self._shape[0] * self._shape[1]), np.int32)
        values[:, np.delete(pixels, ends)] = np.delete(at_gaps, ends, axis=1)
        values[:, pixels[ends]] += at_gaps[:, ends]
        return values.reshape(-1, *self._shape)
