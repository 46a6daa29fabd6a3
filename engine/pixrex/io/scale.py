"""Noticing numbers that are not on the training images' scale."""

import numpy as np

from pixrex.arrays import Array
from pixrex.data.normalizer import Format1Normalizer
from pixrex.data.schema import InputSchema
from pixrex.preprocessing.ink import border_of

RANGE_RATIO = 10  # of two spans of pixel values; 0-1, 0-16 and 0-255 are further apart
SAMPLE = 200  # rows looked at
MIN_ROWS = 20  # without ink and background in each, fewer may span little of the range by chance


def scale_notes(name: str, rows: Array, schema: InputSchema) -> list[str]:
    """What to say of images with another range, such as 0-1 for 0-255, or another background."""
    normalizer = schema.normalizer
    if normalizer is None or schema.shape is None:
        return []
    if isinstance(normalizer, Format1Normalizer):
        background, ink = normalizer.background, normalizer.ink
    else:
        background, ink = sorted((normalizer.low, normalizer.high), reverse=normalizer.dark_ink)
    are_glyphs, is_mended = schema.finds_ink, schema.takes_any_size
    low, high = sorted((background, ink))
    if not are_glyphs and (low < 0 or high > 255):
        return []  # measurements whose number happens to be a square
    sample = rows[:: 1 + len(rows) // SAMPLE].astype(np.float64)
    if low == high or not np.ptp(sample):
        return []

    found = None
    narrowest = 1 / RANGE_RATIO if are_glyphs or len(rows) >= MIN_ROWS else 0
    if not narrowest < np.ptp(sample) / (high - low) < RANGE_RATIO:
        found = f"values from {rows.min():g} to {rows.max():g}", f"{low:g} to {high:g}"
    elif are_glyphs and not is_mended:
        borders = border_of(sample.reshape(-1, *schema.shape).transpose(1, 2, 0))
        inked = (borders - background) / (ink - background)
        if np.mean(inked > 0.5) > 0.8 or np.median(inked) < -0.25:
            found = f"a background of {np.median(borders):g}", f"one of {background:g}"
    if found is None:
        return []
    remedy = (
        "Images that seem to be on another scale are rescaled."
        if is_mended
        else "If its scale differs, convert it: this model rescales only image files."
    )
    return [f"{name} has {found[0]}, but the training data has {found[1]}. {remedy}"]
