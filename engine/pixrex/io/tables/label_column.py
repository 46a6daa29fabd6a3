"""Which column holds the labels. Where the table leaves real doubt, the user is asked."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from pixrex.arrays import Array
from pixrex.data.labels import typed_labels
from pixrex.errors import DataError
from pixrex.io.tables.numbers import GAPS, SHEET_ERRORS
from pixrex.io.tables.table import Column, Table
from pixrex.wording import listed

_SURE_NAMES = re.compile(r"(true |class |target )?(labels?|target)( ?(id|name))?")
LABEL_NAMES = re.compile(
    rf"{_SURE_NAMES.pattern}|(true |target )?(class|category|outcome|diagnosis|species"
    r"|digit|letter|char|character|glyph|symbol|klasse|classe|clase|ziffer|zeichen)( ?(id|name))?"
)
FEW = 10  # so many whole numbers can always be classes
_ONE_HOT_ROWS = 20  # fewer may look one-hot by chance
_COMPARED_ROWS, _COMPARED_COLUMNS = 1000, 100


def choose_label(
    table: Table, columns: list[Column], others: Sequence[Column] = ()
) -> tuple[Column, str]:
    """The label among some columns, and the reason. `others` are unlikely, but could be it."""
    named = [column for column in examined(columns) if column.is_named(LABEL_NAMES)]
    sure = [column for column in named if column.is_named(_SURE_NAMES)]
    if len(sure) == 1 or len(columns) == 1:
        return (sure or columns)[0], "by its name" if sure else "no other column is left"
    columns = [column for column in columns if column not in table.empty]
    named = sure or [column for column in named if not is_quantity(column)]
    places = examined(columns)
    if not table.has_names:  # then nothing but custom could tell a reader where the labels are
        places = [each for each in places if each.is_text or each in (columns[0], columns[-1])]
    candidates = [column for column in places if is_candidate(column)]
    last = columns[-1] if columns and columns[-1] in candidates else None
    reason = last and _why_last(table, columns, candidates)

    if named:
        is_loose = all(column.plain_name == "category" for column in named)
        is_rival = last and last not in named and (reason or is_loose or last.kinds == 2)
        rivals = [last] if last and is_rival and not sure else []
        if len(named + rivals) == 1:
            return named[0], "by its name"
        raise _ask(table, named + rivals)
    for end in columns[:1] + columns[-1:]:
        _refuse_one_hot(columns, end)
    if last and reason:
        return last, reason
    if len(candidates) == 1:
        [only] = candidates
        signs = (only is columns[0]) + only.is_text + (len(columns) > FEW)
        if signs >= 2 or (only is last and (signs or not others)):
            return only, "no other column looks like classes"
    raise _ask(table, [*candidates, *others])


def examined(columns: list[Column]) -> list[Column]:
    """The columns whose values are looked at: of very many, only text and those near an end."""
    return [
        column
        for place, column in enumerate(columns)
        if min(place, len(columns) - 1 - place) < 50 or column.position in column.table.texts
    ]


def is_candidate(column: Column) -> bool:
    """Whether a column has text or a few whole numbers that repeat, and is not one of a series."""
    rows = len(column.table)
    if column.is_text:
        most = max(rows / 2, FEW)
    elif column.has_fractions:
        return False
    else:
        most = max(2 * rows**0.5, FEW)
    return (
        2 <= column.kinds - column.is_spoilt <= most
        and column.is_gap.mean() < 0.5
        and not in_series(column)
    )


def in_series(column: Column) -> bool:
    """Whether a column is like others, as pixels are: in its name, or without names in values."""
    table, position = column.table, column.position
    if table.header and table.has_names:
        stems = [
            re.sub(r"\d+", "0", name) for name in table.header[max(position - 1, 0) : position + 2]
        ]
        stem = re.sub(r"\d+", "0", column.name)
        return "0" in stem and stems.count(stem) > 1
    if column.is_text and not column.is_spoilt:
        return False
    from scipy.stats import ks_2samp

    rows = slice(None, None, 1 + len(table) // _COMPARED_ROWS)
    others = [each for each in table.columns if each is not column and not each.is_text]
    compared = [each.numbers[rows] for each in others[:: 1 + len(others) // _COMPARED_COLUMNS]]
    if len(compared) < 2:
        return False
    if column.kinds == 2 and column.counts.min() > len(table) / 10:  # any two such look alike
        are_binary = [len(np.unique(numbers)) <= 2 for numbers in compared]
        return sum(are_binary) > max(len(compared), FEW) / 2
    with warnings.catch_warnings(action="ignore"):  # about p-values, and columns that are all gaps
        own = column.numbers[None, rows]
        distances = ks_2samp(own, compared, method="asymp", axis=1, nan_policy="omit").statistic
    return bool((distances < 0.15).sum() >= min(3, max(len(distances) - 1, 2)))


def is_quantity(column: Column) -> bool:
    """Whether a column has many numbers that are not class codes: fractions, or scattered ones."""
    if column.is_text or column.kinds <= 2 * FEW:
        return False
    numbers = column.numbers[~column.is_gap]
    is_run = np.ptp(numbers) < column.kinds
    return column.has_fractions or (not is_run and (column.counts == 1).mean() > 0.25)


def labels_in(column: Column, are_needed: bool, nan_is_class: bool = False) -> Array:
    """A column's labels. If a row lacks one, that is an error where they are needed."""
    written, codes = column.written, column.text.codes
    lower = np.strings.lower(written)
    is_gap = np.isin(lower, ("", *SHEET_ERRORS))
    # Among numbers, these are how programs and people write a gap. Among words, they are more.
    if not column.is_text and not nan_is_class:
        is_gap |= np.isin(lower, ("nan", "n/a", "na", "null"))
    if not is_gap.any():
        return np.asarray(typed_labels(written)[codes])
    if not are_needed:
        return np.empty(0, str)
    if is_gap.all():
        raise DataError(
            f"{column.table.name} has no labels in {column}. "
            "Fill them in, or name another column with --label."
        )
    raise DataError(
        f"{column.table.place(is_gap[codes].argmax())} has no label in {column}. "
        "Fill it in or remove the row."
    )


