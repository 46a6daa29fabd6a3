"""Drawing pieces of a line as a model's training images were drawn."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple, Self

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.data.dataset import compact
from pixrex.data.normalizer import GlyphBox, ImageNormalizer
from pixrex.data.schema import Size
from pixrex.preprocessing.ink import INKED, border_of, ink_evidence
from pixrex.preprocessing.placing import fit_glyph, slide_glyphs

_MEASURED = 200  # images


class Band(NamedTuple):
    """The rows that a full-height character fills, measured from the top of an image."""

    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class Lettering:
    """How characters look in a model's frame."""

    shape: Size
    background: float  # the value of no ink
    ink: float  # and of full ink
    whole: bool  # whether values are whole numbers
    box: GlyphBox | None  # that each glyph is cropped and scaled to, if any
    band: Band  # without a box, where a line's band lies; a mark keeps its size and height

    @classmethod
    def measure(cls, images: Array, normalizer: ImageNormalizer) -> Self:
        """From a stack of normalized training images."""
        some = images[:: 1 + len(images) // _MEASURED].astype(np.float64)
        tones = [normalizer.low, normalizer.high]
        is_dark = normalizer.dark_ink
        if normalizer.polarity != "ink":
            are_dark = np.array([sum(ink_evidence(image)) > 0 for image in some])
            is_dark = bool(are_dark.mean() > 0.5)
            some = some[are_dark == is_dark]
            tones = np.median([some.min(axis=(1, 2)), some.max(axis=(1, 2))], axis=1).tolist()
        background, ink = tones[::-1] if is_dark else tones
        strengths = (some - background) / (ink - background or 1)
        rows = np.asarray((strengths > 0.5).any(axis=2))
        tops, bottoms = rows.argmax(axis=1), rows.shape[1] - rows[:, ::-1].argmax(axis=1)
        band = Band(float(np.quantile(tops, 0.3)), float(np.quantile(bottoms, 0.6)))
        return cls(images.shape[1:], background, ink, normalizer.whole, normalizer.box, band)

    def inks(self, images: Array) -> Floats:
        """A stack of the model's images, from 0 for the background to 1 for ink."""
        strengths = (images - np.float64(self.background)) / (self.ink - self.background or 1)
        bare = np.median(border_of(strengths.transpose(1, 2, 0)), axis=0).clip(0, INKED)
        return np.asarray(np.clip(strengths - bare[:, None, None], 0, 1), np.float32)

    def draw(self, inks: Floats, band: Band) -> Array:
        """A row for each of a stack of pieces, which are centred across, on a line with a band."""
        frames = self._in_band(inks, band) if self.box is None else self._in_box(inks, self.box)
        levels = frames.reshape(len(inks), prod(self.shape)).astype(np.float64)
        values = self.background + levels * (self.ink - self.background)
        return compact(values.round() if self.whole else values)

    def _in_box(self, inks: Floats, box: GlyphBox) -> Floats:
        frames, fits = slide_glyphs(inks, self.shape, box)
        others = np.flatnonzero(~fits)
        for index, (top, bottom, left, right) in zip(others, extents(inks[others]), strict=True):
            frames[index] = fit_glyph(inks[index, top:bottom, left:right], self.shape, box)
        return frames

    def _in_band(self, inks: Floats, band: Band) -> Floats:
        step = band.height / self.band.height
        down = _sampling(self.shape[0], inks.shape[1], band.top - step * self.band.top, step)
        start = (inks.shape[2] - step * self.shape[1]) / 2
        return np.asarray(down @ inks @ _sampling(self.shape[1], inks.shape[2], start, step).T)


# That of a model which learns from whole lines.
LINE_LETTERING = Lettering((28, 28), 0, 255, True, None, Band(4, 23))


def extents(inks: Floats) -> Array:
    """[piece, (top, bottom, left, right)]: the rectangle that holds each one's ink."""
    inked = inks > INKED
    lines = (np.asarray(inked.any(axis=axis)) for axis in (2, 1))
    ends = [(line.argmax(axis=1), line.shape[1] - line[:, ::-1].argmax(axis=1)) for line in lines]
    return np.column_stack([*ends[0], *ends[1]])


def centred(inks: Floats) -> Floats:
    """A stack of pieces, each moved to the middle of an image as wide as the widest."""
    left, right = extents(inks)[:, 2:].T
    width = int((right - left).max()) + 2
    columns = ((left + right - width) // 2)[:, None] + np.arange(width)
    padded = np.pad(inks.transpose(0, 2, 1), [(0, 0), (0, 1), (0, 0)])
    columns[(columns < 0) | (columns >= inks.shape[2])] = -1
    return np.ascontiguousarray(padded[np.arange(len(inks))[:, None], columns].transpose(0, 2, 1))


def _sampling(count: int, length: int, start: float, step: float) -> Floats:
    """[sample, pixel]: even steps along an axis, each a weighted mean of the pixels near it."""
    reach = max(step, 1)
    places = start + step * (np.arange(count) + 0.5) - 0.5
    weights = np.maximum(1 - np.abs(places[:, None] - np.arange(length)) / reach, 0)
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), reach), np.float32)
