"""Images of whole lines, from files, folders, tables or Python, with any texts that they have."""

import os
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from pixrex.arrays import Array
from pixrex.data.colour import without_channels
from pixrex.data.dataset import as_numbers, check_finite
from pixrex.data.labels import as_text
from pixrex.data.limits import MAX_FILE_PIXELS
from pixrex.data.schema import InputSchema
from pixrex.data.splits import hold_out, stratified_sample
from pixrex.errors import DataError
from pixrex.io.loading import read_test, request_for, with_copies_grouped
from pixrex.io.pictures import Picture, read_pixels
from pixrex.io.readers import read_source
from pixrex.io.source import ImageFiles, Request, SourceRows, is_image_name
from pixrex.settings.common import DataSettings

_NO_COLUMNS = InputSchema(columns=())
_FEWEST_LINES = 4


class LineImage(NamedTuple):
    """An image that has not been decoded yet."""

    name: str
    content: Picture | Array

    def grey(self) -> Array:
        if isinstance(self.content, Path | Image.Image):
            return read_pixels(self.content)
        array = as_numbers(self.name, self.content)
        if not _is_image(array) or not 0 < array.size <= 4 * MAX_FILE_PIXELS:
            raise DataError(
                f"{self.name} has shape {array.shape}. A line is an image of (height, width) or "
                f"(height, width, channels), with at most {MAX_FILE_PIXELS:,} pixels."
            )
        grey = without_channels(array[None])[0] if array.ndim == 3 else array
        check_finite(self.name, grey)
        return read_pixels(Image.fromarray(grey.astype(np.float32)))


class LineFiles(NamedTuple):
    """Training and test lines."""

    train: ImageFiles
    test: ImageFiles
    notes: tuple[str, ...]
    origin: str  # of the test lines


def is_one_image(inputs: Any) -> bool:
    """Whether inputs are a single image, rather than a list, a stack, a folder or a table."""
    if isinstance(inputs, str | os.PathLike):
        return is_image_name(os.fspath(inputs))
    if isinstance(inputs, list | tuple):  # of rows of numbers, or of images
        return bool(inputs) and isinstance(inputs[0], list | tuple) and np.ndim(inputs[0]) == 1
    return not isinstance(inputs, np.ndarray) or inputs.ndim < 2 or _is_image(inputs)


def line_images(inputs: Any) -> list[LineImage]:
    """Takes one or many of: paths, PIL images and arrays. Also takes a folder or a table."""
    if is_one_image(inputs):
        return [_line_image("The image", inputs)]
    if isinstance(inputs, str | os.PathLike):
        return images_of(read_line_inputs(os.fspath(inputs)))
    return [_line_image(f"Image {number}", each) for number, each in enumerate(inputs, 1)]


def images_of(files: ImageFiles) -> list[LineImage]:
    return [LineImage(str(path), path) for path in files.paths]


def read_line_inputs(name: str) -> ImageFiles:
    """Lines for a model to read; of a source with its own split, the test part."""
    source = read_source(name, Request(like=_NO_COLUMNS, wants_lines=True))
    files = as_line_files(source.test or source.rows)
    # The subfolders of inputs sort them, and are no texts.
    folders = np.strings.add(files.labels, "/")
    is_sorted = len(folders) and all(map(str.startswith, files.ids.tolist(), folders.tolist()))
    return replace(files, labels=files.labels[:0]) if is_sorted else files


def split_line_files(settings: DataSettings) -> LineFiles:
    """The labelled lines of a run. A line, and any copies of it, are on one side of the split."""
    source = read_source(settings.data, request_for(settings))
    train, notes, test = as_line_files(source.rows), list(source.notes), source.test
    origin = "those that the data marks as such"
    if settings.group_copies:
        train = as_line_files(with_copies_grouped(train, False, notes))
    if settings.test is not None:
        test, more = read_test(settings, settings.test, _NO_COLUMNS)
        notes, origin = [*notes, *more], f"those of {settings.test}"
    elif test is None or not len(test.labels):
        alike = np.zeros(len(train), np.int64)
        if len(train) < _FEWEST_LINES:
            raise DataError(f"{train.name} has fewer than {_FEWEST_LINES} lines. Add more.")
        kept, held = hold_out(alike, train.groups, settings.test_share, False, settings.seed)
        train, test = train.take(np.sort(kept)), train.take(np.sort(held))
        origin = "drawn at random, in whole lines (--test-share)"
    some = stratified_sample(np.zeros(len(train)), settings.limit or len(train), settings.seed)
    return LineFiles(train.take(some), as_line_files(test), tuple(dict.fromkeys(notes)), origin)


def as_line_files(rows: SourceRows) -> ImageFiles:
    """The files, with one space between the words of each text."""
    if not isinstance(rows, ImageFiles):
        raise DataError(
            f"{rows.name} holds no image files. Lines are image files, in a folder or named in a "
            "table."
        )
    texts = (unicodedata.normalize("NFC", text) for text in as_text(rows.labels).tolist())
    return replace(rows, labels=np.array([" ".join(text.split()) for text in texts], str))


def _line_image(name: str, item: Any) -> LineImage:
    if isinstance(item, str | os.PathLike):
        return LineImage(os.fspath(item), Path(item))
    return LineImage(name, item if isinstance(item, Image.Image) else np.asarray(item))


def _is_image(array: Array) -> bool:
    return array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
