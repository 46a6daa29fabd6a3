"""The columns that a selector is given, as its search and its estimator are to see them."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import validate_data

from pixrex.arrays import Array, Floats
from pixrex.data.encoding import Cells, Encoder, has_gaps
from pixrex.neighbours.weighing import weigh


class FitArguments(NamedTuple):
    """What `fit` was given, checked."""

    table: Any  # a DataFrame as it came, or else an array
    cells: Cells
    labels: Array
    groups: Array | None
    params: dict[str, Any]


def is_frame(table: Any) -> bool:
    return hasattr(table, "iloc") and table.ndim == 2


def read_cells(selector: Any, table: Any, *, reset: bool) -> Cells:
    """Check an input as scikit-learn does, but allow gaps, and categories in a DataFrame."""
    if is_frame(table) and any(dtype.kind not in "iufb" for dtype in table.dtypes):
        cells = Cells.of(validate_data(selector, table, reset=reset, skip_check_array=True))
        assert_all_finite(cells.values, allow_nan=True)
        return cells
    values = validate_data(
        selector, table, reset=reset, ensure_all_finite="allow-nan", ensure_min_samples=1 + reset
    )
    values = values.astype(np.uint8) if values.dtype == bool else values
    names = getattr(selector, "feature_names_in_", [f"x{at}" for at in range(values.shape[1])])
    return Cells(list(names), values, {})


def needs_encoding(cells: Cells) -> bool:
    return bool(cells.levels) or has_gaps(cells.values)


def encoded_like(table: Any, cells: Cells, encoder: Encoder) -> Any:
    """The encoded columns, in a DataFrame if that is what they came from."""
    values = encoder.transform(cells)
    if not is_frame(table):
        return values
    import pandas as pd

    return pd.DataFrame(values, table.index, list(encoder.columns))


def weigh_table(table: Any, factors: Floats) -> Array | Any:
    """As `weigh`, but a DataFrame stays one, with its names, its types and its categories."""
    if not is_frame(table):
        return weigh(table, factors)
    chosen = table.iloc[:, np.flatnonzero(factors)].copy()
    for place, factor in enumerate(factors[factors > 0].tolist()):
        if factor != 1 and chosen.dtypes.iloc[place].kind in "iufb":
            chosen.isetitem(place, chosen.iloc[:, place] * factor)
    return chosen
