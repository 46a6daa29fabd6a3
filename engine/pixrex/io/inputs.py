"""Whatever a caller passes to a model in Python becomes checked rows."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from pixrex.arrays import Array
from pixrex.data.colour import without_channels
from pixrex.data.dataset import Dataset, as_numbers, check_finite
from pixrex.data.encoding import Cells
from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.io.images import normalize_numbers, read_pictures
from pixrex.io.loading import read_inputs
from pixrex.io.scale import scale_notes
from pixrex.io.source import find_columns
from pixrex.wording import sized

_NAME = "The input"


def rows_from(inputs: Any, schema: InputSchema) -> Array:
    """An array of (rows, features), with images normalized as the training images were.

    Takes one or many of: images or flat rows as numbers, with a warning if their scale is not the
    training data's; PIL images; paths of image files. Also takes a DataFrame, the path of anything
    that `load_inputs` reads, or a Dataset, which has been read and checked already.
    """
    if isinstance(inputs, Dataset):
        return inputs.values
    if isinstance(inputs, str | os.PathLike):
        loaded, notes = read_inputs(os.fspath(inputs), schema)
        rows = loaded.values
    elif not (schema.encoder and schema.encoder.categories) and (pictures := _pictures(inputs)):
        return read_pictures(_NAME, pictures, schema)
    else:
        given = _filled(_as_stack(_as_array(inputs, schema), schema), schema)
        check_finite(_NAME, given.reshape(len(given), -1))
        rows, notes = normalize_numbers(given, schema), scale_notes(_NAME, given, schema)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return rows


def _as_array(inputs: Any, schema: InputSchema) -> Array:
    if hasattr(inputs, "to_frame") and set(schema.features) <= set(getattr(inputs, "index", ())):
        inputs = inputs.to_frame().T  # one row of a DataFrame
    if hasattr(inputs, "columns"):
        inputs = _feature_columns(inputs, schema)
    elif schema.encoder and schema.encoder.categories and not _is_encoded(inputs):
        inputs = np.array(inputs, object, ndmin=2)
    is_table = hasattr(inputs, "columns") or getattr(inputs, "dtype", None) == np.dtype(object)
    if schema.encoder and is_table and inputs.shape[1:] == (len(schema.features),):
        inputs = schema.encoder.transform(Cells.of(inputs))
    try:
        array = np.asarray(inputs.toarray() if hasattr(inputs, "toarray") else inputs)
    except ValueError as error:
        raise DataError(f"The input's rows differ in size. {_takes(schema)}") from error
    if not array.size:
        raise DataError(f"The input is empty. {_takes(schema)}")
    return as_numbers(_NAME, array)


def _is_encoded(inputs: Any) -> bool:
    """An array of numbers cannot hold categories, so it has the columns that they became."""
    return isinstance(inputs, np.ndarray) and inputs.dtype.kind in "iufb"


def _filled(stack: Array, schema: InputSchema) -> Array:
    encoder = schema.encoder
    if encoder is None or encoder.categories or stack.ndim != 2:
        return stack
    return encoder.transform(Cells(encoder.features, stack, {}))


def _feature_columns(frame: Any, schema: InputSchema) -> Any:
    """A DataFrame's features: by name if it and the training data have names, else by position."""
    names = [str(name).strip() for name in frame.columns]
    numbered = names == [str(number) for number in range(len(names))]
    if set(schema.features) <= set(names) or (schema.header and not numbered):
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


def _as_stack(array: Array, schema: InputSchema) -> Array:
    """Flat rows, or a stack of grey images."""
    stack = array[None] if schema.is_one_input(array.shape) else array
    if stack.ndim == 4:
        stack = without_channels(stack)
    fits = stack.shape[1:] in ((len(schema.columns),), schema.shape)
    if not (fits or (stack.ndim == 3 and schema.takes_any_size)):
        raise DataError(f"The input has shape {array.shape}. {_takes(schema)}")
    return stack


def _takes(schema: InputSchema) -> str:
    rows = f"The model takes rows of {len(schema.columns)} values"
    if schema.shape is None:
        return f"{rows}."
    others = "stacks (n, height, width), PIL images" if schema.takes_any_size else "PIL images"
    return f"{rows} or arrays of {sized(schema.shape)}; {others} and files may have any size."
