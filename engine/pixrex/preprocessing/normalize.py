"""Normalizing an image: it is brought to one size, with a glyph cropped to its ink and centred."""

import numpy as np
from PIL import Image

from pixrex.arrays import Array, Floats
from pixrex.data.schema import Glyphs, ImageNormalizer, Size
from pixrex.preprocessing.ink import (
    Extent,
    border_of,
    centre_of_mass,
    extent_of,
    guess_dark_ink,
    lift_ink,
    stroke_width,
)

THIN = 0.6  # of the training strokes' width: thinner ones are widened
FINE_SIDE = 32


def offset_of(ink: Floats, extent: Extent, centre: str) -> Array:
    """How far down and right of the image's middle a glyph's centre is."""
    place = centre_of_mass(ink) if centre == "mass" else extent.middle
    return np.asarray(place - np.array(ink.shape) / 2)


def normalize(grey: Floats, shape: Size, normalizer: ImageNormalizer) -> Floats:
    """An image of the given shape, from 0 for background to 1 for ink."""
    glyphs = normalizer.glyphs
    if glyphs is None:
        fitted = _fit(grey, shape)
        return _paste(fitted, shape, np.array(fitted.shape) / 2, np.median(border_of(fitted)))

    dark_ink, sure = guess_dark_ink(grey, glyphs.tight)
    if not sure and glyphs.dark_ink is not None:
        dark_ink = glyphs.dark_ink
    ink = lift_ink(grey, dark_ink)
    extent = extent_of(ink)
    if extent is None:
        return np.zeros(shape, np.float32)
    if ink.shape == shape and _is_placed(ink, extent, glyphs):
        # A training image that was saved as a file comes back with the values that it had.
        untouched = 1 - grey if dark_ink else grey
        return untouched if untouched.min() == 0 and untouched.max() > 0.75 else ink

    # A small frame is drawn larger first, as half a pixel off centre is much there.
    zoom = max(1, FINE_SIDE // min(shape))
    glyph = _fit(_widen(ink[extent], glyphs), (zoom * glyphs.box[0], zoom * glyphs.box[1]))
    centre = centre_of_mass(glyph) if glyphs.centre == "mass" else np.array(glyph.shape) / 2
    frame = _paste(glyph, (zoom * shape[0], zoom * shape[1]), centre, 0)
    frame = frame.reshape(shape[0], zoom, shape[1], zoom).mean(axis=(1, 3))
    return np.asarray(frame / max(frame.max(), 1e-6))


def _is_placed(ink: Floats, extent: Extent, glyphs: Glyphs) -> bool:
    """Whether a glyph lies as the training glyphs do, give or take what a sample misses."""
    placement = glyphs.placement
    if placement is None:
        return False
    fill = (extent.size / glyphs.box).max()
    drift = np.abs(offset_of(ink, extent, glyphs.centre)).max()
    return bool(
        0.85 * placement.smallest <= fill <= 1.1 * placement.largest
        and drift <= placement.drift + 0.5
    )


def _widen(glyph: Floats, glyphs: Glyphs) -> Floats:
    """Thicken a fine pen line, which would fade away when it is scaled down."""
    wanted = glyphs.stroke * (np.array(glyph.shape) / glyphs.box).max()
    width = stroke_width(glyph)
    reach = round((wanted - width) / 2)
    if width >= THIN * wanted or reach < 1:
        return glyph
    from scipy.ndimage import maximum_filter

    return np.asarray(maximum_filter(np.pad(glyph, reach), 2 * reach + 1))


def _fit(image: Floats, box: Size) -> Floats:
    """Scale an image to fit a box, keeping its aspect."""
    scale = min(box[0] / image.shape[0], box[1] / image.shape[1])
    height, width = (max(1, round(side * scale)) for side in image.shape)
    method = Image.Resampling.BOX if scale <= 0.5 else Image.Resampling.BILINEAR
    return np.asarray(Image.fromarray(image).resize((width, height), method))


def _paste(image: Floats, shape: Size, centre: Array, backdrop: float) -> Floats:
    """Put a point of an image as near the middle of a frame as it goes without being cut."""
    top, left = (
        min(max(int(side / 2 - place + 0.5), 0), side - length)
        for side, place, length in zip(shape, centre, image.shape, strict=True)
    )
    frame = np.full(shape, backdrop, np.float32)
    frame[top : top + image.shape[0], left : left + image.shape[1]] = image
    return frame
