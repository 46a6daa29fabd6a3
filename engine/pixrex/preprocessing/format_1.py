"""The preparation that models of format 1 were trained with, and so must keep."""

import numpy as np

from pixrex.arrays import Floats
from pixrex.data.normalizer import Format1Glyphs, Format1Normalizer, GlyphBox
from pixrex.data.schema import Size
from pixrex.preprocessing.ink import (
    Extent,
    extent_of,
    ink_evidence,
    lift_ink,
    offset_of,
)
from pixrex.preprocessing.placing import fit_glyph, fit_whole


def normalize_as_format_1(grey: Floats, shape: Size, normalizer: Format1Normalizer) -> Floats:
    """A file's levels, from 0 for black to 1 for white, as an image like the training images."""
    glyphs = normalizer.glyphs
    frame = fit_whole(grey, shape) if glyphs is None else _framed_glyph(grey, shape, glyphs)
    span = normalizer.ink - normalizer.background
    values = normalizer.background + frame.clip(0, 1).astype(np.float64) * span
    return np.asarray(values.round() if normalizer.whole else values)


def _framed_glyph(grey: Floats, shape: Size, glyphs: Format1Glyphs) -> Floats:
    dark_ink = _has_dark_ink(grey, glyphs)
    ink = lift_ink(grey, dark_ink)
    extent = extent_of(ink)
    if extent is None:
        return np.zeros(shape, np.float32)
    if ink.shape == shape and _is_placed(ink, extent, glyphs):
        untouched = 1 - grey if dark_ink else grey
        return untouched if untouched.min() == 0 and untouched.max() > 0.75 else ink
    box = GlyphBox(size=glyphs.box, stroke=glyphs.stroke, centre=glyphs.centre)
    return fit_glyph(ink[extent], shape, box)


def _has_dark_ink(grey: Floats, glyphs: Format1Glyphs) -> bool:
    border, area = ink_evidence(grey)
    if abs(border) >= (0.5 if glyphs.tight else 0.4):
        return border > 0
    sure = not glyphs.tight and border * area > 0 and abs(border) >= 0.1 and abs(area) >= 0.05
    return border + area > 0 if sure or glyphs.dark_ink is None else glyphs.dark_ink


def _is_placed(ink: Floats, extent: Extent, glyphs: Format1Glyphs) -> bool:
    placement = glyphs.placement
    if placement is None:
        return False
    fill = (extent.size / glyphs.box).max()
    drift = np.abs(offset_of(ink, extent, glyphs.centre)).max()
    return bool(
        0.85 * placement.smallest <= fill <= 1.1 * placement.largest
        and drift <= placement.drift + 0.5
    )