def _why_last(table: Table, columns: list[Column], candidates: list[Column]) -> str | None:
    """The reason to take the last column, which is a candidate, whatever the others hold."""
    first, last = columns[0], columns[-1]
    if last.is_text and sum(column.is_text for column in candidates) == 1:
        return "it is last, and the only column of text"
    if last.kinds == 2 and np.isin(last.numbers[~last.is_gap], (0, 1)).all():
        return "it is last, and holds 0 and 1"
    answers = {level.lower() for level in last.text.levels} - GAPS
    if table.has_names and answers in ({"yes", "no"}, {"y", "n"}):
        return "it is last, and holds yes and no"
    is_y = last.name.lower() == "y" and not any(each.name.lower() == "x" for each in columns)
    if is_y or table.ends_with_label:
        return "it is last, where such a file has its label"
    has_rival = first in candidates and (first.is_text or first.kinds <= max(last.kinds, FEW))
    if not has_rival and (last.kinds == 2 or not table.has_names):
        return "it is last, and holds classes"
    return None


def _ask(table: Table, candidates: list[Column]) -> DataError:
    if not candidates:
        return DataError(
            f"No column of {table.name} looks like class labels. Name one with --label, by its "
            "name or its number from 1, or give a file of labels with --labels."
        )
    candidates = sorted(candidates, key=lambda column: column.position)
    example = next(
        (each for each in candidates if each.kinds == 2 and not each.is_text), candidates[-1]
    )
    any_of, which = ("any of ", "which") if len(candidates) > 1 else ("", "so")
    return DataError(
        f"The labels of {table.name} could be in {any_of}{listed(candidates, 100)}. "
        f"Say {which} with --label, e.g. --label {example.argument}."
    )


def _refuse_one_hot(columns: list[Column], end: Column) -> None:
    """Were one of a column-a-class set taken as the label, the others would give it away."""
    ones = np.zeros(len(end.table))
    for column in columns if end is columns[0] else reversed(columns):
        if ones.max() > 1 or not np.isin(column.numbers, (0, 1)).all():
            return
        ones += column.numbers
        if column is not end and (ones == 1).all() and len(ones) >= _ONE_HOT_ROWS:
            first, last = sorted((column, end), key=lambda each: each.position)
            raise DataError(
                f"{end.table.name} seems to have one-hot labels, from {first} to {last}. "
                "Replace them with one column of labels, or name the label column with --label."
            )
