"""Finding the glyph in an image: which tone is ink, what is only ruling, and where it goes.

An image may be read in several ways: as dark ink or light, with its long lines or without. Each
reading is framed, and the one that looks most like a training glyph is taken.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pixrex.arrays import Bools, Floats
from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.schema import Size
from pixrex.preprocessing.filters import thumbnails, unit_rows
from pixrex.preprocessing.ink import border_of, extent_of, ink_evidence, lift_ink
from pixrex.preprocessing.placing import fit_glyph, fit_whole, is_right_size, slide_glyphs
from pixrex.preprocessing.ruling import find_rulings
from pixrex.preprocessing.shading import without_shading

PROTOTYPE_SIDE = 8
# A reading's score is its likeness, which is a correlation, with these allowances:
_AGAINST_EVIDENCE = 0.5  # is lost, at most, for a polarity that the border and the area deny
_FOR_ERASING = 0.7  # of what the image lacks in likeness, for erasing lines around a free glyph
_DOUBT = 0.1  # is lost for erasing any other lines, or taking most of a border for ink
_STRANGE = 0.08  # a lack of likeness up to which an image is what it seems, lines and all
_FULL_INK = 0.75  # of the range: weaker ink is brought to full strength


def as_prototype(frame: Floats) -> str:
    """A frame in the form in which a normalizer keeps it."""
    return "".join(f"{round(15 * level):x}" for level in thumbnails(frame, PROTOTYPE_SIDE).tolist())


@lru_cache(maxsize=4)
def _read_prototypes(written: tuple[str, ...]) -> Floats:
    levels = np.array([int(digit, 16) for prototype in written for digit in prototype], np.float32)
    return unit_rows(levels.reshape(-1, PROTOTYPE_SIDE**2))


@dataclass(frozen=True)
class GlyphFinder:
    """Turns levels from 0 for black to 1 for white into frames from 0 for background to 1."""

    shape: Size
    normalizer: ImageNormalizer

    def frames(self, levels: Floats) -> tuple[Floats, Bools]:
        """A frame for each image of a stack, and whether its ink was dark."""
        frames, dark, done = self._frame_clean(levels)
        for index in np.flatnonzero(~done):
            frames[index], dark[index] = self._frame_any(without_shading(levels[index]))
        return frames, dark

    def likeness(self, frames: Floats) -> Floats:
        """Each frame's correlation with the training glyph that it is most like."""
        prototypes = _read_prototypes(self.normalizer.prototypes)
        correlations = unit_rows(thumbnails(frames, PROTOTYPE_SIDE)) @ prototypes.T
        return np.asarray(correlations.max(axis=-1, initial=-1))

    def frame(self, ink: Floats) -> Floats:
        """Lifted ink, in the frame."""
        box = self.normalizer.box
        if box is None:
            return fit_whole(ink, self.shape, 0)
        extent = extent_of(ink)
        if extent is None:
            return np.zeros(self.shape, np.float32)
        if is_right_size(extent.size[None], box.size)[0]:
            (frame,), (fits,) = slide_glyphs(ink[None], self.shape, box)
            if fits:
                return np.asarray(frame)
        return fit_glyph(ink[extent], self.shape, box)

    def _frame_clean(self, levels: Floats) -> tuple[Floats, Bools, Bools]:
        """Frames, which are dark, and which are done: glyphs on a flat background that fit as they
        are. They keep their pixels, and are moved by whole pixels at most.
        """
        count, box = len(levels), self.normalizer.box
        own_size = levels.shape[1:] == self.shape
        if box is None and not own_size:
            dark, done = np.zeros((2, count), np.bool_)
            return np.zeros((count, *self.shape), np.float32), dark, done
        lowest, highest = levels.min(axis=(1, 2)), levels.max(axis=(1, 2))
        border = border_of(levels.transpose(1, 2, 0))
        dark, light = (border == highest).all(axis=0), (border == lowest).all(axis=0)
        done = dark | light
        if own_size and len(doubtful := np.flatnonzero(~done)):
            as_dark, as_light = self.likeness(1 - levels[doubtful]), self.likeness(levels[doubtful])
            evidence = 2 * np.median(border[:, doubtful], axis=0) - (lowest + highest)[doubtful]
            dark[doubtful] = as_dark - as_light + _DOUBT * evidence > 0
            strange = doubtful[np.maximum(as_dark, as_light) < 1 - _STRANGE]
            done[doubtful] = True
            done[strange] = [not find_rulings(levels[index]) for index in strange]

        inks = np.abs(levels - np.where(dark, highest, lowest)[:, None, None])
        done &= np.count_nonzero(inks.reshape(count, -1) == 0, axis=1) > 0.1 * inks[0].size
        strength = highest - lowest
        is_off = (strength > 1) | ((strength > 0) & (strength <= _FULL_INK))
        inks[is_off] /= strength[is_off, None, None]
        if box is None:
            return inks, dark, done
        frames, fits = slide_glyphs(inks, self.shape, box)
        return frames, dark, done & (fits | (strength == 0))

    def _frame_any(self, grey: Floats) -> tuple[Floats, bool]:
        """The most plausible reading's frame, and whether its ink is dark."""
        readings = list(self._readings(grey, 0))
        strangeness = 1 - max(score for score, _, _ in readings)
        for ruling in find_rulings(grey):
            if (lines := ruling.bare_lines) == 1 or (lines and strangeness > _STRANGE):
                return np.zeros(self.shape, np.float32), False
            if ruling.leaves_glyph:
                granted = _FOR_ERASING * strangeness if ruling.leaves_margin else -_DOUBT
                readings += self._readings(ruling.erased, granted)
        _, frame, dark = max(readings, key=lambda reading: reading[0])
        return frame, dark

    def _readings(self, grey: Floats, granted: float) -> Iterator[tuple[float, Floats, bool]]:
        """The score, frame and polarity of each way to read an image. A whole margin is no ink."""
        border, area = ink_evidence(grey)
        for dark in (border > 0,) if abs(border) == 0.5 else (True, False):
            frame = self.frame(lift_ink(grey, dark))
            against = max(0, -(border + area) if dark else border + area)
            yield (
                float(self.likeness(frame)) + granted - _AGAINST_EVIDENCE * against**2,
                frame,
                dark,
            )
