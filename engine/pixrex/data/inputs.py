"""Whatever a caller passes to a model in Python becomes checked rows."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset, Reading, as_numbers, check_finite, without_channels
from pixrex.data.scale import scale_notes
from pixrex.data.wording import listed, sized
from pixrex.errors import DataError

_NAME = "The input"


def rows_from(inputs: Any, reading: Reading) -> Array:
    """An array of (rows, features), which shares the input's memory where it can.

    Takes one or many of: images or flat rows as numbers, which are used as they are, with a warning
    if their scale is not the training data's; PIL images or paths of image files, which are framed
    as the training images were. Also takes a DataFrame, the path of anything that `load_inputs`
    reads, or a Dataset, which has been read and checked already.
    """
    if isinstance(inputs, Dataset):
        return inputs.values
    if isinstance(inputs, str | os.PathLike):
        from pixrex.data.loading import load_inputs

        rows = load_inputs(os.fspath(inputs), reading).values
    elif pictures := _pictures(inputs):
        from pixrex.data.framing import frame_pictures

        return frame_pictures(_NAME, pictures, reading)
    else:
        rows = _as_rows(_as_array(inputs, reading), reading)
        check_finite(_NAME, rows)
    for note in scale_notes(_NAME, rows, reading):
        warnings.warn(note, stacklevel=3)
    return rows


def is_one_input(array: Array, reading: Reading) -> bool:
    """Whether an array is a single row or image, perhaps with channels, and not a stack of them."""
    with_channels = array.ndim == 3 and array.shape[:2] == reading.shape != array.shape[1:]
    return with_channels or array.shape in ((len(reading.columns),), reading.shape)


def find_columns(source: str, names: Sequence[str], reading: Reading) -> list[int]:
    """Where each of the training data's features is among a table's column names."""
    positions = {name.casefold(): position for position, name in enumerate(names)}
    positions |= {name: position for position, name in enumerate(names)}
    found = [positions.get(name, positions.get(name.casefold())) for name in reading.columns]
    missing = [name for name, place in zip(reading.columns, found, strict=True) if place is None]
    if missing:
        raise DataError(
            f"{source} lacks columns that the training data has: {listed(missing)}. "
            f"It has {listed(names)}."
        )
    return [place for place in found if place is not None]


def _as_array(inputs: Any, reading: Reading) -> Array:
    if hasattr(inputs, "to_frame") and set(reading.columns) <= set(getattr(inputs, "index", ())):
        inputs = inputs.to_frame().T  # one row of a DataFrame
    if hasattr(inputs, "columns"):
        inputs = _feature_columns(inputs, reading)
    try:
        array = np.asarray(inputs.toarray() if hasattr(inputs, "toarray") else inputs)
    except ValueError as error:
        raise DataError(f"The input's rows differ in size. {_takes(reading)}") from error
    if not array.size:
        raise DataError(f"The input is empty. {_takes(reading)}")
    return as_numbers(_NAME, array)


def _feature_columns(frame: Any, reading: Reading) -> Any:
    """A DataFrame's features: by name if it and the training data have names, else by position."""
    names = [str(name).strip() for name in frame.columns]
    numbered = names == [str(number) for number in range(len(names))]
    if set(reading.columns) <= set(names) or (reading.header and not numbered):
        columns = find_columns("The DataFrame", names, reading)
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


def _as_rows(array: Array, reading: Reading) -> Array:
    stack = array[None] if is_one_input(array, reading) else array
    if stack.ndim == 4:
        stack = without_channels(stack)
    if stack.shape[1:] not in ((len(reading.columns),), reading.shape):
        raise DataError(f"The input has shape {array.shape}. {_takes(reading)}")
    return stack.reshape(len(stack), -1)


def _takes(reading: Reading) -> str:
    rows = f"The model takes rows of {len(reading.columns)} values"
    if reading.shape is None:
        return f"{rows}."
    return f"{rows} or arrays of {sized(reading.shape)}; PIL images and files may have any size."
