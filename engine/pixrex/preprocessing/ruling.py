"""Erasing what is printed around a glyph: ruled lines, a cell's border, a display's bezel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pixrex.arrays import Bools, Floats, Integers
from pixrex.preprocessing.blanks import FAINT, unclear_strength
from pixrex.preprocessing.ink import Extent, extent_of

SMALLEST_SIDE = 16  # in smaller images, a line cannot be told from a stroke
MARKED = 0.3  # of the glyph's contrast: a pixel that far from the background is marked
SPAN = 0.9  # of the way across: a line is marked for at least this much
TILT = 0.02  # of its length: how far a line may stray to either side
SMALLEST_GLYPH = 0.15  # of the image's side
THICKEST = 0.05  # of the image's side: a thicker line with nothing beside it is a stroke


@dataclass(frozen=True)
class Ruling:
    """The long straight lines of an image, which may yet prove to be strokes."""

    background: float
    contrast: float  # of the glyph
    marked_share: float  # of the image
    lines: tuple[Bools, Bools]  # the rows and the columns that they lie in
    rest: Floats  # the image without them, less the background

    @property
    def erased(self) -> Floats:
        return self.rest + self.background

    @cached_property
    def _extent(self) -> Extent | None:
        left = np.abs(self.rest) / self.contrast
        return extent_of(left * (left > MARKED))

    @property
    def leaves_glyph(self) -> bool:
        """Whether what is left could be a glyph: it is neither dust nor pieces of a larger one."""
        extent = self._extent
        if extent is None or not SMALLEST_GLYPH <= (extent.size / self.rest.shape).max() < SPAN:
            return False
        return not any(map(_joins_lines, extent, self.lines))

    @property
    def leaves_margin(self) -> bool:
        """Whether what is left keeps clear of the image's edges, as a tight crop would not."""
        sides = zip(self._extent or (), self.rest.shape, strict=False)
        return all(side.start > 0 and side.stop < length for side, length in sides)

    @property
    def bare_lines(self) -> int:
        """How many lines there are, if they are thin, near the edges, and all that there is."""
        count = sum(len(_bands(lines)) for lines in self.lines)
        is_thin = self.marked_share <= THICKEST * count
        at_edges = not any(lines[_middle(len(lines))].any() for lines in self.lines)
        return count if is_thin and at_edges and unclear_strength(self.rest[None]) < FAINT else 0


def find_rulings(grey: Floats) -> list[Ruling]:
    """The lines against the image's usual tone and, inside a broad bezel, that of its middle."""
    if min(grey.shape) < SMALLEST_SIDE:
        return []
    middle = grey[*map(_middle, grey.shape)]
    whole, inner, span = _median(grey), _median(middle), float(np.ptp(grey))
    rulings = []
    for background in (whole, inner) if abs(whole - inner) > 0.1 * span else (inner,):
        contrast = max(float(np.abs(middle - background).max()), 0.1 * span)
        marked = np.abs(grey - background) > MARKED * contrast
        rows, columns = lines = _find_lines(marked)
        if 0 < max(rows.mean(), columns.mean()) < 0.6:
            rest = np.ascontiguousarray(_erased(_erased(grey - background, rows).T, columns).T)
            rulings.append(Ruling(background, contrast, float(marked.mean()), lines, rest))
    return rulings


def _joins_lines(extent: slice, lines: Bools) -> bool:
    """Whether ink runs from one line to another, as the bar of an H does."""
    return bool(extent.start and lines[extent.start - 1] and lines[extent.stop :][:1].any())


def _middle(length: int) -> slice:
    return slice(length // 5, length - length // 5)


def _bands(lines: Bools) -> Integers:
    """[band, 2]: where each run of neighbouring lines starts and stops."""
    return np.flatnonzero(np.diff(lines, prepend=False, append=False)).reshape(-1, 2)


def _median(grey: Floats) -> float:
    step = 1 + min(grey.shape) // 64
    values = np.sort(grey[::step, ::step], axis=None)
    return float(values[len(values) // 2])


def _find_lines(marked: Bools) -> tuple[Bools, Bools]:
    """The rows and the columns of lines that cross the image, or else of a box around the rest."""
    rows, columns = _crossing(marked), _crossing(marked.T)
    if rows.any() or columns.any() or not marked.any():
        return rows, columns
    down, across = (np.flatnonzero(marked.any(axis=axis)) for axis in (1, 0))
    inside = slice(down[0], down[-1] + 1), slice(across[0], across[-1] + 1)
    box = marked[inside]
    if (2 * np.array(box.shape) > marked.shape).all():
        sides = _at_both_ends(_crossing(box)), _at_both_ends(_crossing(box.T))
        if sides[0].any() and sides[1].any():
            rows[inside[0]], columns[inside[1]] = sides
    return rows, columns


def _crossing(marked: Bools) -> Bools:
    """The rows that lines from side to side lie in."""
    if marked.any(axis=0).mean() < SPAN:
        return np.zeros(len(marked), np.bool_)
    reach = round(TILT * marked.shape[1])
    crossing = _spread(marked, reach).mean(axis=1) >= SPAN
    # A glyph's own strokes cover far less of a row than a line does, even a tilted one.
    covered = marked.mean(axis=1)
    fullest = covered[crossing].max(initial=0)
    lines = crossing & (covered >= min(SPAN, fullest) * 0.6) if fullest >= SPAN else crossing
    return _spread(lines, 1 if fullest >= SPAN and reach else reach)


def _at_both_ends(lines: Bools) -> Bools:
    """The first and the last band, if there are two and they lie at the ends."""
    first, last = np.logical_and.accumulate(lines), np.logical_and.accumulate(lines[::-1])[::-1]
    return np.asarray((first | last) & (first.any() and last.any() and not first.all()))


def _spread(marked: Bools, reach: int) -> Bools:
    """Marks drawn out up and down."""
    spread = marked.copy()
    for step in range(1, reach + 1):
        spread[step:] |= marked[:-step]
        spread[:-step] |= marked[step:]
    return spread


def _erased(marks: Floats, lines: Bools) -> Floats:
    """Each band of rows becomes background, but for strokes that come out on its other side."""
    padded = np.pad(marks, ((1, 1), (0, 0)))
    for start, stop in _bands(lines):
        above, below = padded[start], padded[stop + 1]
        padded[start + 1 : stop + 1] = np.clip(
            0, np.minimum(above, below), np.maximum(above, below)
        )
    return padded[1:-1]
