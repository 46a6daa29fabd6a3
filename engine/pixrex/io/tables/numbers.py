"""Numbers as people write them: with decimal commas, thousands marks or a typographic minus."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import isfinite, nan

import numpy as np

from pixrex.arrays import Floats
from pixrex.errors import DataError

SHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
GAPS = frozenset({"", "na", "n/a", "<na>", "nan", "null", "?", *SHEET_ERRORS})  # in lower case
GAPS_AMONG_NUMBERS = GAPS | {"none", "missing", "unknown", "-", "--", "."}

_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_PLAIN_CHARACTERS = re.compile(r"[-+0-9.,eE\n]*")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234: a thousand, or one and a bit
_TRUTH = {"true": 1.0, "false": 0.0}


def to_number(cell: str, thousands: str = "") -> float:
    """A cell's finite value, or NaN. `thousands` is the mark that is not a decimal point."""
    cell = cell.replace("−", "-")
    if (thousands and thousands in cell) or not _PLAIN.fullmatch(cell):
        grouped = _GROUPED.fullmatch(cell)
        if grouped and (grouped[1] == thousands or not _EITHER_WAY.fullmatch(cell)):
            cell = cell.replace(grouped[1], "")
        elif not _PLAIN.fullmatch(cell):
            return _TRUTH.get(cell.lower(), nan)
    number = float(cell.replace(",", "."))
    return number if isfinite(number) else nan


def to_numbers(cells: Sequence[str], thousands: str = "") -> Floats:
    """`to_number` of each cell, at one stroke if all are plain."""
    joined = "\n".join(cells)
    if _PLAIN_CHARACTERS.fullmatch(joined) and not (thousands and thousands in joined):
        with suppress(ValueError):
            numbers = np.array(joined.replace(",", ".").split("\n"), np.float64)
            return np.where(np.isinf(numbers), nan, numbers)
    known = {cell: to_number(cell, thousands) for cell in set(cells)}
    return np.array([known[cell] for cell in cells], np.float64)


def is_number(cell: str) -> bool:
    """Whether a cell holds a finite number."""
    return isfinite(to_number(cell))


def thousands_mark(name: str, columns: Iterable[Iterable[str]], delimiter: str) -> str:
    """Which of point and comma is not the decimal mark in a table, if its cells tell."""
    decimal_marks = set()
    in_doubt = None
    for column in columns:
        numbers = [cell for cell in dict.fromkeys(column) if is_number(cell)]
        either_way = [cell for cell in numbers if _EITHER_WAY.fullmatch(cell)]
        decimal_marks |= {_decimal_mark(cell) for cell in numbers if cell not in either_way}
        if either_way and any(cell.isdecimal() and len(cell) == 3 for cell in numbers):
            in_doubt = either_way[0]
    decimal_marks.discard("")
    if len(decimal_marks) == 1:
        return "," if "." in decimal_marks else "."
    if delimiter == ",":
        return ","
    if in_doubt:
        raise DataError(
            f"{name} has numbers such as {in_doubt}, where the mark may be a decimal point or "
            "separate thousands. Save it without thousands separators."
        )
    return ""


def _decimal_mark(number: str) -> str:
    mark = "." if number.rfind(".") > number.rfind(",") else ","
    return mark if number.count(mark) == 1 else ""
