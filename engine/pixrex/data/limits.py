"""How much data pixrex takes. Readers check sizes before they read, wherever a format allows."""

from math import prod

from pixrex.errors import DataError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 65_536
MAX_PIXELS = 128 * 128
MAX_VALUES = 10**9
MAX_FILE_PIXELS = 80_000_000


def check_size(name: str, rows: int, *row_shape: int) -> None:
    """Refuse more than the limits, given the length of a row or the sides of an image."""
    columns = prod(row_shape)
    if rows > MAX_ROWS:
        raise DataError(f"{name} has more than the limit of {MAX_ROWS:,} rows. Use a sample of it.")
    if len(row_shape) > 1 and columns > MAX_PIXELS:
        raise DataError(
            f"{name} has {columns:,} pixels an image, and the limit is {MAX_PIXELS:,} (128x128). "
            "Use smaller images."
        )
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{name} has {columns:,} values a row, and the limit is {MAX_COLUMNS:,}. "
            "Use fewer columns."
        )
    if rows * columns > MAX_VALUES:
        raise DataError(
            f"{name} has more than the limit of {MAX_VALUES:,} values. Use a sample of it."
        )
