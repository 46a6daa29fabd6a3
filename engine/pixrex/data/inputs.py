"""Whatever a caller passes to a model in Python becomes checked rows."""

from typing import Any

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Reading
from pixrex.errors import DataError


def rows_from(inputs: Any, reading: Reading) -> Array:
    """Images or rows, one or many, as an array of (rows, features)."""
    values = np.asarray(inputs)
    if values.size % len(reading.columns):
        raise DataError(f"The model takes {len(reading.columns)} values a row.")
    return values.reshape(-1, len(reading.columns))
