"""A table's cells: numbers in bulk, and the text of the few columns that may be more than that."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.data.dataset import compact
from pixrex.data.limits import MAX_COLUMNS, check_size
from pixrex.errors import DataError
from pixrex.io.source import is_image_name
from pixrex.io.tables.header import Start, find_start, no_rows
from pixrex.io.tables.numbers import MISSING, is_number, thousands_mark, to_number, to_numbers
from pixrex.io.tables.records import SPACES, Record, is_value, open_records, split_cells
from pixrex.wording import counted, listed

HEAD_ROWS = 60  # looked at to learn the layout
LONG_ROW, LONG_HEAD_ROWS = 10_000, 12  # of rows with so many characters, fewer tell as much
BLOCK_CELLS = 1_000_000  # parsed at a time
END_COLUMNS = 3  # at each end, where labels and IDs usually are
_SUMMARY = re.compile(r"((grand |sub)?totals?|summe|sum|mean|average):?", re.IGNORECASE)
_SWAP_MARKS = str.maketrans(".,", ",.")

KeepsText = Callable[[int, str], bool]  # of a column's position and name


class WordAmongNumbersError(DataError):
    """A column of features holds text, and so may be a column of labels."""


@dataclass(frozen=True)
class Table:
    """The data rows of a table. Columns are known by their position in the file, from 0."""

    name: str
    header: list[str] | None
    columns: list[int]  # those that are not empty
    lines: Array  # where each row is in the file
    numbers: Array  # (rows, all columns); 0 in the columns of `texts`
    texts: dict[int, Array]
    thousands: str
    notes: tuple[str, ...]
    _parsed: dict[int, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def heading(self, column: int) -> str:
        """A column's name, if it has one."""
        return self.header[column] if self.header else ""

    def describe(self, column: int) -> str:
        """A column's number from 1, with its name, for messages."""
        return _describe(self.header, column)

    def values(self, column: int) -> Array:
        """A column as numbers, with NaN for each cell that is not one."""
        if column not in self.texts:
            return self.numbers[:, column]
        if column not in self._parsed:
            self._parsed[column] = to_numbers(self.texts[column].tolist(), self.thousands)
        return self._parsed[column]

    def text(self, column: int) -> Array:
        """A column as it is written."""
        if column in self.texts:
            return self.texts[column]
        return np.array([f"{value:.15g}" for value in self.numbers[:, column].tolist()])

    def matrix(self, columns: list[int]) -> Array:
        """Columns that must hold a number in every row."""
        written = {
            place: self.values(column)
            for place, column in enumerate(columns)
            if column in self.texts
        }
        for place, values in written.items():
            if np.isnan(values).any():
                row, column = np.isnan(values).argmax(), columns[place]
                cell = str(self.texts[column][row])
                raise _not_a_number(self.name, self.lines[row], self.describe(column), cell)
        kind = np.result_type(self.numbers, *map(compact, written.values()))
        matrix = self.numbers.take(columns, axis=1).astype(kind, copy=False)
        for place, values in written.items():
            matrix[:, place] = values
        return matrix


def read_cells(path: Path, keeps_text: KeepsText) -> Table:
    """Read a table, keeping the text of its end columns, of words, and of what is asked for."""
    with open_records(path) as records:
        head = list(islice(records.lines, HEAD_ROWS))
        is_long = bool(head) and len(head[-1][1]) > LONG_ROW
        looked_at = head[: LONG_HEAD_ROWS if is_long else None]
        rows = [split_cells(text, records.delimiter) for _, text in looked_at]
        start = find_start(str(path), rows)
        parser = _Parser(str(path), records.delimiter, start, rows[start.first_row :], keeps_text)
        body = chain(head[start.first_row :], records.lines)
        blocks = list(parser.parse(body))
    lines, numbers, cells = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    if not len(lines):
        raise no_rows(str(path))
    skipped = parser.skipped
    if _is_summary(cells, numbers):
        skipped.append(int(lines[-1]))
        lines, numbers, cells = lines[:-1], numbers[:-1], cells[:-1]
    texts = {
        column: np.array([cell.strip() for cell in cells[:, place]], str)
        for place, column in enumerate(parser.text_columns)
    }
    columns = [
        column
        for column in range(start.width)
        if column not in texts or (texts[column] != "").any()
    ]
    notes = records.notes
    if skipped:
        notes += (
            f"Skipped {counted(len(skipped), 'line')} of comments, headers or totals in "
            f"{path.name}: {listed(sorted(skipped))}.",
        )
    header = _distinct(start.header) if start.header else None
    return Table(str(path), header, columns, lines, numbers, texts, parser.thousands, notes)


