"""A table as text: its records, with the line that each starts on, and their cells."""

import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from pixrex.data.limits import MAX_COLUMNS, MAX_ROWS, check_size
from pixrex.errors import DataError
from pixrex.io.source import is_image_name
from pixrex.io.tables.numbers import is_number
from pixrex.io.tables.workbook import sheet_as_csv

NumberedText = tuple[int, str]  # a line number from 1, and the text

SPACES = " "  # as a delimiter: any run of white space
BLANKS = " \t\n,;\x1a\xa0"  # all that an empty row holds
QUOTED_LINES = 200  # the most that a quoted cell spans
_MAX_LINE = 32 * MAX_COLUMNS  # characters
_HEAD_ROWS, _HEAD_LENGTH, _FEWEST_HEAD_ROWS = 100, 100_000, 8
_DELIMITERS = ("\t", ";", ",", "|", SPACES)
_NOT_READ = (".xls", ".ods", ".numbers", ".parquet", ".json", ".pdf", ".pkl", ".h5")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".7z", ".bz2", ".xz")


def open_table(path: Path) -> tuple[TextIO, tuple[str, ...]]:
    """A table's text, and notes. A workbook comes as CSV, so that both are read alike."""
    suffix = path.suffix.lower()
    if path.name.lower().endswith(_ARCHIVES):
        raise DataError(f"{path} is an archive. Unpack it, and give what is inside.")
    if suffix in _NOT_READ:
        raise DataError(f"pixrex does not read {path.suffix} files. Save {path} as CSV or .xlsx.")
    if suffix in (".xlsx", ".xlsm"):
        text, notes = sheet_as_csv(path)
        return io.StringIO(text), notes
    if suffix == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig"), ()
    _check_length(path)
    return path.open(encoding="utf-8-sig"), ()


def read_head(name: str, file: TextIO) -> tuple[list[NumberedText], str]:
    """The first records that are not empty, and the delimiter that suits them."""
    lines: list[str] = []
    rows = length = 0
    while rows < _FEWEST_HEAD_ROWS or (rows < _HEAD_ROWS and length < _HEAD_LENGTH):
        if not (line := file.readline(_MAX_LINE)):
            break
        if len(line) == _MAX_LINE:
            raise DataError(
                f"Line {len(lines) + 1} of {name} is too long for a table within the limit of "
                f"{MAX_COLUMNS:,} columns. Use fewer columns."
            )
        if "\0" in line:
            raise UnicodeDecodeError("utf-8", b"\0", 0, 1, "not text")
        lines.append(line.removesuffix("\n"))
        rows += bool(line.strip(BLANKS)) and not line.startswith("#")
        length += len(line)
    filled = [line[:2000] for line in lines if line.strip(BLANKS)][-30:]
    delimiter = max(_DELIMITERS, key=partial(_fit, filled))
    delimiter = delimiter if _fit(filled, delimiter) else ","
    lines += rest_of_quote(sum(line.count('"') for line in lines), file).splitlines()
    records = whole_records(name, lines, 1, delimiter)
    return [record for record in records if record[1].strip(BLANKS)], delimiter


def rest_of_quote(quotes: int, file: TextIO) -> str:
    """The lines that close a quoted cell, if so many quotation marks have left one open."""
    rest = ""
    for _ in range(QUOTED_LINES if quotes % 2 else 0):
        rest += (line := file.readline())
        if line.count('"') % 2:
            break
    return rest


def whole_records(
    name: str, lines: Iterable[str], first: int, delimiter: str
) -> Iterator[NumberedText]:
    """Join the lines of a quoted cell, and quote a bare quotation mark, which is a label."""
    edge = re.escape(delimiter)
    bare = re.compile(rf'(^|{edge})"(?= *({edge}|$))')
    opening = re.compile(rf'(^|{edge}) *"(?:[^"]|"")*+$')
    numbered = enumerate(lines, first)
    for number, text in numbered:
        if '"' in text and text.count('"') % 2:
            if text.count('"') == 1 and bare.search(text):
                text = bare.sub(r'\1""""', text)
            elif opening.search(text):
                text = _close_quote(name, number, text, numbered)
        yield number, text


def split_cells(text: str, delimiter: str) -> list[str]:
    """A record's cells, without quotes and the space around them."""
    if '"' not in text:
        return [cell.strip() for cell in text.split(None if delimiter == SPACES else delimiter)]
    text = text.replace("\t", " ").strip() if delimiter == SPACES else text
    edge = re.escape(delimiter)
    # Not the csv module, whose limit on a cell's length is a setting of the whole process.
    cells = re.findall(rf' *(?:"((?:[^"]|"")*+)")?([^{edge}]*){edge}', text + delimiter)
    return [(quoted.replace('""', '"') + plain).strip() for quoted, plain in cells]


def join_cells(cells: list[str], delimiter: str) -> str:
    """The record that has these cells."""
    return delimiter.join('"' + cell.replace('"', '""') + '"' for cell in cells)


def is_value(cell: str) -> bool:
    """Whether a cell holds what data rows hold, and titles and headers do not."""
    return is_number(cell) or is_image_name(cell)


def _check_length(path: Path) -> None:
    """Counting lines is much quicker than parsing them up to the limit."""
    with path.open("rb") as file:
        if path.stat().st_size > sum(map(len, islice(file, 1000))) / 1000 * 1.5 * MAX_ROWS:
            filled = (line for line in file if line.strip(b" \t\r\n,;"))
            check_size(str(path), sum(1 for _ in islice(filled, MAX_ROWS + 1)))


def _fit(lines: list[str], delimiter: str) -> float:
    """How well a delimiter cuts lines: into equally many cells, and into values."""
    rows = [row[:20] for line in lines if len(row := split_cells(line, delimiter)) > 1]
    cells = [cell for row in rows for cell in row if cell]
    if not cells or len(rows) < len(lines) / 4:
        return 0
    words = (" ".join(cell for cell in row if not is_value(cell)) for row in rows)
    if (
        delimiter == SPACES
        and sum(bool(re.search("[,;|]", text)) for text in words) > len(rows) / 2
    ):
        return 0  # the spaces are inside cells
    alike = max(Counter(map(len, rows)).values())
    return (sum(map(is_value, cells)) / len(cells) + 0.1) * alike


def _close_quote(name: str, number: int, text: str, lines: Iterator[NumberedText]) -> str:
    for _, following in islice(lines, QUOTED_LINES):
        text = f"{text} {following}"
        if following.count('"') % 2:
            return text
    raise DataError(f'Line {number} of {name} opens a quote (") that is never closed.')
