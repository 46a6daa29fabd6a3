"""Parsing a table's rows, a block at a time. No row is passed over in silence."""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, TextIO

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

BLOCK_LENGTH, BLOCK_LENGTH_A_COLUMN = 4_000_000, 15_000  # characters
_WIDE = 500  # columns, beyond which NumPy parses faster than pandas
_USUAL_GAPS = ("", "NA", "NaN", "nan", "?")  # any other sends its column the way of text
_PLAIN = re.compile(  # lines that lose nothing as numbers: not 01, +1, or 20 digits
    r"(?:(?:-?(?:0|[1-9]\d{0,14})(?:[.,]\d*)?(?:[eE][-+]?\d+)?|-?\.\d+|NA|NaN|nan|\?|)\n)*+"
)

KeepsText = Callable[[int, str], bool]  # of a column's position and name


def read_cells(path: Path, keeps_text: KeepsText, expected: Sequence[str] = ()) -> Table:
    """Read a table, keeping the text of words, of what may be labels, and of what is asked for.

    `expected` are names that the header may have.
    """
    name = str(path)
    file, notes = records.open_table(path)
    with file:
        layout = find_layout(name, *records.read_head(name, file), expected)
        parser = _Parser(name, layout, keeps_text, is_small=path.stat().st_size < BLOCK_LENGTH / 4)
        blocks = list(parser.blocks(file))
        if parser.surprises:
            parser.text_columns = sorted({*parser.text_columns, *parser.surprises})
            blocks = list(parser.blocks(file))
    if not blocks:
        raise no_rows(name)
    lines = np.concatenate([block.lines for block in blocks])
    values = np.concatenate([block.values for block in blocks])
    texts = {at: Text.joined([block.texts[at] for block in blocks]) for at in parser.text_columns}
    del blocks
    if _is_summary(texts, values):
        parser.skipped.append(int(lines[-1]))
        lines, values = lines[:-1], values[:-1]
        texts = {at: Text.of(text.cells()[:-1]) for at, text in texts.items()}
    if skipped := sorted(layout.titles + parser.skipped):
        notes += (
            f"Skipped {counted(len(skipped), 'line')} of titles, comments or totals in "
            f"{path.name}: {listed(skipped)}.",
        )
    if empty := tuple(line for line in parser.empty if lines[0] < line < lines[-1]):
        notes += (f"Skipped {counted(len(empty), 'empty row')} in {path.name}: {listed(empty)}.",)
    return Table(name, layout.header, values, texts, lines, "Line", empty, parser.thousands, notes)


class _Block(NamedTuple):
    lines: Array
    values: Array  # 0 in the columns of text
    texts: dict[int, Text]
    surprises: set[int]  # columns that were taken for numbers, and have text


