"""An Excel workbook's table, as CSV."""

import csv
import io
import warnings
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError

from pixrex.data.limits import check_size
from pixrex.errors import DataError


def sheet_as_csv(path: Path) -> tuple[str, tuple[str, ...]]:
    """The sheet with the most data, since a cover or a page of notes may come first, and notes."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    valueless: set[str] = set()
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            sheets = _sheets(file, data_only=True)
            title = max(sheets, key=lambda title: _data_size(sheets[title]))
            rows = 0
            for row in sheets[title].iter_rows():
                cells = [_cell_text(cell) for cell in row]
                writer.writerow(cells if any(cells) else [])
                valueless.update(cell.coordinate for cell in row if _lacks_value(cell))
                check_size(str(path), (rows := rows + any(cells)) - 100)
            formula = valueless and _formula_among(valueless, _sheets(file, data_only=False)[title])
        except DataError:
            raise
        except (KeyError, ValueError, ParseError) as error:
            raise DataError(f"{path} is not an Excel workbook, or is damaged.") from error
    if formula:
        raise DataError(
            f"Cell {formula} of {path} holds a formula that has never been calculated. Open the "
            "workbook in a spreadsheet program, let it calculate, and save it."
        )
    note = f"Read the sheet {title}, which has the most data in {path.name}."
    return text.getvalue(), (note,) if len(sheets) > 1 else ()


def _sheets(file: BinaryIO, data_only: bool) -> dict[str, Any]:
    from openpyxl import load_workbook

    book = load_workbook(file, read_only=True, data_only=data_only)
    return {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _data_size(sheet: Any) -> tuple[int, int]:
    """The cells in a sheet's first rows, and then its length."""
    length = sheet.max_row or 0
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = islice(sheet.iter_rows(values_only=True), 40)
    return sum(cell is not None for row in rows for cell in row), length


def _lacks_value(cell: Any) -> bool:
    """Whether a cell is stored without a value: it has only a style, or only a formula."""
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")


def _formula_among(places: set[str], sheet: Any) -> str | None:
    sheet.reset_dimensions()
    formulas = (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
    return next((cell.coordinate for cell in formulas if cell.coordinate in places), None)


def _cell_text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if type(cell.value) is int:
        shown_as = cell.number_format or ""
        return str(cell.value).zfill(len(shown_as) if set(shown_as) == {"0"} else 0)  # 1 as 01
    return str(cell.value).replace("\r", " ").replace("\n", " ").strip()
