"""The ink of a line of text, without the background's tone, light, grain and ruling.

Light may change much along a line, so everything is measured near each place.
"""

import numpy as np

from pixrex.arrays import Array, Floats

SOLID = 0.4  # of full ink
_INVISIBLE = 0.015  # of the brightest value
_CLEAR_OF_GRAIN = 3.5  # standard deviations, before the grain is smoothed
_FAINTEST = 0.4  # of the strongest ink: what is weaker is not brought to full strength


def lift_text(grey: Array) -> Floats:
    """Ink from 0 to 1, be it dark or light. All zeros if the image is blank."""
    from scipy import ndimage  # slow to import

    image = _within_rim(grey.astype(np.float32))
    reach = max(min(image.shape), 8)
    brightest, grain = float(np.abs(image).max()), _grain(image)
    if grain:
        image = ndimage.gaussian_filter(image, max(0.7, reach / 100), truncate=2.5)
    middle = tuple(slice(side // 8, side - side // 8) for side in image.shape)
    details = (image - ndimage.uniform_filter(image, reach))[middle]
    if (
        np.vdot(details * details, details) < 0
    ):  # strokes are the rarer tone, and so the further out
        image = -image
    # Background is whatever is broader than a stroke, or longer than a character.
    ink = image - np.maximum(
        ndimage.grey_opening(image, reach // 2 | 1),
        ndimage.grey_opening(image, (1, 2 * reach + 1)),
    )
    bare = float(np.quantile(ink[::2, ::2], 0.4))
    ink -= bare
    if ink.max() <= max(_CLEAR_OF_GRAIN * grain, _INVISIBLE * brightest):
        return np.zeros(ink.shape, np.float32)
    peaks = np.maximum(ink.max(axis=0), _FAINTEST * ink.max())
    ink /= ndimage.uniform_filter1d(ndimage.maximum_filter1d(peaks, reach), reach // 2)
    if bare or grain:  # a photograph's strokes fade out, where drawn ones end
        ink = (ink - 0.2) / 0.65
    return _without_frame(ink.clip(0, 1))


def _within_rim(image: Floats) -> Floats:
    """Without any rim of another tone that runs along all four edges, as around a display."""
    height, width = image.shape
    middle = image[height // 3 : height - height // 3, width // 4 : width - width // 4]
    differences = np.abs(image - np.median(middle))
    is_other = differences > differences.max() / 3
    rows, columns = (np.flatnonzero(is_other.mean(axis=axis) < 0.95) for axis in (1, 0))
    if min(len(rows), len(columns)) < 8 or min(rows[0], columns[0]) == 0:
        return image
    if rows[-1] == height - 1 or columns[-1] == width - 1:
        return image
    trim = 1 + len(rows) // 40  # the rim's blurred edge
    return image[rows[0] + trim : rows[-1] + 1 - trim, columns[0] + trim : columns[-1] + 1 - trim]


def _grain(image: Floats) -> float:
    """The standard deviation of the noise, from the flatter half of the image."""
    if min(image.shape) < 2:
        return 0
    some = image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2]
    twists = some[::2, ::2] - some[::2, 1::2] - some[1::2, ::2] + some[1::2, 1::2]
    return float(np.median(np.abs(twists))) / 1.35


def _without_frame(ink: Floats) -> Floats:
    """Erase what is left of a box or a display's rim: strokes far taller than all between them."""
    from scipy import ndimage

    blots, count = ndimage.label(ink > SOLID / 2, np.ones((3, 3)))
    if count < 3:
        return ink
    places = np.array([(r.start, r.stop, c.start, c.stop) for r, c in ndimage.find_objects(blots)])
    top, bottom, left, right = places.T
    is_large = (bottom - top) > 0.2 * (bottom - top).max()
    is_outer = is_large & ((left == left[is_large].min()) | (right == right[is_large].max()))
    inner = is_large & ~is_outer
    if inner.sum() < 2:
        return ink
    margin = 0.08 * (bottom[inner].max() - top[inner].min())
    is_frame = (
        is_outer & (top < top[inner].min() - margin) & (bottom > bottom[inner].max() + margin)
    )
    is_both_ends = is_frame[is_outer].all()
    return np.where(np.append(False, is_frame & is_both_ends)[blots], np.float32(0), ink)
