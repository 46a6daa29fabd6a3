"""Finding the line of text in a grey image: its ink, level and at a usual size."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.errors import NotALineError
from pixrex.lines.framing import Band
from pixrex.lines.lifting import SOLID, lift_text
from pixrex.preprocessing.ink import stroke_width

ROWS = 42  # of a line's ink, with its band in the middle
LEVELS = 255  # of ink, so that a line can be stored in bytes with no loss
USUAL_HEIGHT, KEPT_HEIGHTS = 24, (18, 28)  # of the band; one in this range is not scaled
MOST_LENGTH = 100  # of a line, in heights of its band
LEAST_HEIGHT = 6  # pixels
_TILTS = np.linspace(-0.2, 0.2, 41)  # rows for each column
_SLANTS = np.linspace(-0.4, 0.4, 17)  # columns for each row
_LEAST_GAIN = 1.04  # in sharpness, for a tilt or a slant to be believed
_POINTS = 3000
_THINNEST = 1.6  # pixels across a stroke, once it is scaled


@dataclass(frozen=True)
class TextLine:
    """Ink from 0 to 1, in `ROWS` rows."""

    ink: Floats
    band: Band
    slant: float = 0  # how far right an upright stroke is, for each row further down

    @property
    def length(self) -> float:
        """From the first ink to the last, in heights of the band."""
        return float(np.ptp(np.flatnonzero((self.ink > SOLID).any(axis=0)))) / self.band.height

    def upright(self, share: float = 1) -> Self:
        """The same line without its slant, or without a share of it."""
        if not (shear := share * self.slant):
            return self
        margin = round(abs(shear) * ROWS / 2)
        sheared = Image.fromarray(self.ink).transform(
            (self.ink.shape[1] + 2 * margin, ROWS),
            Image.Transform.AFFINE,
            (1, shear, -margin - shear * ROWS / 2, 0, 1, 0),
            Image.Resampling.BILINEAR,
        )
        return replace(self, ink=np.asarray(sheared), slant=0)


def find_line(name: str, grey: Array) -> TextLine | None:
    """None if the image is blank. Raises NotALineError if it is not one line."""
    _check_length(name, grey.shape[1], grey.shape[0])
    ink = lift_text(grey)
    if not (ink > SOLID).any():
        return None
    ink = _levelled(ink)
    rows, *others = _text_rows(ink > SOLID)
    if others:
        raise NotALineError(f"{name} has more than one line of text. Crop it to one.")
    band = _band_of(ink > SOLID, rows)
    if band.height < LEAST_HEIGHT:
        raise NotALineError(
            f"{name} has no marks that are {LEAST_HEIGHT} pixels high, as reading needs."
            " Crop it to the text, or use a larger image."
        )
    ink, band = _cut_out(name, ink, band)
    ink = np.rint(LEVELS * ink) / np.float32(LEVELS)
    down, across = np.nonzero(ink > SOLID)
    return TextLine(ink, band, _sharpest(across, down, _SLANTS)) if len(down) else None


def _check_length(name: str, length: int, height: float) -> None:
    if length > MOST_LENGTH * height:
        raise NotALineError(
            f"{name} has a line {length / height:,.0f} times as long as it is high, and the limit "
            f"is {MOST_LENGTH}. Cut it into shorter lines."
        )


def _levelled(ink: Floats) -> Floats:
    down, across = np.nonzero(ink > SOLID)
    if np.ptp(across) < 1.5 * np.ptp(down) or not (tilt := _sharpest(down, across, _TILTS)):
        return ink
    image = Image.fromarray(ink)
    turned = image.rotate(np.degrees(np.arctan(tilt)), Image.Resampling.BICUBIC, expand=True)
    return np.asarray(turned).clip(0, 1)


def _sharpest(places: Integers, along: Integers, slopes: Floats) -> float:
    """The slope at which points line up best: that of the sharpest profile, if it is clearly so."""
    if len(places) > _POINTS:
        some = np.random.default_rng(0).choice(len(places), _POINTS, replace=False)
        places, along = places[some], along[some]
    sheared = places - np.rint(slopes[:, None] * (along - along.mean())).astype(np.int64)
    sheared -= sheared.min()
    length = int(sheared.max()) + 1
    bins = sheared + length * np.arange(len(slopes))[:, None]
    profiles = np.bincount(bins.ravel(), minlength=length * len(slopes)).reshape(-1, length)
    sharpness = (profiles * (profiles - 1)).sum(axis=1)
    is_clear = sharpness.max() > _LEAST_GAIN * sharpness[len(slopes) // 2]
    return float(slopes[sharpness.argmax()]) if is_clear else 0.0


def runs_of(marked: Bools) -> Integers:
    """[run, (start, stop)]"""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def _text_rows(solid: Bools) -> list[slice]:
    """The rows of each line of text. A row of text crosses many strokes, and a row between few."""
    crossings = np.count_nonzero(solid[:, 1:] > solid[:, :-1], axis=1) + solid[:, 0]
    bands: list[slice] = []
    for start, stop in runs_of(crossings > 0.2 * crossings.max()).tolist():
        last = bands[-1] if bands else None
        # The segments of a display have gaps too, but narrower ones.
        if last and start - last.stop <= 0.25 * max(stop - start, last.stop - last.start):
            bands[-1] = slice(last.start, stop)
        else:
            bands.append(slice(start, stop))
    main = max(bands, key=lambda rows: int(crossings[rows].sum()))
    height = main.stop - main.start
    is_text = crossings[main].mean() >= 2 and height >= LEAST_HEIGHT
    if not is_text:  # so few strokes may be one character
        return [slice(bands[0].start, bands[-1].stop)]
    return [main, *(rows for rows in bands if rows != main and rows.stop - rows.start > height / 2)]


def _band_of(solid: Bools, rows: slice) -> Band:
    """Where tall characters begin and end, from stretches of the line about one character wide."""
    reach = (rows.stop - rows.start) // 3
    top = max(rows.start - reach, 0)
    near = solid[top : rows.stop + reach]
    starts = np.arange(0, near.shape[1], max(1, 2 * reach))
    inked = np.logical_or.reduceat(near, starts, axis=1)
    inked = inked[:, inked.any(axis=0)]
    tops, bottoms = top + inked.argmax(axis=0), top + len(near) - inked[::-1].argmax(axis=0)
    is_tall = bottoms - tops >= 0.7 * np.quantile(bottoms - tops, 0.9)
    return Band(float(np.quantile(tops[is_tall], 0.3)), float(np.quantile(bottoms[is_tall], 0.6)))


def _cut_out(name: str, ink: Floats, band: Band) -> tuple[Floats, Band]:
    """The ink around the band, in `ROWS` rows, and where the band is then."""
    is_kept = KEPT_HEIGHTS[0] <= band.height <= KEPT_HEIGHTS[1]
    rows = ROWS if is_kept else round(ROWS * band.height / USUAL_HEIGHT)
    top, scale = round((band.top + band.bottom - rows) / 2), ROWS / rows
    columns = np.flatnonzero((ink[max(top, 0) : top + rows] > SOLID).any(axis=0))
    left, right = int(columns[0]) - rows // 8, int(columns[-1]) + 1 + rows // 8
    _check_length(name, int(np.ptp(columns)), band.height)
    image = Image.fromarray(ink).crop((left, top, right, top + rows))
    if not is_kept:
        image = _widened(image, _THINNEST / scale)
        image = image.resize((round(scale * image.width), ROWS), Image.Resampling.HAMMING)
    return np.asarray(image), Band(scale * (band.top - top), scale * (band.bottom - top))


def _widened(image: Image.Image, least: float) -> Image.Image:
    """Thicken a fine pen line, which would fade away when it is scaled down."""
    ink = np.asarray(image)
    if (reach := round((least - stroke_width(ink)) / 2)) < 1:
        return image
    from scipy.ndimage import maximum_filter

    return Image.fromarray(maximum_filter(ink, 2 * reach + 1))
