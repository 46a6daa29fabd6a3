"""Drawing pieces of a line as a model's training images were drawn."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple, Self

import numpy as np

from pixrex.arrays import Array, Bools, Floats
from pixrex.data.dataset import compact
from pixrex.data.normalizer import GlyphBox, ImageNormalizer
from pixrex.data.schema import Size
from pixrex.preprocessing.ink import INKED, border_of, centre_of_mass, ink_evidence
from pixrex.preprocessing.placing import is_right_size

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
        band = _usual_band(strengths > 0.5)
        return cls(images.shape[1:], background, ink, normalizer.whole, normalizer.box, band)

    def inks(self, images: Array) -> Floats:
        """A stack of the model's images, from 0 for the background to 1 for ink."""
        strengths = (images - np.float64(self.background)) / (self.ink - self.background or 1)
        bare = np.median(border_of(strengths.transpose(1, 2, 0)), axis=0).clip(0, INKED)
        return np.asarray(np.clip(strengths - bare[:, None, None], 0, 1), np.float32)

    def draw(self, inks: Floats, band: Band) -> Array:
        """A row for each of a stack of pieces, which are centred across, on a line with a band."""
        steps, corners = (
            self._in_band(inks, band) if self.box is None else self._in_box(inks, self.box)
        )
        down, across = (
            _sampling(self.shape[axis], inks.shape[1 + axis], corners[:, axis], steps)
            for axis in (0, 1)
        )
        frames = (down @ inks @ across.transpose(0, 2, 1)).reshape(len(inks), prod(self.shape))
        if self.box is not None:
            frames /= np.maximum(frames.max(axis=1, keepdims=True), 1e-6)
        values = self.background + frames.astype(np.float64) * (self.ink - self.background)
        return compact(values.round() if self.whole else values)

    def _in_box(self, inks: Floats, box: GlyphBox) -> tuple[Floats, Floats]:
        """For each piece, the size of the frame's pixels, and where its corner is."""
        starts, stops = extents(inks).reshape(-1, 2, 2).transpose(2, 0, 1)
        fits = is_right_size(stops - starts, box.size)  # these keep their very pixels
        steps = np.where(fits, 1, ((stops - starts) / box.size).max(axis=1))[:, None]
        centres = centre_of_mass(inks) if box.centre == "mass" else (starts + stops) / 2
        corners = centres - steps * (np.divide(self.shape, 2) + box.offset)
        corners[fits] = np.floor(corners[fits] + 0.499)
        return steps[:, 0], np.clip(corners, stops - steps * self.shape, starts)

    def _in_band(self, inks: Floats, band: Band) -> tuple[Floats, Floats]:
        """The same, once for all the pieces."""
        step = band.height / self.band.height
        corner = band.top - step * self.band.top, (inks.shape[2] - step * self.shape[1]) / 2
        return np.array([step]), np.array([corner])


# That of a model which learns from whole lines.
LINE_LETTERING = Lettering((28, 28), 0, 255, True, None, Band(4, 23))


def _usual_band(solid: Bools) -> Band:
    """Where most glyphs stand free, ink that reaches an image's edge is a rim or a shadow."""
    from scipy.ndimage import binary_propagation

    is_edge = np.pad(
        np.zeros(np.subtract(solid.shape, (0, 2, 2)), bool),
        [(0, 0), (1, 1), (1, 1)],
        constant_values=True,
    )
    within_image = np.pad(np.ones((1, 3, 3), bool), [(1, 1), (0, 0), (0, 0)])
    free = solid & ~binary_propagation(solid & is_edge, within_image, solid)
    has_glyph = 4 * free.sum(axis=(1, 2)) > solid.sum(axis=(1, 2))
    tops, bottoms = extents(free[has_glyph] if has_glyph.mean() > 1 / 3 else solid)[:, :2].T
    return Band(float(np.quantile(tops, 0.3)), float(np.quantile(bottoms, 0.6)))


def extents(inks: Array) -> Array:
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


def _sampling(count: int, length: int, starts: Floats, steps: Floats) -> Floats:
    """[piece, sample, pixel]: even steps along an axis, each a mean of the pixels near it."""
    places = starts[:, None] + steps[:, None] * (np.arange(count) + 0.5) - 0.5
    widths = np.maximum(steps, 1).astype(np.float32)[:, None, None]
    distances = np.abs(places.astype(np.float32)[:, :, None] - np.arange(length, dtype=np.float32))
    return np.asarray(np.clip((widths + 1) / 2 - distances, 0, 1) / widths)