class _Parser:
    """Turns a file into blocks of line numbers, numbers and text."""

    def __init__(self, name: str, layout: Layout, keeps_text: KeepsText, is_small: bool) -> None:
        self.name, self.layout = name, layout
        columns = list(zip(*layout.sample, strict=True))
        self.thousands = thousands_mark(
            name, columns[: 1 + 3000 // len(layout.sample)], layout.delimiter
        )
        self.tries_numpy = self.thousands != "." and (is_small or layout.width > _WIDE)
        self.repeating = {
            at for at, cells in enumerate(columns) if len(set(cells)) < len(cells) / 2
        }
        mostly_filled = [at for at, cells in enumerate(columns) if cells.count("") < len(cells) / 4]
        first, self.last = min(mostly_filled, default=0), max(mostly_filled, default=0)
        self.text_columns = [
            at
            for at, cells in enumerate(columns)
            if keeps_text(at, layout.header[at] if layout.header else "")
            or (at in (first, self.last) and at in self.repeating)
            or not _PLAIN.fullmatch("\n".join(cells) + "\n")
        ]
        self.gappy = {at for at, cells in enumerate(columns) if set(cells) & set(_USUAL_GAPS)}
        self.surprises: set[int] = set()
        self.skipped: list[int] = []
        self.empty: list[int] = []

    def blocks(self, file: TextIO) -> Iterator[_Block]:
        self.skipped, self.empty = [], []
        line, rows, width = self.layout.first_line, 0, self.layout.width
        length = min(max(BLOCK_LENGTH, BLOCK_LENGTH_A_COLUMN * width), 3 * BLOCK_LENGTH)
        file.seek(0)
        for _ in range(line - 1):
            file.readline()
        while text := file.read(length):
            text += file.readline()
            text += records.rest_of_quote(text.count('"') if '"' in text else 0, file)
            lines = np.arange(line, line + _count_lines(text), dtype=np.int32)
            line += len(lines)
            block = self._parse(text, lines)
            if block is None or not self._is_tidy(block, text):
                lines, tidy = self._tidied(text, int(lines[0]))
                if not len(lines):
                    continue
                block = block if block and tidy is text else self._parse(tidy, lines)
            if block is None:
                raise DataError(
                    f"{self.name} has a stray quotation mark or control character between lines "
                    f"{lines[0]} and {lines[-1]}. Remove it."
                )
            check_size(self.name, rows := rows + len(lines), min(width, MAX_COLUMNS))
            self.surprises |= block.surprises
            yield block

    def _parse(self, text: str, lines: Array) -> _Block | None:
        """None unless each line gives one row of the table's width."""
        block = self._parse_with_numpy(text, lines) if self.tries_numpy else None
        return block or self._parse_with_pandas(text, lines)

    def _parse_with_numpy(self, text: str, lines: Array) -> _Block | None:
        """Quick to start, and takes no time for each column, but knows no gaps or decimal comma."""
        delimiter, width = self.layout.delimiter, self.layout.width
        if '"' in text and ' "' in text and delimiter != records.SPACES:
            return None  # it would keep quotes that follow a space
        is_text = np.isin(np.arange(width), self.text_columns)
        runs = np.split(np.arange(width), np.flatnonzero(np.diff(is_text)) + 1)
        written = text.split("\n")
        for number in (np.uint8, np.float64):
            fields = [("", object if is_text[run[0]] else number, run.shape) for run in runs]
            # Before 2.3, NumPy only warns of a number that does not fit a byte.
            with suppress(ValueError, Warning), warnings.catch_warnings(action="error"):
                parsed = np.loadtxt(
                    written,
                    np.dtype(fields),
                    comments=None,
                    delimiter=None if delimiter == records.SPACES else delimiter,
                    quotechar='"',
                    ndmin=1,
                )
                break
        else:
            return None
        values = np.zeros((len(parsed), width), number)
        texts: dict[int, Text] = {}
        for run, field in zip(runs, parsed.dtype.names or (), strict=True):
            if is_text[run[0]]:
                texts.update(zip(run.tolist(), map(Text.of, parsed[field].T), strict=True))
            else:
                values[:, run[0] : run[-1] + 1] = parsed[field]
        if len(values) != len(lines) or np.isinf(values).any():
            return None
        return _Block(lines, compact(values), texts, set())

    def _parse_with_pandas(self, text: str, lines: Array) -> _Block | None:
        import pandas as pd

        delimiter, width = self.layout.delimiter, self.layout.width
        types = dict.fromkeys(self.text_columns, object)
        gaps = dict.fromkeys(self.gappy - types.keys(), _USUAL_GAPS)
        options: Any = {"dtype": types, "na_values": gaps or None}
        # Those take time for each of the table's columns, and converters for each of their cells.
        if is_wide := len(types) < width / 50:
            options = {"converters": dict.fromkeys(types, str), "na_values": _USUAL_GAPS}
        try:
            frame = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=r"\s+" if delimiter == records.SPACES else delimiter,
                decimal="," if self.thousands == "." else ".",
                header=None,
                keep_default_na=False,
                skipinitialspace=True,
                low_memory=False,
                **options,
            )
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            return None
        if frame.shape != (len(lines), width):
            return None
        is_number = np.array([dtype.kind in "if" for dtype in frame.dtypes])
        is_number[self.text_columns] = False
        surprises = set(np.flatnonzero(~is_number).tolist()) - types.keys()
        if surprises - self.gappy and not is_wide:
            self.gappy |= surprises
            return self._parse_with_pandas(text, lines)
        texts = {at: _as_text(frame[at].to_numpy(object), at in self.repeating) for at in types}
        for at in np.flatnonzero(~is_number).tolist():
            frame[at] = 0
        values = frame.to_numpy()
        if values.dtype.kind == "f":
            surprises.update(np.flatnonzero(np.isinf(values).any(axis=0)).tolist())
        return _Block(lines, compact(values.T).T, texts, surprises)

    def _is_tidy(self, block: _Block, text: str) -> bool:
        """Whether each line was a whole row. pandas fills a short one with gaps."""
        header = self.layout.header_text
        # One character is sought many times faster than a string.
        if header and all(character in text for character in header[:20]) and header in text:
            return False
        if self.last in block.surprises:
            return False
        if cells := block.texts.get(self.last):
            if "" not in cells.levels:
                return True
            ends_in_gap = cells.cells() == ""
        elif not (ends_in_gap := np.isnan(block.values[:, self.last])).any():
            return True
        return all(map(self._is_row, compress(text.split("\n"), ends_in_gap.tolist())))

    def _is_row(self, record: str) -> bool:
        row = records.split_cells(record, self.layout.delimiter)
        return len(row) == self.layout.width and any(row) and not is_remark(row, self.layout)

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
        return np.array(lines, np.int32), text if kept == written else "\n".join(kept) + "\n"


def _count_lines(text: str) -> int:
    """Four times as fast as `str.count`."""
    is_break = np.frombuffer(text.encode(), np.uint8) == ord("\n")
    return int(np.count_nonzero(is_break[:-1])) + 1


def _as_text(cells: Array, repeats: bool) -> Text:
    """One block of a column. If its cells hardly repeat, equal ones are found when blocks join."""
    import pandas as pd

    codes, levels = pd.factorize(cells) if repeats else (np.arange(len(cells)), cells)
    return Text(levels.tolist(), codes.astype(np.min_scalar_type(len(levels))))


def _is_summary(texts: dict[int, Text], values: Array) -> bool:
    """Whether the last row holds totals, and is not a row of a class such as "sum"."""
    if not any(SUMMARY.fullmatch(text.levels[text.codes[-1]]) for text in texts.values()):
        return False
    written = [to_numbers(text.levels)[text.codes] for text in texts.values()]
    numbers = np.column_stack([values, *written])
    last, above = numbers[-1], np.nan_to_num(numbers[:-1])
    telling = np.isfinite(last) & (above != above[:1]).any(axis=0)
    sums = above.sum(axis=0)[telling]
    means = sums / max(len(above), 1)
    agree = [np.isclose(last[telling], total, rtol=0.01) for total in (sums, means)]
    return bool(np.count_nonzero(agree[0] | agree[1]) >= max(telling.sum() / 2, 1))
