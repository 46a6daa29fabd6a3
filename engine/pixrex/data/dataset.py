"""Rows of numbers with their labels, whatever they were read from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import isqrt
from typing import Self

import numpy as np

from pixrex.arrays import Array
from pixrex.data.colour import without_channels
from pixrex.data.encoding import Levels
from pixrex.data.limits import MAX_PIXELS, check_size
from pixrex.data.schema import InputSchema, Size
from pixrex.errors import DataError
from pixrex.wording import sized


@dataclass(frozen=True)
class Dataset:
    """Rows of finite numbers. Images are flattened row after row."""

    name: str  # for messages
    values: Array  # (rows, features)
    labels: Array  # integers where every label is written as one, else text; empty if unlabelled
    ids: Array  # text that names each row: a file name, an ID, or a row number
    schema: InputSchema
    groups: Array | None = None
    notes: tuple[str, ...] = ()  # of inputs to a model: how they were read, and what was skipped
    levels: Levels | None = None  # set while a table's values await encoding: see `Cells`

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of an image."""
        if self.schema.shape is None:
            pixels = self.values.shape[1]
            check_size(self.name, len(self), 1, pixels)
            width = max(side for side in range(1, isqrt(pixels) + 1) if pixels % side == 0)
            why = (
                "columns, but neighbours among them are not alike, as pixels are"
                if square_shape(pixels)
                else "pixel columns, which is not a square image of at least 4x4"
            )
            raise DataError(
                f"{self.name} has {pixels} {why}. Give its size, e.g. --shape "
                f"{pixels // width}x{width}. For columns that are not pixels, use pixrex select."
            )
        return self.schema.shape

    @property
    def images(self) -> Array:
        """The rows as a stack of images."""
        return self.values.reshape(len(self), *self.shape)

    def take(self, rows: Array | slice) -> Self:
        """Some of the rows."""
        return replace(
            self,
            values=self.values[rows],
            labels=self.labels[rows] if len(self.labels) else self.labels,
            ids=self.ids[rows],
            groups=None if self.groups is None else self.groups[rows],
        )


def from_array(
    name: str, array: Array, labels: Array | None, shape: Size | None, levels: Levels | None = None
) -> Dataset:
    """Flat rows or a stack of images as a dataset, with its rows and features numbered.

    With `levels`, even none, the rows are a table's and may have gaps.
    """
    array = as_numbers(name, array)
    if array.ndim == 4:
        array = without_channels(array)
    if array.ndim not in (2, 3) or not array.size:
        raise DataError(
            f"{name} holds an array of shape {array.shape}. "
            "It must hold rows (n, features) or images (n, height, width)."
        )
    values = array.reshape(len(array), -1)
    check_size(name, *array.shape)
    if levels is None:
        check_finite(name, values)
    if labels is not None and len(labels) != len(values):
        raise DataError(f"{name} has {len(values):,} rows but {len(labels):,} labels.")
    if array.ndim == 3:
        if shape not in (None, array.shape[1:]):
            raise DataError(
                f"{name} holds images of {sized(array.shape[1:])}, not {sized(shape or ())}. "
                "Leave --shape out."
            )
        shape = (array.shape[1], array.shape[2])
        columns = pixel_names(shape)
    else:
        shape = None if levels else _folding(name, values.shape[1], shape)
        columns = tuple(f"x{number}" for number in range(1, values.shape[1] + 1))
    labels = np.empty(0, np.int64) if labels is None else labels
    schema = InputSchema(columns=columns, shape=shape)
    return Dataset(name, compact(values), labels, _row_numbers(len(values)), schema, levels=levels)


def already_read(values: Array, schema: InputSchema) -> Dataset:
    """Rows that a model takes as they are, since they have been normalized once."""
    return Dataset("The input", values, np.empty(0, np.int64), np.full(len(values), ""), schema)


def pixel_names(shape: Size) -> tuple[str, ...]:
    """A name for each pixel, by its row and column from 0."""
    return tuple(f"pixel_{row}_{column}" for row, column in np.ndindex(shape))


def square_shape(features: int) -> Size | None:
    """The square image of so many pixels, if there is one of at least 4x4."""
    side = isqrt(max(features, 0))
    return (side, side) if side >= 4 and side * side == features else None


def compact(values: Array) -> Array:
    """The same values in bytes where they fit, or else in float64."""
    if values.size and values.min() >= 0 and values.max() <= 255:
        small = values.astype(np.uint8, order="C", copy=False)
        if small is values or np.array_equal(small, values):
            return small
    return values.astype(np.float64, order="C", copy=False)


def as_numbers(name: str, array: Array) -> Array:
    """The array itself if it holds real numbers, or else its conversion to them."""
    if array.dtype.kind in "iuf":
        return array
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    if array.dtype.kind in "OUS":
        with suppress(TypeError, ValueError):
            return array.astype(np.float64)
    raise DataError(f"{name} holds values that are not real numbers.")


def check_finite(name: str, values: Array) -> None:
    """Refuse NaN and infinity."""
    if values.dtype.kind == "f" and not np.isfinite([values.min(), values.max()]).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        value = "NaN" if np.isnan(values[row, column]) else "infinity"
        raise DataError(
            f"{name} has {value} in row {row + 1}, column {column + 1}. "
            "Fill it in or remove the row."
        )


def _row_numbers(rows: int) -> Array:
    """1, 2, 3 as text. Writing their digits is many times quicker than NumPy's conversion."""
    width = len(str(rows))
    characters = np.zeros((rows, width), np.uint8)
    for length in range(1, width + 1):
        alike = characters[10 ** (length - 1) - 1 : 10**length - 1]
        for place in range(length):
            digits = np.arange(ord("1") if place == 0 else ord("0"), ord("9") + 1, dtype=np.uint8)
            cycle = digits.repeat(10 ** (length - 1 - place))
            alike[:, place] = np.tile(cycle, len(alike) // len(cycle) + 1)[: len(alike)]
    return characters.astype(np.uint32).view(f"U{width}")[:, 0]


def _folding(name: str, features: int, shape: Size | None) -> Size | None:
    if shape is not None and shape[0] * shape[1] != features:
        raise DataError(
            f"{name} has {features:,} values a row, but an image of {sized(shape)} has "
            f"{shape[0] * shape[1]:,}. Check the shape, and which columns are pixels."
        )
    return shape or (square_shape(features) if features <= MAX_PIXELS else None)
