"""What a table's first rows tell: its width, its header, and the line where its data starts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from pixrex.arrays import Bools, Floats
from pixrex.data.limits import MAX_COLUMNS, check_size
from pixrex.errors import DataError
from pixrex.io.source import is_image_name
from pixrex.io.tables.numbers import GAPS, GAPS_AMONG_NUMBERS, is_number, to_numbers
from pixrex.io.tables.records import NumberedText, is_value, split_cells

SUMMARY = re.compile(r"((grand |sub)?totals?|summe|sum|mean|average):?", re.IGNORECASE)
_SIDE_COLUMNS = 16  # allowed beside the most features

Fields = list[str]


@dataclass(frozen=True)
class Layout:
    """How a table is written."""

    delimiter: str
    header: Fields | None  # as wide as the table
    header_text: str  # as written, to know it if it comes again
    first_line: int  # of the data
    titles: list[int]  # the lines above the data that are not the header
    sample: list[Fields]  # the first rows of data, as wide as the table
    holds_values: list[bool]  # for each column: whether it has numbers or file names

    @property
    def width(self) -> int:
        return len(self.holds_values)


def find_layout(
    name: str, head: list[NumberedText], delimiter: str, expected: Sequence[str]
) -> Layout:
    """Tell titles, header and data apart. A header is a row of words above columns of numbers.

    A row that has all the `expected` names is a header too.
    """
    rows = [split_cells(text, delimiter) for _, text in head]
    if (widest := max(map(len, rows), default=0)) > MAX_COLUMNS + _SIDE_COLUMNS:
        check_size(name, 0, widest)
    if not rows:
        raise no_rows(name)
    width = _usual_width(rows)
    cells = np.array([padded(row, width) for row in rows], object)
    are_values = np.array([_are_values(row) for row in cells.tolist()])
    are_words = ~are_values
    are_words[are_words] = [_is_written(cell) for cell in cells[are_words]]
    filled = (cells != "").sum(axis=1)
    is_full = np.array([len(row) >= width and not is_comment(row, width) for row in rows])
    usual = median(filled[is_full] if is_full.any() else [0])
    is_full &= (filled > usual / 2) | (cells[:, 1:] != "").all(axis=1)
    full = np.flatnonzero(is_full).tolist()
    typical = full[1:] or full
    holds_values = are_values[typical].sum(axis=0) >= np.maximum(are_words[typical].sum(axis=0), 1)
    is_wordy = are_words[:, holds_values].sum(axis=1) > are_values[:, holds_values].sum(axis=1)
    is_wordy |= [not "".join(row).strip("-=:") for row in rows]  # a rule, or units of none

    data = [index for index in full if not is_wordy[index]]
    above = np.flatnonzero(is_wordy[: data[0] if data else 0]).tolist()
    headers = [index for index in above if _is_wide(rows[index], width, filled[data].max())]
    # Of a row of names and a row of units or headings, the names differ most.
    header = max(headers, key=lambda index: len(set(rows[index])), default=None)
    if data and header is None:
        below = cells[data[1:]].tolist()
        if _names_columns(cells[data[0]].tolist(), below, holds_values.tolist(), expected):
            header, data = data[0], data[1:]
    if not data:
        raise no_rows(name)
    first = 0 if header is None else header + 1
    while header is not None and first in above and not are_values[first].any():
        first += 1  # units
    names = None if header is None else _fitted(rows[header], width, cells[data].tolist())
    spare = len(names) - width if names else 0
    return Layout(
        delimiter,
        names,
        "" if header is None else head[header][1],
        head[first][0],
        [line for index, (line, _) in enumerate(head[:first]) if index != header],
        [padded(rows[index], width + spare) for index in data],
        holds_values.tolist() + [False] * spare,
    )


def is_remark(row: Fields, layout: Layout) -> bool:
    """Whether a row that does not fill the table is a comment, a footnote or a total."""
    filled = [cell for cell in row if cell]
    is_short = len(row) < layout.width
    if is_comment(row, layout.width) or (is_short and SUMMARY.fullmatch(filled[0])):
        return True
    if len(filled) > max(1, layout.width // 2) or (len(row) >= layout.width and row[-1]):
        return False
    if is_short:
        return sum(map(is_value, filled)) <= len(filled) / 2
    among_values = [
        cell for cell, holds in zip(row, layout.holds_values, strict=False) if holds and cell
    ]
    if among_values:
        return sum(map(is_value, among_values)) < sum(map(_is_written, among_values)) / 2
    return len(filled) == 1 and " " in row[0] and layout.width > 2


def is_comment(row: Fields, width: int) -> bool:
    """Whether a row starts with a "#" that is not a label."""
    if not row[0].startswith("#") or len(row) == width:
        return False
    return row[0] != "#" or not all(map(is_value, filter(None, row[1:])))


def padded(row: Fields, width: int) -> Fields:
    """A row with so many cells."""
    return row[:width] + [""] * (width - len(row))


def no_rows(name: str) -> DataError:
    """The error for a file without data rows."""
    return DataError(
        f"{name} has no rows of data. "
        "A table is UTF-8 text or a workbook, with a row an example: its values and its label."
    )


def _are_values(row: Fields) -> Bools:
    """`is_value` of each cell. A row is taken in pieces, as those of plain numbers are quick."""
    pieces = [to_numbers(row[start : start + 200]) for start in range(0, len(row), 200)]
    are_values: Bools = np.isfinite(np.concatenate(pieces))
    are_values[~are_values] = [is_image_name(row[at]) for at in np.flatnonzero(~are_values)]
    return are_values


def _is_written(cell: str) -> bool:
    return cell.lower() not in GAPS_AMONG_NUMBERS


def _usual_width(rows: list[Fields]) -> int:
    """The length of the rows that hold most of the data."""
    weights: Counter[int] = Counter()
    for row in rows:
        weights[len(row)] += 1 + sum(map(is_value, row[:20])) if row[0][:2] != "# " else 0
    return max(weights, key=lambda width: (weights[width], width))


def _is_wide(row: Fields, width: int, filled: int) -> bool:
    return max(min(2, filled), 0.7 * filled - 1) <= sum(map(bool, row)) <= width + 2


def _names_columns(
    row: Fields, below: list[Fields], holds_values: list[bool], expected: Sequence[str]
) -> bool:
    """Whether a first row is a header, though it has no words above numbers to show it."""
    if expected and {name.casefold() for name in expected} <= {cell.casefold() for cell in row}:
        return True
    words = [
        (cell, [other[place] for other in below], holds_values[place])
        for place, cell in enumerate(row)
        if cell.lower() not in GAPS and not is_value(cell)
    ]
    is_new = all(cell not in column for cell, column, _ in words)
    stands_out = is_new and any(
        is_number(column[0]) if holds else len(set(column)) <= len(column) / 2
        for _, column, holds in words
        if column
    )
    if is_new and any(cell.lower() in ("label", "class", "target") for cell, _, _ in words):
        return True
    if not any(map(is_value, row)):
        return is_new and (stands_out or not below) and len(set(row)) == len(row)
    return _is_axis(row, below, fewest=2 if stands_out else 5)


def _is_axis(row: Fields, below: list[Fields], fewest: int) -> bool:
    """Whether a row's numbers are in order, as column numbers and wavelengths are."""
    numbers, steps = _numbers_and_steps(row)
    if len(numbers) < fewest or not _is_ordered(steps):
        return False
    if numbers[0] in (0, 1) and (steps == 1).all():
        return True
    is_even = len(steps) > 2 and np.allclose(steps, steps[0])
    if is_even or len(below) < 3:
        return bool(is_even and len(below) >= 3)
    ordered_below = sum(_is_ordered(_numbers_and_steps(other)[1]) for other in below)
    return len(numbers) >= fewest + 2 and not ordered_below


