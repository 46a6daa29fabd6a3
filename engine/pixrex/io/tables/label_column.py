"""Which column holds the labels. Where the table leaves real doubt, the user is asked."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from pixrex.arrays import Array, Bools
from pixrex.errors import DataError
from pixrex.io.source import plain_name
from pixrex.io.tables.cells import Table
from pixrex.io.tables.numbers import MISSING
from pixrex.wording import listed

LABEL_NAMES = re.compile(
    r"(true |class |target )?"
    r"(labels?|class|target|category|digit|letter|char|character|glyph|symbol"
    r"|klasse|classe|clase|ziffer|zeichen)( ?(id|name))?"
)
WIDE = 16  # with this many other columns, one can tell whether a column is like them
_ONE_HOT_ROWS = 20  # fewer may look one-hot by chance
_COMPARED_ROWS = 1000
_COMPARED_COLUMNS = 100


def choose_label(table: Table, columns: list[int], rivals: Sequence[int] = ()) -> int:
    """The label column: by its name, as the only one of words, or as the end unlike a feature.

    `rivals` are columns such as a writer or a font, which are seldom the label but may be.
    """
    named = [
        column
        for column, name in enumerate(table.header or ())
        if LABEL_NAMES.fullmatch(plain_name(name))
    ]
    candidates = [column for column in named if column in columns]
    if empty := [column for column in named if column not in table.columns and not candidates]:
        raise DataError(
            f"{table.name} has no labels in {table.describe(empty[0])}. "
            "Fill them in, or name another column with --label."
        )
    if not candidates:
        candidates = columns if len(columns) == 1 else _by_content(table, columns)
        for column in candidates:
            _refuse_one_hot(table, columns, column)
        is_text = partial(holds_words, table)
        is_guess = 1 < len(columns) <= WIDE and not any(map(is_text, candidates))
        if candidates and is_guess:
            candidates = sorted([*candidates, *rivals])
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise DataError(
            f"No column of {table.name} looks like class labels. Name one with --label, "
            "by its name or its number from 1."
        )
    example = table.heading(candidates[-1]) or candidates[-1] + 1
    raise DataError(
        f"The labels of {table.name} could be in any of {listed(map(table.describe, candidates))}. "
        f"Say which with --label, e.g. --label {example}."
    )


def holds_words(table: Table, column: int) -> bool:
    """Whether a column has more text than numbers."""
    if column not in table.texts:
        return False
    return bool(_words(table, column).sum() > np.isfinite(table.values(column)).sum())


def has_fractions(table: Table, column: int) -> bool:
    """Whether a column has numbers that are not whole, as no label or ID has."""
    values = table.values(column)
    return bool((values[np.isfinite(values)] % 1).any())


def in_series(table: Table, column: int) -> bool:
    """Whether a column is named like its neighbour, as pixel1 is like pixel2."""
    if table.header is None or not re.search(r"\d", table.header[column]):
        return False
    neighbours = table.header[max(column - 1, 0) : column + 2]
    stems = [re.sub(r"\d+", "0", name) for name in neighbours]
    return stems.count(re.sub(r"\d+", "0", table.header[column])) > 1


def _by_content(table: Table, columns: list[int]) -> list[int]:
    if not columns:
        return []
    words = [column for column in columns if holds_words(table, column)]
    numeric = [column for column in columns if column not in set(words)]
    ends = [end for end in dict.fromkeys(numeric[:1] + numeric[-1:]) if _holds_classes(table, end)]
    if any(in_series(table, column) for column in numeric[:2] + numeric[-2:]):
        apart = [end for end in (numeric[0], numeric[-1]) if not in_series(table, end)]
        if apart:
            ends = [end for end in apart if end in ends or (len(apart) == 1 and not words)]
            return words + ends
    if table.heading(columns[-1]).lower() == "y" and columns[-1] in ends and not words:
        return columns[-1:]

    inner = numeric[1:-1]
    if len(inner) < WIDE - 1:
        if ends == numeric[:1] and in_series(table, ends[0]):
            return words  # f1, f2, f3 and no label, more likely than a label called f1
        return words or [end for end in ends if _words(table, end).sum() > 1] or ends
    distances = {end: _distance_to_nearest(table, end, inner) for end in ends}
    if words:
        return words + [end for end in ends if distances[end] > 0.25 and _is_coded(table, end)]
    if mixed := [end for end in ends if _words(table, end).sum() > 1]:
        return mixed
    if len(ends) == 2:
        near, far = sorted(ends, key=distances.__getitem__)
        is_clear = distances[far] > max(0.15, 2 * distances[near]) and _is_coded(table, far)
        return [far] if is_clear else ends
    # Among pixels of many levels, a lone candidate that is like the others is one more pixel.
    return [end for end in ends if distances[end] > 0.1 or _is_coded(table, end)]


def _refuse_one_hot(table: Table, columns: list[int], end: int) -> None:
    """Were one of a column-a-class set taken as the label, the others would give it away."""
    inwards = columns if end == columns[0] else columns[: columns.index(end) + 1][::-1]
    ones = np.zeros(len(table))
    for column in inwards:
        if ones.max() > 1 or not np.isin(table.values(column), (0, 1)).all():
            return
        ones += table.values(column)
        if column != end and (ones == 1).all() and len(table) >= _ONE_HOT_ROWS:
            first, last = map(table.describe, sorted((column, end)))
            raise DataError(
                f"{table.name} seems to have one-hot labels, from {first} to {last}. "
                "Replace them with one column of labels, or name the label column with --label."
            )


def _words(table: Table, column: int) -> Bools:
    """The cells that hold text, other than a mark for a missing value."""
    is_word = np.isnan(table.values(column))
    if is_word.any():
        is_word[is_word] = ~np.isin(np.strings.lower(table.text(column)[is_word]), list(MISSING))
    return np.asarray(is_word)


def _holds_classes(table: Table, column: int) -> bool:
    """Whether a column has whole numbers or text, of several kinds, that repeat."""
    kinds = len(np.unique(table.text(column)))
    return 2 <= kinds <= max(len(table) / 2, 10) and not has_fractions(table, column)


def _is_coded(table: Table, column: int) -> bool:
    """Whether a column's values are used as class codes are: most have a fair share of rows."""
    counts = np.unique(table.text(column), return_counts=True)[1]
    return len(counts) == 2 or bool(np.median(counts) >= 0.25 * counts.mean())


def _distance_to_nearest(table: Table, column: int, others: list[int]) -> float:
    """The Kolmogorov-Smirnov distance from a column's values to the most similar column's."""
    rows = slice(None, None, max(1, len(table) // _COMPARED_ROWS))
    own = np.sort(table.values(column)[rows])
    compared = others[:: max(1, len(others) // _COMPARED_COLUMNS)] + others[-1:]
    return min(_distance(own, np.sort(table.values(other)[rows])) for other in compared)


def _distance(first: Array, second: Array) -> float:
    points = np.concatenate([first, second])
    gaps = np.searchsorted(first, points, "right") - np.searchsorted(second, points, "right")
    return float(np.abs(gaps).max() / len(first))
