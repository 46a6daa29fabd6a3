"""Putting an image, or the glyph in it, into a frame of the model's size."""

import numpy as np
from PIL import Image

from pixrex.arrays import Array, Bools, Floats
from pixrex.data.normalizer import GlyphBox
from pixrex.data.schema import Size
from pixrex.preprocessing.ink import INKED, border_of, centre_of_mass, stroke_width

THIN = 0.6  # of the training strokes' width: thinner ones are widened
FINE_SIDE = 32
RIGHT_SIZE = (0.87, 1.06)  # of the box: scaling such a glyph would blur more than it mends


def fit_whole(image: Floats, shape: Size, backdrop: float | None = None) -> Floats:
    """Scale an image into the frame. What is left over gets the backdrop, or the border's tone."""
    fitted = _scaled(image, shape)
    backdrop = float(np.median(border_of(fitted))) if backdrop is None else backdrop
    return _pasted(fitted, shape, np.array(fitted.shape) / 2, backdrop)


def fit_glyph(glyph: Floats, shape: Size, box: GlyphBox) -> Floats:
    """Scale ink that is cropped to its extent into the box, at full strength."""
    # A small frame is drawn larger first, as half a pixel off centre is much there.
    zoom = max(1, FINE_SIDE // min(shape))
    glyph = _scaled(_widened(glyph, box), (zoom * box.size[0], zoom * box.size[1]))
    centre = centre_of_mass(glyph) if box.centre == "mass" else np.array(glyph.shape) / 2
    centre = centre - zoom * np.array(box.offset)
    frame = _pasted(glyph, (zoom * shape[0], zoom * shape[1]), centre, 0)
    frame = frame.reshape(shape[0], zoom, shape[1], zoom).mean(axis=(1, 3))
    return np.asarray(frame / max(frame.max(), 1e-6))


def slide_glyphs(inks: Floats, shape: Size, box: GlyphBox) -> tuple[Floats, Bools]:
    """Centre a stack of glyphs by whole pixels, and say which are of the right size for that."""
    inked = inks > INKED
    lines: list[Array] = [np.asarray(inked.any(axis=axis)) for axis in (2, 1)]
    starts = np.column_stack([line.argmax(axis=1) for line in lines])
    stops = inks.shape[1:] - np.column_stack([line[:, ::-1].argmax(axis=1) for line in lines])
    fits = is_right_size(stops - starts, box.size) & (stops - starts <= shape).all(axis=1)
    centres = centre_of_mass(inks) if box.centre == "mass" else (starts + stops) / 2
    exact, central = (
        centres - box.offset - np.divide(shape, 2),
        np.subtract(inks.shape[1:], shape) // 2,
    )
    is_near = np.abs(exact - central) <= box.slack + 0.001  # rounding errors must not decide
    wanted = np.where(is_near, central, np.floor(exact + 0.499)).astype(np.int64)
    corners = np.clip(wanted, stops - shape, starts)

    frames = np.zeros((len(inks), *shape), inks.dtype)
    for corner in set(map(tuple, corners[fits].tolist())):
        which = np.flatnonzero(fits & (corners == corner).all(axis=1))
        (top, left), (down, across) = np.maximum(corner, 0), np.maximum(np.negative(corner), 0)
        seen = inks[which, top : corner[0] + shape[0], left : corner[1] + shape[1]]
        frames[which, down : down + seen.shape[1], across : across + seen.shape[2]] = seen
    return frames, fits


def is_right_size(sizes: Array, box: Size) -> Bools:
    """Which of some heights and widths fill a box nearly enough."""
    fills = (sizes / box).max(axis=1)
    return np.asarray((RIGHT_SIZE[0] <= fills) & (fills <= RIGHT_SIZE[1]))


def _widened(glyph: Floats, box: GlyphBox) -> Floats:
    """Thicken a fine pen line, which would fade away when it is scaled down."""
    wanted = box.stroke * (np.array(glyph.shape) / box.size).max()
    width = stroke_width(glyph)
    reach = round((wanted - width) / 2)
    if width >= THIN * wanted or reach < 1:
        return glyph
    from scipy.ndimage import maximum_filter

    return np.asarray(maximum_filter(np.pad(glyph, reach), 2 * reach + 1))


def _scaled(image: Floats, box: Size) -> Floats:
    """Scale an image to fit a box, keeping its aspect."""
    scale = min(box[0] / image.shape[0], box[1] / image.shape[1])
    height, width = (max(1, round(side * scale)) for side in image.shape)
    method = Image.Resampling.BOX if scale <= 0.5 else Image.Resampling.BILINEAR
    return np.asarray(Image.fromarray(image).resize((width, height), method))


def _pasted(image: Floats, shape: Size, centre: Array, backdrop: float) -> Floats:
    """Put a point of an image as near the middle of a frame as it goes without being cut."""
    top, left = (
        min(max(int(side / 2 - place + 0.5), 0), side - length)
        for side, place, length in zip(shape, centre, image.shape, strict=True)
    )
    frame = np.full(shape, backdrop, np.float32)
    frame[top : top + image.shape[0], left : left + image.shape[1]] = image
    return frame
