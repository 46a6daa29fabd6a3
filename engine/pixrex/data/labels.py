"""Labels are integers where every one is written as an integer, and otherwise text, unchanged."""

import re
from itertools import count

import numpy as np

from pixrex.arrays import Array

# Not 01 or +1, which are text; but 1.0 and 1.000e+00, as programs write whole floats.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,14})([.,]0+)?|-?[0-9](\.[0-9]+)?[eE]\+0[0-9]")


def typed_labels(labels: Array) -> Array:
    """Labels of any type as integers or text."""
    if labels.dtype.kind in "iu":
        return labels.astype(np.int64)
    names, rows = np.unique(as_text(labels), return_inverse=True)
    numbers = [_integer(name) for name in names]
    if None in numbers or len(set(numbers)) < len(names):
        return names[rows]
    return np.array(numbers, np.int64)[rows]


def labels_like(labels: Array, training: Array) -> tuple[Array, dict[str, int]]:
    """Test labels in the type of the training labels, which they must not change.

    Beside integers, text can only be a class that training never saw. It gets a negative number
    that no class has; these stand-ins are returned too.
    """
    if training.dtype.kind == "U":
        return as_text(labels), {}
    names, rows = np.unique(as_text(labels), return_inverse=True)
    numbers = {str(name): _integer(name) for name in names}
    lowest = min(0, int(training.min()), *(number or 0 for number in numbers.values()))
    unused = count(lowest - 1, -1)
    stand_ins = {name: next(unused) for name, number in numbers.items() if number is None}
    return np.array(list((numbers | stand_ins).values()), np.int64)[rows], stand_ins


def as_text(labels: Array) -> Array:
    """Labels as a unicode array."""
    return np.strings.decode(labels, "utf-8") if labels.dtype.kind == "S" else labels.astype(str)


def _integer(label: str) -> int | None:
    if not _WHOLE.fullmatch(label):
        return None
    number = float(label.replace(",", "."))
    return int(number) if number.is_integer() else None