def _numbers_and_steps(row: Fields) -> tuple[Floats, Floats]:
    numbers = to_numbers([cell for cell in row[:200] if is_number(cell)] or ["0"])
    if len(numbers) > 1 and numbers[-1] == 0:
        numbers = numbers[:-1]  # pandas calls a column of labels 0 too
    return numbers, np.diff(numbers)


def _is_ordered(steps: Floats) -> bool:
    return bool((steps > 0).all() or (steps < 0).all())


def _fitted(header: Fields, width: int, rows: list[Fields]) -> Fields:
    """A header with a distinct name, or none, for each column."""
    header = [header[0].removeprefix("# "), *header[1:]]  # as numpy.savetxt writes it
    if len(header) == width + 1 and header[0] == "#":
        header = header[1:]
    firsts = {row[0] for row in rows if not (is_number(row[0]) and "." in row[0])}
    if len(header) == width - 1 and len(firsts) == len(rows) and rows[0][-1]:
        header = ["", *header]  # R names every column but that of the row names
    while len(header) > width and not header[-1]:
        header = header[:-1]
    seen: Counter[str] = Counter()
    names = []
    for name in padded(header, max(width, len(header))):
        names.append(f"{name}.{seen[name]}" if name and seen[name] else name)  # as pandas does
        seen[name] += 1
    return names
