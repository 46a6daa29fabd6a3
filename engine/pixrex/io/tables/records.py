"""The records of a text file or a workbook, with the line that each starts on."""

import csv
import gzip
import re
import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO
from xml.etree.ElementTree import ParseError

from pixrex.data.limits import MAX_COLUMNS, MAX_ROWS, check_size
from pixrex.errors import DataError
from pixrex.io.source import is_image_name
from pixrex.io.tables.numbers import is_number

Record = tuple[int, str]  # a line number from 1, and the text

SPACES = " "  # as a delimiter: any run of white space
MAX_LINE = 32 * MAX_COLUMNS  # characters
_DELIMITERS = ("\t", ";", ",", "|", SPACES)
_SNIFFED_LINES = 40
_SNIFFED_CELLS = 100
_SNIFFED_LENGTH = 10_000
_QUOTED_LINES = 50  # the most that a quoted cell spans
_WORKBOOKS = (".xlsx", ".xlsm")
_NOT_READ = (".xls", ".ods", ".numbers", ".parquet", ".json", ".mat", ".pdf", ".pkl", ".h5")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".7z", ".bz2", ".xz")


@dataclass(frozen=True)
class Records:
    """A table's records that are not blank, and what divides their cells."""

    lines: Iterator[Record]
    delimiter: str
    notes: tuple[str, ...] = ()


@contextmanager
def open_records(path: Path) -> Generator[Records]:
    """Open a table. A workbook's rows come as lines of CSV, so that both are read alike."""
    if path.name.lower().endswith(_ARCHIVES):
        raise DataError(f"{path} is an archive. Unpack it, and give what is inside.")
    if path.suffix.lower() in _NOT_READ:
        raise DataError(f"pixrex does not read {path.suffix} files. Save {path} as CSV or .xlsx.")
    if path.suffix.lower() in _WORKBOOKS:
        with _open_workbook(path) as records:
            yield records
        return
    _check_length(path)
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig") as file:
        lines = _lines(path, file)
        head = list(islice(lines, _SNIFFED_LINES))
        delimiter = max(_DELIMITERS, key=partial(_fit, [text for _, text in head]))
        yield Records(_with_whole_quotes(path, chain(head, lines), delimiter), delimiter)


def split_cells(text: str, delimiter: str) -> list[str]:
    """A record's cells, without quotes and the space around them."""
    if '"' not in text:
        cells = text.split(None if delimiter == SPACES else delimiter)
    else:
        text = text.replace("\t", " ").strip() if delimiter == SPACES else text
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def is_value(cell: str) -> bool:
    """Whether a cell holds what data rows hold, and titles and headers do not."""
    return is_number(cell) or is_image_name(cell)


def _check_length(path: Path) -> None:
    """Counting lines is much quicker than parsing them up to the limit."""
    if path.suffix.lower() != ".gz" and path.stat().st_size > 2 * MAX_ROWS:
        with path.open("rb") as file:
            filled = (line for line in file if line.strip(b" \t\r\n,;"))
            lines = sum(1 for _ in islice(filled, MAX_ROWS + 2 * _SNIFFED_LINES))
        check_size(str(path), lines - _SNIFFED_LINES)


def _lines(path: Path, file: TextIO) -> Iterator[Record]:
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise DataError(
                f"Line {number} of {path} is too long for a table within the limit of "
                f"{MAX_COLUMNS:,} columns. Use fewer columns."
            )
        if line.strip(" \t\n,;\x1a\xa0"):
            yield number, line.removesuffix("\n")


def _fit(lines: list[str], delimiter: str) -> tuple[float, int]:
    """How well a delimiter cuts lines: into values, and into equally many cells."""
    rows = [row for line in lines if len(row := split_cells(line[:_SNIFFED_LENGTH], delimiter)) > 1]
    rows = [row[:_SNIFFED_CELLS] for row in rows]
    cells = [cell for row in rows for cell in row if cell]
    if not cells:
        return 0, 0
    alike = max(Counter(map(len, rows)).values())
    return round(sum(map(is_value, cells)) / len(cells) * alike / len(lines), 1), alike


def _with_whole_quotes(path: Path, lines: Iterator[Record], delimiter: str) -> Iterator[Record]:
    """Join the lines of a quoted cell, and quote a bare quotation mark, which is a label."""
    edge = re.escape(delimiter)
    bare = re.compile(rf'(^|{edge})"(?= *({edge}|$))')
    opening = re.compile(rf'(^|{edge}) *"([^"]|"")*$')
    for number, text in lines:
        if '"' in text and text.count('"') % 2:
            if text.count('"') == 1 and bare.search(text):
                text = bare.sub(r'\1""""', text)
            elif opening.search(text):
                text = _close_quote(path, number, text, lines)
        yield number, text


def _close_quote(path: Path, number: int, text: str, lines: Iterator[Record]) -> str:
    for _, following in islice(lines, _QUOTED_LINES):
        text = f"{text} {following}"
        if following.count('"') % 2:
            return text
    raise DataError(f'Line {number} of {path} opens a quote (") that is never closed.')


@contextmanager
def _open_workbook(path: Path) -> Generator[Records]:
    """The sheet with the most data, since a cover or a page of notes may come first."""
    from openpyxl import load_workbook

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            book = load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheet = max(sheets, key=_data_size)
        except (KeyError, ValueError, ParseError) as error:
            raise DataError(f"{path} is not an Excel workbook, or is damaged.") from error
        note = f"Read the sheet {sheet.title}, which has the most data in {path.name}."
        lines = _sheet_lines(path, sheet.iter_rows())
        yield Records(lines, ",", (note,) if len(sheets) > 1 else ())


def _data_size(sheet: Any) -> tuple[int, int]:
    """The values in a sheet's first rows, and then its length."""
    length = sheet.max_row or 0
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = islice(sheet.iter_rows(values_only=True), _SNIFFED_LINES)
    return sum(is_value(str(cell)) for row in rows for cell in row), length


def _sheet_lines(path: Path, rows: Iterable[Iterable[object]]) -> Iterator[Record]:
    try:
        for number, row in enumerate(rows, 1):
            cells = [_cell_text(cell) for cell in row]
            if any(cells):
                yield number, ",".join(cells)
    except ParseError as error:
        raise DataError(f"{path} is damaged ({error}).") from error


def _cell_text(cell: object) -> str:
    value = getattr(cell, "value", None)
    if value is None:
        return ""
    if type(value) is int:
        shown_as = getattr(cell, "number_format", "")
        return str(value).zfill(len(shown_as) if set(shown_as) == {"0"} else 0)  # 1 shown as 01
    text = str(value).replace("\r", " ").replace("\n", " ").strip()
    return '"' + text.replace('"', '""') + '"' if '"' in text or "," in text else text
