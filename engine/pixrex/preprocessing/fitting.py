"""Fitting the normalizer: how other images must be changed to look like the training images."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.data.schema import Glyphs, ImageNormalizer, Placement, Size
from pixrex.preprocessing.ink import extent_of, guess_dark_ink, lift_ink, plainness, stroke_width
from pixrex.preprocessing.normalize import offset_of

SAMPLE = 200  # images looked at
USUAL_SIDE = 28
KEPT_SIDE = 32  # files that all have one size up to this keep it
PLAIN = 0.6  # of the border is bare background, in the median image of a set of glyphs
FINEST_STROKE = 1.5  # pixels


@dataclass(frozen=True)
class _Measurements:
    """What one training image shows."""

    shape: tuple[int, ...]
    plainness: float
    dark_ink: bool | None  # None where it is in doubt
    size: Array  # of the ink
    offsets: dict[str, Array]  # of the ink from the middle, by either kind of centre
    stroke: float


def fit_to_pictures(greys: Iterable[Floats], shape: Size | None) -> tuple[Size, ImageNormalizer]:
    """The size that image files are brought to, unless it is given, and their normalizer."""
    measured = [_measure(grey, usually_dark=True) for grey in greys]
    shapes = np.array([image.shape for image in measured])
    uniform = bool((shapes == shapes[0]).all())
    if shape is None and uniform and shapes.max() <= KEPT_SIDE:
        shape = (int(shapes[0, 0]), int(shapes[0, 1]))
    inked = [image for image in measured if image.size.all()]
    if not _are_glyphs(inked):
        return shape or _shape_for(shapes), ImageNormalizer()

    dark_ink = _usually_dark(inked, unless_clear=True)
    tight = _are_tight(inked, dark_ink)
    if shape is not None and uniform and shape == measured[0].shape and _are_aligned(inked):
        glyphs = _glyphs_like(inked).model_copy(update={"dark_ink": dark_ink, "tight": tight})
        return shape, ImageNormalizer(glyphs=glyphs)
    if shape is None:
        shape = _shape_for(np.array([image.size for image in inked]))
        if max(shape) < 2 * min(shape) or shape[0] > shape[1]:  # only words need a wide frame
            shape = (USUAL_SIDE, USUAL_SIDE)
    margins = 2 * (min(shape) // 14)
    box = (shape[0] - margins, shape[1] - margins)
    stroke = FINEST_STROKE * min(1, min(shape) / USUAL_SIDE)
    return shape, ImageNormalizer(
        glyphs=Glyphs(box=box, stroke=stroke, dark_ink=dark_ink, tight=tight)
    )


def fit_to_arrays(images: Array) -> ImageNormalizer:
    """The value range, polarity and placing of training images that came as numbers."""
    low, high = float(images.min()), float(images.max())
    sample = sample_of_images(images).astype(np.float64)
    whole = bool((sample == sample.round()).all())
    greys = ((sample - low) / (high - low or 1)).astype(np.float32)
    measured = [_measure(grey, usually_dark=False) for grey in greys]
    inked = [image for image in measured if image.size.all()]
    if not _are_glyphs(inked):
        return ImageNormalizer(background=low, ink=high, whole=whole)
    if _usually_dark(inked, unless_clear=False):
        low, high = high, low
    return ImageNormalizer(background=low, ink=high, whole=whole, glyphs=_glyphs_like(inked))


def sample_of_images(rows: Array) -> Array:
    """As many as fitting looks at."""
    return rows[np.random.default_rng(0).permutation(len(rows))[:SAMPLE]]


def _measure(grey: Floats, usually_dark: bool) -> _Measurements:
    guess, sure = guess_dark_ink(grey)
    dark_ink = guess if sure else None
    ink = lift_ink(grey, guess if sure else usually_dark)
    extent = extent_of(ink)
    if extent is None:
        return _Measurements(grey.shape, 1, dark_ink, np.zeros(2), {}, 0)
    offsets = {centre: offset_of(ink, extent, centre) for centre in ("box", "mass")}
    return _Measurements(
        grey.shape, plainness(grey), dark_ink, extent.size, offsets, stroke_width(ink)
    )


def _are_glyphs(measured: list[_Measurements]) -> bool:
    return bool(measured) and bool(np.median([image.plainness for image in measured]) >= PLAIN)


def _usually_dark(measured: list[_Measurements], unless_clear: bool) -> bool:
    """Whether ink is dark in most images. Those in doubt side with custom."""
    votes = [unless_clear if image.dark_ink is None else image.dark_ink for image in measured]
    return sum(votes) > len(votes) / 2


def _are_tight(measured: list[_Measurements], dark_ink: bool) -> bool:
    """Whether glyphs reach all four edges, and so few seem inverted that those are misjudged."""
    fill_frame = np.mean([(image.size >= np.array(image.shape) - 1).all() for image in measured])
    inverted = np.mean([image.dark_ink is (not dark_ink) for image in measured])
    return bool(fill_frame > 0.5 and inverted < 0.2)


def _are_aligned(measured: list[_Measurements]) -> bool:
    """Whether glyphs were centred and scaled already, so that doing it again would only blur."""
    lengths = np.array([image.size.max() for image in measured])
    scatter = min(_scatter(measured, "box"), _scatter(measured, "mass"))
    fills_frame = lengths.mean() >= 0.6 * min(measured[0].shape)
    return bool(scatter <= 0.8 and lengths.std() <= 0.06 * lengths.mean() and fills_frame)


def _scatter(measured: list[_Measurements], centre: str) -> float:
    return float(np.sqrt(np.mean([image.offsets[centre] ** 2 for image in measured])))


def _glyphs_like(measured: list[_Measurements]) -> Glyphs:
    """The normalizing that makes a glyph as large, as bold and as centred as these."""
    sizes = np.array([image.size for image in measured])
    frame = np.array(measured[0].shape)
    height, width = np.maximum(frame * np.median((sizes / frame).max(axis=1)), 1).round()
    fills = (sizes / (height, width)).max(axis=1)
    by_mass = _scatter(measured, "mass") < _scatter(measured, "box")
    offsets = [image.offsets["mass" if by_mass else "box"] for image in measured]
    return Glyphs(
        box=(int(height), int(width)),
        stroke=float(np.median([image.stroke for image in measured])),
        centre="mass" if by_mass else "box",
        placement=Placement(drift=np.abs(offsets).max(), smallest=fills.min(), largest=fills.max()),
    )


def _shape_for(sizes: Array) -> Size:
    """A frame of the usual area with the median aspect of these heights and widths."""
    stretch = np.sqrt(np.clip(np.median(sizes[:, 0] / sizes[:, 1]), 1 / 8, 8))
    return round(USUAL_SIDE * stretch), round(USUAL_SIDE / stretch)
