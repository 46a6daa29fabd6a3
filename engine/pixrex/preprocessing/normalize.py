"""Normalizing: images of any size, range and polarity become like the training images.

It is a function of the pixels alone, whether they came from a file, an array or a table.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import numpy as np

from pixrex.arrays import Array, Bools, Floats
from pixrex.data.dataset import compact
from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.schema import Size
from pixrex.parallel import blocks, serial_blas
from pixrex.preprocessing.blanks import unclear_strength
from pixrex.preprocessing.glyphs import GlyphFinder
from pixrex.preprocessing.ink import border_ink, border_of
from pixrex.preprocessing.placing import fit_whole

WHITES = (1, 255, 65535)  # by custom
PIXELS_AT_ONCE = 2**18


def normalize(images: Array, shape: Size, normalizer: ImageNormalizer) -> Array:
    """A stack of images of one size, as a stack of the given shape. A blank becomes flat."""
    size = max(1, PIXELS_AT_ONCE // (images.shape[1] * images.shape[2]))
    with serial_blas():
        parts = [_normalize(images[some], shape, normalizer) for some in blocks(len(images), size)]
    return np.concatenate(parts)


def normalize_each(images: Iterable[Array], shape: Size, normalizer: ImageNormalizer) -> Array:
    """The same for images of any sizes."""
    return np.concatenate([normalize(stack, shape, normalizer) for stack in stacks(images)])


def stacks(images: Iterable[Array]) -> Iterator[Array]:
    """Images in their order, with neighbours of one size stacked."""
    for shape, alike in groupby(images, key=lambda image: image.shape):
        while some := list(islice(alike, 1 + PIXELS_AT_ONCE // (shape[0] * shape[1]))):
            yield np.stack(some)


def as_levels(images: Array, low: float, high: float) -> tuple[Floats, Bools]:
    """Images from 0 for black to 1 for white, and which of them were on another scale.

    Those that are far outside the training images' range, or lost in it, follow custom.
    """
    least, most = (end(axis=(1, 2)).astype(np.float64) for end in (images.min, images.max))
    span, is_foreign = high - low or 1, _on_another_scale(images, low, high)
    whites = np.select([most <= white for white in WHITES], WHITES, most)
    blacks = np.where(is_foreign, np.minimum(least, 0), low)
    spans = np.where(is_foreign, whites - blacks, span)
    levels = np.subtract(images, blacks[:, None, None]) / spans[:, None, None]
    return levels.astype(np.float32), is_foreign


def _on_another_scale(images: Array, low: float, high: float) -> Bools:
    least, most = (end(axis=(1, 2)).astype(np.float64) for end in (images.min, images.max))
    span = high - low or 1
    is_far = (most > high + span) | (least < low - span)
    is_foreign: Bools = is_far | ((high >= 10) & (least >= 0) & (most <= 1) & (most > 0))
    return is_foreign


def _are_all_usual(images: Array, normalizer: ImageNormalizer) -> bool:
    """Whether none is on another scale or near to being a negative, which is quick to tell."""
    low, high = normalizer.low, normalizer.high
    borders = (border_ink(images, dark_ink=False) - low) / (high - low or 1)
    inked = 1 - borders if normalizer.dark_ink else borders
    may_turn = normalizer.turns_negatives and (inked > 0.49).any()
    return not (may_turn or _on_another_scale(images, low, high).any())


def _normalize(images: Array, shape: Size, normalizer: ImageNormalizer) -> Array:
    own_size = images.shape[1:] == shape
    is_exempt = own_size and normalizer.scope == "other sizes"
    if is_exempt and _are_all_usual(images, normalizer):
        return compact(images)
    levels, is_foreign = as_levels(images, normalizer.low, normalizer.high)
    if is_exempt and normalizer.turns_negatives:
        is_negative = border_ink(levels, normalizer.dark_ink) > 0.5
        levels[is_negative] = 1 - levels[is_negative]
        is_foreign |= is_negative
    is_blank = unclear_strength(levels) < (0 if is_exempt else normalizer.blank_below)
    levels[is_blank] = 0
    as_they_are = is_exempt or (own_size and not normalizer.finds_ink)
    if as_they_are:
        frames = levels
    elif normalizer.finds_ink:
        frames, dark = GlyphFinder(shape, normalizer).frames(levels)
        inverted = dark if normalizer.polarity == "keep" else normalizer.dark_ink
        np.subtract(1, frames, out=frames, where=np.reshape(inverted, (-1, 1, 1)))
    else:
        pictures = map(_without_margin, levels) if normalizer.trims_margin else levels
        frames = np.stack([fit_whole(picture, shape) for picture in pictures])
    values = normalizer.low + frames.astype(np.float64) * (normalizer.high - normalizer.low)
    if normalizer.whole:
        np.floor(values + 0.501, out=values)  # rounding errors must not decide a half
    if as_they_are:
        exact = ~(is_foreign | is_blank)
        values[exact] = images[exact]
    return compact(values)


def _without_margin(picture: Floats) -> Floats:
    """A flat margin is cut off if a rectangle lies inside it, and not a glyph on that tone."""
    inside = picture != picture[0, 0]
    if border_of(inside).any() or not inside.any():
        return picture
    rows, columns = np.flatnonzero(inside.any(axis=1)), np.flatnonzero(inside.any(axis=0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    is_rectangle = border_of(inside[box]).mean() > 0.8
    return np.ascontiguousarray(picture[box]) if is_rectangle else picture