class _Parser:
    """Turns records into blocks of line numbers, numbers and text."""

    def __init__(
        self, name: str, delimiter: str, start: Start, sample: list[list[str]], keeps: KeepsText
    ) -> None:
        self.name = name
        self.delimiter = delimiter
        self.header = start.header
        self.width = start.width
        self.skipped: list[int] = []
        rows = [self._padded(row) for row in sample if not self._is_remark(row)] or [
            self._padded(sample[0])
        ]
        columns = list(zip(*rows, strict=False))[: self.width]
        self.thousands = thousands_mark(name, columns, delimiter)
        self.needed = max(
            (place + 1 for place, cells in enumerate(columns) if cells.count("") < len(rows) / 4),
            default=1,
        )
        self.text_columns = [
            place
            for place, cells in enumerate(columns)
            if keeps(place, self.header[place] if self.header else "")
            or self._may_be_more_than_numbers(place, cells)
        ]
        self.number_columns = sorted(set(range(self.width)) - set(self.text_columns))

    def parse(self, records: Iterator[Record]) -> Iterator[tuple[Array, Array, Array]]:
        rows = 0
        while block := list(islice(records, max(1, BLOCK_CELLS // max(self.width, 20)))):
            lines, numbers, cells = self._parse_tidy(block) or self._parse_by_cell(block)
            rows += len(lines)
            check_size(self.name, rows, min(self.width, MAX_COLUMNS))
            yield lines, compact(numbers) if len(lines) else numbers.astype(np.uint8), cells

    def _may_be_more_than_numbers(self, place: int, cells: tuple[str, ...]) -> bool:
        """Whether a column has words, or stands where labels and IDs do."""
        numbers = to_numbers(cells, self.thousands)
        from_end = min(place, self.needed - 1 - place)
        if from_end <= 0 or np.isnan(numbers).any():
            return True
        return from_end < END_COLUMNS and not (
            (numbers % 1).any() and len(set(cells)) > len(cells) / 2  # plainly measurements
        )

    def _parse_tidy(self, block: list[Record]) -> tuple[Array, Array, Array] | None:
        """NumPy's parser, which takes only rows of equal length with plain numbers."""
        if not self.number_columns:
            return None
        is_text = np.isin(np.arange(self.width), self.text_columns)
        runs = [(text, len(list(run))) for text, run in groupby(is_text.tolist())]
        lines = [text for _, text in block]
        if any(' "' in line for line in lines):
            return None  # it would keep quotes that follow a space
        delimiter = self.delimiter
        if swaps_marks := self.thousands == ".":  # NumPy knows no decimal comma
            lines = [line.translate(_SWAP_MARKS) for line in lines]
            delimiter = delimiter.translate(_SWAP_MARKS)
        for kind in (np.float64,):  # into uint8, NumPy below 2.3 wraps 381.1 to 125
            fields = [("", object if text else kind, (length,)) for text, length in runs]
            with suppress(ValueError):
                parsed = np.loadtxt(
                    lines,
                    np.dtype(fields),
                    comments=None,
                    delimiter=None if delimiter == SPACES else delimiter,
                    quotechar='"',
                    ndmin=1,
                )
                parts = [parsed[name] for name in parsed.dtype.names or ()]
                numbers = np.hstack(
                    [np.zeros(part.shape, kind) if part.dtype == object else part for part in parts]
                )
                cells = np.hstack([part for part in parts if part.dtype == object])
                if swaps_marks:
                    cells = np.frompyfunc(lambda cell: cell.translate(_SWAP_MARKS), 1, 1)(cells)
                repeats_header = self.header is not None and (
                    (cells == np.array(self.header, object)[self.text_columns]).all(axis=1).any()
                )
                if len(parsed) == len(block) and np.isfinite(numbers).all() and not repeats_header:
                    return np.array([line for line, _ in block]), numbers, cells
        return None

    def _parse_by_cell(self, block: list[Record]) -> tuple[Array, Array, Array]:
        lines, rows = [], []
        for line, text in block:
            row = split_cells(text, self.delimiter)
            if self._is_remark(row):
                self.skipped.append(line)
            elif len(row) < self.needed or any(row[self.width :]):
                raise DataError(
                    f"Line {line} of {self.name} has {counted(len(row), 'cell')}, where other "
                    f"rows have {self.width:,}. Correct or remove it."
                )
            else:
                lines.append(line)
                rows.append(self._padded(row)[: self.width])
        cells = np.array(rows, object).reshape(len(rows), self.width)
        written = cells[:, self.number_columns].ravel().tolist()
        numbers = np.zeros(cells.shape)
        numbers[:, self.number_columns] = to_numbers(written, self.thousands).reshape(
            len(rows), len(self.number_columns)
        )
        for index, column in np.argwhere(np.isnan(numbers))[:1]:
            place = _describe(self.header, column)
            raise _not_a_number(self.name, lines[index], place, cells[index, column])
        return np.array(lines, np.int64), numbers, cells[:, self.text_columns]

    def _padded(self, row: list[str]) -> list[str]:
        return row + [""] * (self.width - len(row))

    def _is_remark(self, row: list[str]) -> bool:
        """Whether a row is a comment, a footnote, or the header again."""
        if self.header is not None and self._padded(row)[: self.width] == self.header:
            return True
        filled = [cell for cell in row if cell]
        if filled and _SUMMARY.fullmatch(filled[0]) and len(row) < self.width:
            return True
        if row[0].startswith("#") and len(row) != self.width:
            return row[0] != "#" or not all(map(is_value, filled[1:]))
        if len(filled) > max(1, self.width // 2) or any(map(is_image_name, filled)):
            return False
        return sum(map(is_number, filled)) <= len(filled) / 2


def _is_summary(cells: Array, numbers: Array) -> bool:
    """Whether the last row holds totals, and is not a row of a class such as "sum"."""
    if len(cells) < 2 or not any(_SUMMARY.fullmatch(cell.strip()) for cell in cells[-1]):
        return False
    written = np.vectorize(lambda cell: to_number(cell.strip()), otypes=[float])(cells)
    last, above = np.r_[written[-1], numbers[-1]], np.c_[written[:-1], numbers[:-1]]
    telling = np.isfinite(last) & (np.ptp(above, axis=0) > 0)
    sums = above.sum(axis=0)[telling]
    agree = [np.isclose(last[telling], total, rtol=0.01) for total in (sums, sums / len(above))]
    return bool(np.count_nonzero(agree[0] | agree[1]) >= telling.sum() / 2)


def _distinct(names: list[str]) -> list[str]:
    """Number repeated names as pandas does: x, x.1, x.2."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        distinct.append(f"{name}.{seen[name]}" if name and seen[name] else name)
        seen[name] += 1
    return distinct


def _describe(header: list[str] | None, column: int) -> str:
    name = f" ({header[column]})" if header and header[column] else ""
    return f"column {column + 1}{name}"


def _not_a_number(name: str, line: int, column: str, cell: str) -> DataError:
    found = f"{cell[:40]!r}, which is not a number," if cell else "an empty cell"
    error = DataError if cell.lower() in MISSING else WordAmongNumbersError
    return error(f"Line {line} of {name} has {found} in {column}. Correct it or remove the row.")
