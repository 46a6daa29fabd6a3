"""Whatever a caller passes to a model in Python becomes checked rows."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset, as_numbers, check_finite, without_channels
from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.io.scale import scale_notes
from pixrex.wording import listed, sized

_NAME = "The input"


def rows_from(inputs: Any, schema: InputSchema) -> Array:
    """An array of (rows, features), which shares the input's memory where it can.

    Takes one or many of: images or flat rows as numbers, which are used as they are, with a warning
    if their scale is not the training data's; PIL images or paths of image files, which are
    normalized as the training images were. Also takes a DataFrame, the path of anything that
    `load_inputs` reads, or a Dataset, which has been read and checked already.
    """
    if isinstance(inputs, Dataset):
        return inputs.values
    if isinstance(inputs, str | os.PathLike):
        from pixrex.io.loading import load_inputs

        rows = load_inputs(os.fspath(inputs), schema).values
    elif pictures := _pictures(inputs):
        from pixrex.io.pictures import read_pictures

        return read_pictures(_NAME, pictures, schema)
    else:
        rows = _as_rows(_as_array(inputs, schema), schema)
        check_finite(_NAME, rows)
    for note in scale_notes(_NAME, rows, schema):
        warnings.warn(note, stacklevel=3)
    return rows


def is_one_input(array: Array, schema: InputSchema) -> bool:
    """Whether an array is a single row or image, perhaps with channels, and not a stack of them."""
    with_channels = array.ndim == 3 and array.shape[:2] == schema.shape != array.shape[1:]
    return with_channels or array.shape in ((len(schema.columns),), schema.shape)


def find_columns(source: str, names: Sequence[str], schema: InputSchema) -> list[int]:
    """Where each of the training data's features is among a table's column names."""
    positions = {name.casefold(): position for position, name in enumerate(names)}
    positions |= {name: position for position, name in enumerate(names)}
    found = [positions.get(name, positions.get(name.casefold())) for name in schema.columns]
    missing = [name for name, place in zip(schema.columns, found, strict=True) if place is None]
    if missing:
        raise DataError(
            f"{source} lacks columns that the training data has: {listed(missing)}. "
            f"It has {listed(names)}."
        )
    return [place for place in found if place is not None]


def _as_array(inputs: Any, schema: InputSchema) -> Array:
    if hasattr(inputs, "to_frame") and set(schema.columns) <= set(getattr(inputs, "index", ())):
        inputs = inputs.to_frame().T  # one row of a DataFrame
    if hasattr(inputs, "columns"):
        inputs = _feature_columns(inputs, schema)
    try:
        array = np.asarray(inputs.toarray() if hasattr(inputs, "toarray") else inputs)
    except ValueError as error:
        raise DataError(f"The input's rows differ in size. {_takes(schema)}") from error
    if not array.size:
        raise DataError(f"The input is empty. {_takes(schema)}")
    return as_numbers(_NAME, array)


def _feature_columns(frame: Any, schema: InputSchema) -> Any:
    """A DataFrame's features: by name if it and the training data have names, else by position."""
    names = [str(name).strip() for name in frame.columns]
    numbered = names == [str(number) for number in range(len(names))]
    if set(schema.columns) <= set(names) or (schema.header and not numbered):
        columns = find_columns("The DataFrame", names, schema)
        return frame if columns == list(range(len(names))) else frame.iloc[:, columns]
    return frame


def _pictures(inputs: Any) -> list[Any]:
    """The inputs as a list of paths and PIL images, if that is what they are."""
    if _is_pil_image(inputs):
        return [inputs]
    if getattr(inputs, "ndim", 1) != 1 or not hasattr(inputs, "__len__"):
        return []
    if not all(isinstance(item, str | os.PathLike) or _is_pil_image(item) for item in inputs):
        return []
    return [item if _is_pil_image(item) else Path(item) for item in inputs]


def _is_pil_image(item: Any) -> bool:
    return hasattr(item, "getbands")


def _as_rows(array: Array, schema: InputSchema) -> Array:
    stack = array[None] if is_one_input(array, schema) else array
    if stack.ndim == 4:
        stack = without_channels(stack)
    if stack.shape[1:] not in ((len(schema.columns),), schema.shape):
        raise DataError(f"The input has shape {array.shape}. {_takes(schema)}")
    return stack.reshape(len(stack), -1)


def _takes(schema: InputSchema) -> str:
    rows = f"The model takes rows of {len(schema.columns)} values"
    if schema.shape is None:
        return f"{rows}."
    return f"{rows} or arrays of {sized(schema.shape)}; PIL images and files may have any size."
