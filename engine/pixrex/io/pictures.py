"""Image files of any mode become upright grey arrays."""

import struct
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from pixrex.arrays import Floats
from pixrex.data.colour import hidden_picture, on_backdrop
from pixrex.data.limits import MAX_FILE_PIXELS
from pixrex.errors import DataError
from pixrex.preprocessing.normalize import WHITES

Picture = Path | Image.Image

WORKING_SIDE = 1024  # larger images are reduced to between this and twice this
_THINNEST = 64  # but a long, thin image keeps this many pixels across
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "GIF", "WEBP", "PPM")
_DULL = 13  # the most that brightness can vary, as a standard deviation, and yet hide a picture
_ORIENTATION = 0x0112
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class _Decoded(NamedTuple):
    values: Floats
    white: float
    opacity: Floats | None = None


def read_pixels(picture: Picture) -> Floats:
    """An image or an image file as a viewer would show it, in the numbers that it holds."""
    values, white, opacity = _decode(picture)
    if opacity is None:
        return values
    return (on_backdrop(values / white, opacity / white) * white).round()


def read_grey(picture: Picture) -> Floats:
    """The same, from 0 for black to 1 for white."""
    values, white, opacity = _decode(picture)
    levels = values / np.float32(white)
    return levels if opacity is None else on_backdrop(levels, opacity / np.float32(white))


def _decode(picture: Picture) -> _Decoded:
    if isinstance(picture, Image.Image):
        return _grey(_upright(picture))
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            picture.open("rb") as file,  # given a path, Pillow garbles a rotated, raw TIFF
            Image.open(file, formats=_FORMATS) as image,
        ):
            if image.width * image.height > MAX_FILE_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (WORKING_SIDE, WORKING_SIDE))
            return _grey(_upright(image))
    except Image.DecompressionBombError as error:
        raise DataError(
            f"{picture} has more than the limit of {MAX_FILE_PIXELS:,} pixels. Crop or shrink it."
        ) from error
    except FileNotFoundError as error:
        raise DataError(f"{picture} does not exist.") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        is_unknown = isinstance(error, UnidentifiedImageError)
        cause = "not PNG, JPEG, BMP or TIFF" if is_unknown else error
        raise DataError(
            f"{picture} cannot be read as an image ({cause}). Replace or remove it."
        ) from error


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` writes the EXIF block again, and fails on any mistyped tag."""
    image.load()  # which turns a TIFF, and drops its tag
    try:
        turn = _TURNS.get(image.getexif().get(_ORIENTATION, 1))
    except (struct.error, SyntaxError, TypeError, ValueError):  # a viewer would ignore it too
        return image
    return image if turn is None else image.transpose(turn)


def _grey(image: Image.Image) -> _Decoded:
    deep = image.mode.startswith(("I", "F"))
    mode = "F" if deep else "LA" if image.has_transparency_data else "L"
    converted = image.convert(mode) if image.mode != "LAB" else image.getchannel("L")
    factor = max(1, min(max(image.size) // WORKING_SIDE, min(image.size) // _THINNEST))
    values = np.asarray(converted.reduce(factor) if factor > 1 else converted, np.float32)
    if deep:
        # Only 16-bit files say what white is; floats and 32-bit integers follow custom.
        values = np.nan_to_num(values, posinf=0, neginf=0)
        peak = float(np.abs(values).max())
        whites = (65535,) if ";16" in image.mode else WHITES
        return _Decoded(values, next((white for white in whites if peak <= white), peak))
    grey = values[..., 0] if mode == "LA" else values
    if image.mode in ("RGB", "RGBA", "P", "CMYK") and grey.std() < _DULL:
        hidden = hidden_picture(np.asarray(image.convert("RGB").reduce(factor)), grey)
        grey = grey if hidden is None else hidden.round()
    return _Decoded(grey, 255, values[..., 1] if mode == "LA" else None)
