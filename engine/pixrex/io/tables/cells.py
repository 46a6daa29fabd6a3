"""Parsing a table's rows, a block at a time, with pandas. No row is passed over in silence."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import compact
from pixrex.data.limits import MAX_COLUMNS, check_size
from pixrex.errors import DataError
from pixrex.io.tables import records
from pixrex.io.tables.layout import SUMMARY, Layout, find_layout, is_remark, no_rows, padded
from pixrex.io.tables.numbers import thousands_mark, to_numbers
from pixrex.io.tables.table import Table, Text
from pixrex.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd

BLOCK_LENGTH, BLOCK_LENGTH_A_COLUMN = 1_000_000, 5000  # characters
_USUAL_GAPS = ("", "NA", "NaN", "nan", "?")  # any other sends its column the way of text
_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d*)?([eE][-+]?\d+)?|-?\.\d+|NA|NaN|nan|\?|")

KeepsText = Callable[[int, str], bool]  # of a column's position and name


def read_cells(path: Path, keeps_text: KeepsText, expected: Sequence[str] = ()) -> Table:
    """Read a table, keeping the text of words, of what may be labels, and of what is asked for.

    `expected` are names that the header may have.
    """
    name = str(path)
    file, notes = records.open_table(path)
    with file:
        layout = find_layout(name, *records.read_head(name, file), expected)
        parser = _Parser(name, layout, keeps_text)
        blocks = list(parser.blocks(file))
        if parser.surprises:
            parser.text_columns = sorted({*parser.text_columns, *parser.surprises})
            blocks = list(parser.blocks(file))
    if not blocks:
        raise no_rows(name)
    lines, values, cells = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    del blocks
    if _is_summary(cells, values):
        parser.skipped.append(int(lines[-1]))
        lines, values, cells = lines[:-1], values[:-1], cells[:-1]
    if skipped := sorted(layout.titles + parser.skipped):
        notes += (
            f"Skipped {counted(len(skipped), 'line')} of titles, comments or totals in "
            f"{path.name}: {listed(skipped)}.",
        )
    if empty := tuple(line for line in parser.empty if lines[0] < line < lines[-1]):
        notes += (f"Skipped {counted(len(empty), 'empty row')} in {path.name}: {listed(empty)}.",)
    texts = {column: Text.of(cells[:, at]) for at, column in enumerate(parser.text_columns)}
    return Table(name, layout.header, values, texts, lines, "Line", empty, parser.thousands, notes)


class _Parser:
    """Turns a file into blocks of line numbers, numbers and text."""

    def __init__(self, name: str, layout: Layout, keeps_text: KeepsText) -> None:
        self.name, self.layout = name, layout
        columns = list(zip(*layout.sample, strict=True))
        self.thousands = thousands_mark(name, columns[:200], layout.delimiter)
        mostly_filled = [at for at, cells in enumerate(columns) if cells.count("") < len(cells) / 4]
        first, self.last = min(mostly_filled, default=0), max(mostly_filled, default=0)
        self.text_columns = [
            at
            for at, cells in enumerate(columns)
            if keeps_text(at, layout.header[at] if layout.header else "")
            or (at in (first, self.last) and len(set(cells)) < len(cells) / 2)
            or not all(map(_PLAIN.fullmatch, set(cells)))
        ]
        self.surprises: set[int] = set()  # columns that turn out to have text
        self.skipped: list[int] = []
        self.empty: list[int] = []

    def blocks(self, file: TextIO) -> Iterator[tuple[Array, Array, Array]]:
        self.skipped, self.empty = [], []
        line, rows, width = self.layout.first_line, 0, self.layout.width
        file.seek(0)
        for _ in range(line - 1):
            file.readline()
        while text := file.read(max(BLOCK_LENGTH, BLOCK_LENGTH_A_COLUMN * width)):
            text += file.readline()
            text += records.rest_of_quote(text.count('"') if '"' in text else 0, file)
            lines = np.arange(line, line + text.count("\n") + (text[-1] != "\n"), dtype=np.int32)
            line += len(lines)
            frame = self._parse(text)
            if frame is None or not self._is_tidy(frame, text, len(lines)):
                lines, tidy = self._tidied(text, int(lines[0]))
                if not len(lines):
                    continue
                frame = frame if tidy == text and frame is not None else self._parse(tidy)
            if frame is None or frame.shape != (len(lines), width):
                raise DataError(
                    f"{self.name} has a stray quotation mark or control character between lines "
                    f"{lines[0]} and {lines[-1]}. Remove it."
                )
            check_size(self.name, rows := rows + len(lines), min(width, MAX_COLUMNS))
            yield lines, self._numbers(frame), frame[self.text_columns].to_numpy(object)

    def _parse(self, text: str) -> "pd.DataFrame | None":
        import pandas as pd

        delimiter = self.layout.delimiter
        types: Any = dict.fromkeys(self.text_columns, object)
        gaps: Any = {at: _USUAL_GAPS for at in range(self.layout.width) if at not in types}
        try:
            return pd.read_csv(
                io.BytesIO(text.encode()),
                sep=r"\s+" if delimiter == records.SPACES else delimiter,
                decimal="," if self.thousands == "." and delimiter != "," else ".",
                header=None,
                dtype=types,
                na_values=gaps,
                keep_default_na=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            return None

    def _is_tidy(self, frame: "pd.DataFrame", text: str, lines: int) -> bool:
        """Whether each line was a whole row. pandas fills a short one with gaps."""
        if frame.shape != (lines, self.layout.width):
            return False
        last = frame[self.last]
        if last.isna().any() or (self.last in self.text_columns and (last == "").any()):
            return False
        return not (self.layout.header and self.layout.header_text in text)

    def _tidied(self, text: str, first_line: int) -> tuple[Array, str]:
        """The lines that are rows of data, and their text with equally many cells in each."""
        delimiter, width = self.layout.delimiter, self.layout.width
        lines, kept = [], []
        written = text.removesuffix("\n").split("\n")
        for line, record in records.whole_records(self.name, written, first_line, delimiter):
            if not record.strip(records.BLANKS + delimiter + '"'):
                self.empty += [line] * (delimiter != records.SPACES and delimiter in record)
                continue
            row = records.split_cells(record, delimiter)
            is_whole = len(row) == width and row[self.last]
            if record == self.layout.header_text or (not is_whole and is_remark(row, self.layout)):
                self.skipped.append(line)
                continue
            if len(row) <= self.last or any(row[width:]):
                raise DataError(
                    f"Line {line} of {self.name} has {counted(len(row), 'cell')}, where other "
                    f"rows have {width:,}. Correct or remove it."
                )
            lines.append(line)
            kept.append(
                record if len(row) == width else records.join_cells(padded(row, width), delimiter)
            )
        return np.array(lines, np.int32), "\n".join(kept) + "\n"

    def _numbers(self, frame: "pd.DataFrame") -> Array:
        is_number = np.array([dtype.kind in "if" for dtype in frame.dtypes])
        numbers = frame.loc[:, is_number].to_numpy()
        if numbers.dtype.kind == "f":
            self.surprises.update(np.flatnonzero(is_number)[np.isinf(numbers).any(axis=0)].tolist())
        self.surprises.update(set(np.flatnonzero(~is_number).tolist()) - set(self.text_columns))
        numbers = compact(numbers) if numbers.size else numbers.astype(np.uint8)
        values = np.zeros(frame.shape, numbers.dtype)
        values[:, is_number] = numbers
        return values


def _is_summary(cells: Array, values: Array) -> bool:
    """Whether the last row holds totals, and is not a row of a class such as "sum"."""
    if len(cells) < 2 or not any(SUMMARY.fullmatch(str(cell).strip()) for cell in cells[-1]):
        return False
    written = [to_numbers([str(cell).strip() for cell in column]) for column in cells.T]
    numbers = np.column_stack([values, *written])
    last, above = numbers[-1], np.nan_to_num(numbers[:-1])
    telling = np.isfinite(last) & (np.ptp(above, axis=0) > 0)
    sums = above.sum(axis=0)[telling]
    agree = [np.isclose(last[telling], total, rtol=0.01) for total in (sums, sums / len(above))]
    return bool(np.count_nonzero(agree[0] | agree[1]) >= max(telling.sum() / 2, 1))
