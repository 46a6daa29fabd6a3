"""Image files of any mode become upright grey arrays, and then rows like the training rows."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from pixrex.arrays import Array, Floats
from pixrex.data.dataset import compact
from pixrex.data.limits import MAX_FILE_PIXELS, check_size
from pixrex.data.schema import ImageNormalizer, InputSchema
from pixrex.errors import DataError
from pixrex.preprocessing.normalize import normalize

Picture = Path | Image.Image

WORKING_SIDE = 1024  # larger images are reduced to between this and twice this
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "GIF", "WEBP", "PPM")


def read_pictures(name: str, pictures: Sequence[Picture] | Array, schema: InputSchema) -> Array:
    """A row for each picture, in the size, range and polarity of the training rows."""
    if schema.shape is None:
        raise DataError(
            f"{name} holds images, but the training data is {len(schema.columns)} columns that "
            "are not an image. Give a table, or train with --shape."
        )
    check_size(name, len(pictures), len(schema.columns))
    normalizer = schema.normalizer or ImageNormalizer()
    in_bytes = normalizer.whole and all(
        0 <= end <= 255 for end in (normalizer.background, normalizer.ink)
    )
    rows = np.empty((len(pictures), len(schema.columns)), np.uint8 if in_bytes else np.float64)
    for row, picture in zip(rows, pictures, strict=True):
        levels = normalize(read_grey(picture), schema.shape, normalizer).ravel().clip(0, 1)
        values = normalizer.background + levels.astype(np.float64) * (
            normalizer.ink - normalizer.background
        )
        row[:] = values.round() if normalizer.whole else values
    return compact(rows)


def read_grey(picture: Picture) -> Floats:
    """An image or an image file as a viewer would show it, from 0 for black to 1 for white."""
    if isinstance(picture, Image.Image):
        return _grey(ImageOps.exif_transpose(picture))
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            picture.open("rb") as file,  # given a path, Pillow garbles a rotated, raw TIFF
            Image.open(file, formats=_FORMATS) as image,
        ):
            if image.width * image.height > MAX_FILE_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (WORKING_SIDE, WORKING_SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            return _grey(image)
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


def _grey(image: Image.Image) -> Floats:
    deep = image.mode.startswith(("I", "F"))
    mode = "F" if deep else "LA" if image.has_transparency_data else "L"
    converted = image.convert(mode) if image.mode != "LAB" else image.getchannel("L")
    if (factor := max(image.size) // WORKING_SIDE) > 1:
        converted = converted.reduce(factor)
    values = np.asarray(converted, np.float32)
    if deep:
        # Only 16-bit files say what white is; floats and 32-bit integers follow custom.
        values = np.nan_to_num(values, posinf=0, neginf=0)
        peak = float(np.abs(values).max())
        whites = (65535,) if ";16" in image.mode else (1, 255, 65535)
        return values / np.float32(next((white for white in whites if peak <= white), peak))
    values /= 255
    return _on_backdrop(values[..., 0], values[..., 1]) if mode == "LA" else values


def _on_backdrop(grey: Floats, opacity: Floats) -> Floats:
    """Fill in what is transparent, so that ink of any colour stands out."""
    visible = grey[opacity > opacity.max() / 2]
    if not visible.size:
        return np.ones_like(grey)
    usual = float(np.median(visible))
    has_own_background = visible.size > 0.7 * grey.size and np.ptp(visible) > 0.25
    backdrop = usual if has_own_background else float(usual < 0.5)
    return grey * opacity + backdrop * (1 - opacity)
