"""Writing CSV in which users' text stays text."""

import csv
import io
import re

# What a spreadsheet would run. Labels such as =, =>, +, -1 and +ve are none of it.
_FORMULA = re.compile(r"\s*(=.*\w|[-+@].*[(|!])", re.S)


def csv_cells(*cells: object) -> str:
    """Cells with commas between them, quoted where CSV needs it. A formula gets an apostrophe."""
    text = io.StringIO()
    written = ("" if cell is None else str(cell) for cell in cells)
    csv.writer(text).writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in written)
    return text.getvalue().removesuffix("\r\n")


def csv_line(cells: str) -> bytes:
    """In UTF-8 whatever the locale, so that no name is lost."""
    return f"{cells}\n".encode(errors="surrogateescape")
