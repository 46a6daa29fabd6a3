"""The candidates for a line's characters: the ink between any two cuts that are near enough."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.lines.cutting import Cuts, find_cuts
from pixrex.lines.finding import ROWS, TextLine
from pixrex.lines.framing import Lettering
from pixrex.parallel import blocks
from pixrex.preprocessing.ink import INKED

# Lengths are in heights of the line's band, and masses in its square.
WIDEST = 1.45
_MOST_CUTS = 24  # within a character
_DRAWN_AT_ONCE = 512
_MOST_SHARED = 0.01  # of ink between two cuts where they have crossed
_FOR_CROSSING, _FOR_GAP, _FOR_DUST = 2.5, 9.0, 700.0  # what a length or a mass costs a score
_HAIRLINE, _FOR_PARTING = 0.06, 0.7  # to part a stroke costs this besides, however fine it is
_SLIGHT = 0.2  # a cut through more ink than this parts nothing as small as a point,
_NARROW = 0.07  # nor anything with a wider gap than this in it


@dataclass(frozen=True)
class Lattice:
    """Cuts, and the candidates between them, in order of their first cuts."""

    line: TextLine
    cuts: Cuts
    starts: Integers  # [candidate]: its first cut
    stops: Integers  # and its last
    boxes: Floats  # [candidate, (top, bottom, left, right)] from the band's top, without any slant
    masses: Floats
    gaps: Floats  # the length of the empty columns within it

    @classmethod
    def of(cls, line: TextLine) -> Self:
        (top, _), height = line.band, line.band.height
        shifts = _shifts(line)
        ink = np.zeros((ROWS, line.ink.shape[1] + shifts.max() + 2), np.float32)
        places = np.arange(line.ink.shape[1]) + shifts[:, None]
        np.put_along_axis(ink, places, np.where(line.ink > INKED, line.ink, 0), axis=1)
        cuts = find_cuts(ink, top, height)

        count = len(cuts.columns)
        starts, spans = np.nonzero(np.arange(count)[:, None] + np.arange(_MOST_CUTS) < count - 1)
        stops = starts + spans + 1
        boxes = _boxes(ink > 0, cuts.columns[starts], cuts.columns[stops])
        empty = np.append(0, np.cumsum(~ink.any(axis=0)))
        gaps = (empty[boxes[:, 3]] - empty[boxes[:, 2]]) / height
        boxes = (boxes - np.array([top, top, 0, 0])) / height
        between = cuts.before[stops] - cuts.before[starts]
        masses = np.maximum(between, 0).sum(axis=1)

        crossed = np.maximum(cuts.crossed[starts], cuts.crossed[stops])
        fits = (boxes[:, 3] - boxes[:, 2] <= WIDEST) & (masses - between.sum(axis=1) < _MOST_SHARED)
        fits &= (crossed < _SLIGHT) | ((boxes[:, 1] - boxes[:, 0] > 0.5) & (gaps < _NARROW))
        every = cls(line, cuts, starts, stops, boxes, masses, gaps)
        return every.take(fits | (spans == 0))  # so that some path always leads through

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, which: Array | slice) -> Self:
        fields = ("starts", "stops", "boxes", "masses", "gaps")
        return replace(self, **{name: getattr(self, name)[which] for name in fields})

    @property
    def crossed(self) -> Floats:
        """The length of ink that each one's two cuts go through."""
        return np.asarray(self.cuts.crossed[self.starts] + self.cuts.crossed[self.stops])

    @property
    def scores(self) -> Floats:
        """The logarithm of how likely each is to be a character, by its cuts and gaps alone."""
        return np.asarray(self._cut_scores - _FOR_GAP * self.gaps)

    @property
    def dust_scores(self) -> Floats:
        """Likewise, to be a speck that means nothing."""
        return np.asarray(self._cut_scores - _FOR_DUST * self.masses)

    @property
    def _cut_scores(self) -> Floats:
        crossed = self.cuts.crossed[self.stops]
        return np.asarray(
            -_FOR_CROSSING * crossed - _FOR_PARTING * np.minimum(crossed / _HAIRLINE, 1)
        )

    def cut_columns(self, cuts: Integers) -> Integers:
        """[cut, row]: where some cuts run in the line's own ink."""
        return np.asarray(self.cuts.columns[cuts] - _shifts(self.line))

    def inks(self) -> Floats:
        """[candidate, row, column]: each alone, in the middle of an image of its own."""
        line, shifts = self.line, _shifts(self.line)
        left, right = line.band.height * self.boxes[:, 2:].T
        width = round(min((right - left).max(initial=0), 2 * ROWS)) + int(np.ptp(shifts)) + 2
        first = np.rint((left + right - width) / 2).astype(np.int64) - shifts[ROWS // 2]
        starts, stops = (
            (self.cut_columns(ends) - first[:, None]).clip(0, width).astype(np.uint8)[:, :, None]
            for ends in (self.starts, self.stops)
        )
        padded = np.pad(line.ink, [(0, 0), (2 * width, 2 * width)])
        windows = sliding_window_view(padded, width, axis=1).transpose(1, 0, 2)
        places = np.arange(width, dtype=np.uint8)
        return np.asarray(windows[first + 2 * width] * ((places >= starts) & (places < stops)))

    def rows(self, lettering: Lettering) -> Array:
        """The same, drawn as a model's training images were."""
        parts = [self.take(some) for some in blocks(len(self), _DRAWN_AT_ONCE)] or [self]
        return np.concatenate([lettering.draw(part.inks(), self.line.band) for part in parts])


def _shifts(line: TextLine) -> Integers:
    """[row]: the whole pixels to the right that set the line upright, with a margin."""
    shifts = np.rint(-line.slant * (np.arange(ROWS) - ROWS / 2)).astype(np.int64)
    return np.asarray(shifts - shifts.min() + 1)


def _boxes(inked: Bools, starts: Integers, stops: Integers) -> Integers:
    """[stretch, (top, bottom, left, right)] of the ink, for stretches given by [stretch, row]."""
    rows, (_, width) = np.arange(len(inked)), inked.shape
    columns = np.arange(width)
    following = np.minimum.accumulate(np.where(inked, columns, width)[:, ::-1], axis=1)[:, ::-1]
    preceding = np.maximum.accumulate(np.where(inked, columns + 1, 0), axis=1)
    lefts, rights = following[rows, starts], preceding[rows, np.maximum(stops - 1, 0)]
    has_ink = lefts < stops
    return np.column_stack(
        [
            has_ink.argmax(axis=1),
            len(inked) - has_ink[:, ::-1].argmax(axis=1),
            np.where(has_ink, lefts, width).min(axis=1),
            np.where(has_ink, rights, 0).max(axis=1),
        ]
    )
