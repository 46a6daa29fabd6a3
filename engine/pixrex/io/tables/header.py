"""Finding where a table starts: past any title, at its header if it has one."""

from collections import Counter
from dataclasses import dataclass
from statistics import median_high

from pixrex.data.limits import MAX_COLUMNS, check_size
from pixrex.errors import DataError
from pixrex.io.tables.numbers import is_number, to_number
from pixrex.io.tables.records import is_value

_SIDE_COLUMNS = 16  # allowed beside the most features


@dataclass(frozen=True)
class Start:
    """What a table's first rows tell."""

    first_row: int  # the index of the first data row
    width: int
    header: list[str] | None  # as wide as the table
    titles: int  # rows above the data that are not the header


def find_start(name: str, rows: list[list[str]]) -> Start:
    """Tell titles, header and data apart among a table's first rows."""
    widest = max(map(len, rows), default=0)
    if widest > MAX_COLUMNS + _SIDE_COLUMNS:
        check_size(name, 0, widest)
    values = [sum(map(is_value, row)) for row in rows]
    if not any(values):
        raise no_rows(name)
    usual = median_high(count for count in values if count)
    first = next(
        index
        for index, (row, count) in enumerate(zip(rows, values, strict=True))
        if count > usual / 2 or 1 < count == sum(map(bool, row))
    )
    if first + 1 < len(rows) and _is_numeric_header(rows[first], rows[first + 1 :]):
        first += 1
    width = Counter(len(row) for row in rows[first:]).most_common(1)[0][0]
    filled = max(sum(map(bool, row)) for row in rows[first:])
    headers = [row for row in rows[:first] if _is_header(row, width, filled)]
    if not headers:
        return Start(first, width, None, first)
    # Of a row of names and a row of units or headings, the names differ most.
    header = _uncommented(max(reversed(headers), key=lambda row: len(set(row))))
    if len(header) == width + 1 and header[0] == "#":
        header = header[1:]
    if len(header) == width - 1 and _has_row_names(rows[first:]):
        header = ["", *header]  # R names every column but that of the row names
    while len(header) > width and not header[-1]:
        header = header[:-1]
    width = max(width, len(header))
    return Start(first, width, header + [""] * (width - len(header)), first - 1)


def no_rows(name: str) -> DataError:
    """The error for a file without data rows."""
    return DataError(
        f"{name} has no rows of numbers or of image file names. "
        "A table is UTF-8 text or a workbook, with a row an image: its values and its label."
    )


def _is_header(row: list[str], width: int, filled: int) -> bool:
    names = sum(map(bool, _uncommented(row)))
    return names >= max(min(2, filled), 0.7 * filled - 1) and names <= width + 2


def _uncommented(row: list[str]) -> list[str]:
    """A header without the "# " that numpy.savetxt puts before it."""
    return [row[0].removeprefix("# "), *row[1:]]


def _is_numeric_header(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row of numbers names the columns: it counts them, or says where the label is."""
    return _counts_columns(row, below) or any(
        cell.lower() in ("label", "class", "target") and not any(cell in other for other in below)
        for cell in row
    )


def _has_row_names(rows: list[list[str]]) -> bool:
    names = {row[0] for row in rows if not to_number(row[0]) % 1 > 0}
    return len(names) == len(rows) and bool(rows[0][-1])


def _counts_columns(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row is a header that counts the columns, as pandas writes: 0, 1, 2, ..., label."""
    numbers = [cell for cell in row if is_number(cell)]
    if not numbers or numbers[0] not in ("0", "1"):
        return False
    counting = [str(int(numbers[0]) + step) for step in range(len(numbers))]
    if numbers not in (counting, [*counting[:-1], "0"]):
        return False
    word_over_numbers = any(
        not is_number(cell) and all(is_number(other[place]) for other in below if other[place:])
        for place, cell in enumerate(row)
    )
    return len(numbers) >= 5 or word_over_numbers
