"""How much data pixrex takes. Readers check sizes before they read, wherever a format allows."""

from pixrex.errors import DataError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 128 * 128
MAX_VALUES = 10**9
MAX_FILE_PIXELS = 80_000_000


def check_size(name: str, rows: int, columns: int) -> None:
    """Refuse more rows, features or values than the limits."""
    if rows > MAX_ROWS:
        raise DataError(f"{name} has more than the limit of {MAX_ROWS:,} rows. Use a sample of it.")
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{name} has {columns:,} values a row, and the limit is {MAX_COLUMNS:,} (128x128). "
            "Use smaller images or fewer columns."
        )
    if rows * columns > MAX_VALUES:
        raise DataError(
            f"{name} has more than the limit of {MAX_VALUES:,} values. Use a sample of it."
        )
