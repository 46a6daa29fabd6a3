"""Labels are integers where every one is written as an integer, and otherwise text, unchanged."""

import re
import unicodedata
from itertools import count

import numpy as np

from pixrex.arrays import Array

# Not 01 or +1, which are text; but 1.0 and 1.000e+00, as programs write whole floats.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,14})([.,]0+)?|-?[0-9](\.[0-9]+)?[eE]\+0[0-9]")


def typed_labels(labels: Array) -> Array:
    """Labels of any type as integers or text. Of several spellings of one label, one is kept."""
    if labels.dtype.kind in "iu":
        return labels.astype(np.int64, copy=False)
    names, rows = np.unique(as_text(labels), return_inverse=True)
    numbers = [_integer(name) for name in names]
    if None not in numbers:
        return np.array(numbers, np.int64)[rows]
    return _spelt_as(names, names[::-1])[rows]


def labels_like(labels: Array, training: Array) -> tuple[Array, dict[str, int]]:
    """Test labels in the type and spelling of the training labels, which they must not change.

    Beside integers, text can only be a class that training never saw. It gets a negative number
    that no class has; these stand-ins are returned too.
    """
    distinct, rows = np.unique(labels, return_inverse=True)
    names = as_text(distinct)
    if training.dtype.kind == "U":
        return _spelt_as(names, np.unique(training))[rows], {}
    numbers = {str(name): _integer(name) for name in names}
    lowest = min(0, int(training.min()), *(number or 0 for number in numbers.values()))
    unused = count(lowest - 1, -1)
    stand_ins = {name: next(unused) for name, number in numbers.items() if number is None}
    return np.array(list((numbers | stand_ins).values()), np.int64)[rows], stand_ins


def spelling_key(text: str) -> str:
    """What the spellings of one value share: 1 is 1.0, True is TRUE, and é is e with an accent."""
    if (number := _integer(text)) is not None:
        return str(number)
    return text.lower() if text.lower() in ("true", "false") else unicodedata.normalize("NFC", text)


def as_text(labels: Array) -> Array:
    """Labels as a unicode array."""
    return np.strings.decode(labels, "utf-8") if labels.dtype.kind == "S" else labels.astype(str)


def _spelt_as(names: Array, usual: Array) -> Array:
    spellings = {spelling_key(name): name for name in usual.tolist()}
    return np.array([spellings.get(spelling_key(name), name) for name in names.tolist()], str)


def _integer(label: str) -> int | None:
    if not _WHOLE.fullmatch(label):
        return None
    number = float(label.replace(",", "."))
    return int(number) if number.is_integer() else None
