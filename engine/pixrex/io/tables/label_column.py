"""Which column holds the labels. Where the table leaves real doubt, the user is asked."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from pixrex.arrays import Array, Bools
from pixrex.data.labels import typed_labels
from pixrex.errors import DataError
from pixrex.io.tables.numbers import GAPS, SHEET_ERRORS
from pixrex.io.tables.table import Column, Table
from pixrex.wording import listed

_SURE_NAMES = re.compile(r"(true |class |target )?(labels?|target)( ?(id|name))?")
LABEL_NAMES = re.compile(
    rf"{_SURE_NAMES.pattern}|(true |target )?(class(ification)?|category|outcome|diagnosis|species"
    r"|digit|letter|char|character|glyph|symbol|klasse|classe|clase|ziffer|zeichen)"
    r"( ?(id|name|type))?"
)
_SEX_NAMES = re.compile(r"sex|gender|(is )?(fe)?male")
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
    if sure or not columns:
        raise _ask(table, sure or [*others])
    first, last = columns[0], columns[-1]
    places = examined(columns)
    if not table.has_names:  # then nothing but custom could tell a reader where the labels are
        places = [each for each in places if each.is_text or each in (first, last)]
    candidates = [column for column in places if is_candidate(column)]
    # So many tables state a sex that it casts no doubt on another column.
    rivals = [column for column in candidates if not column.is_named(_SEX_NAMES)]
    named = [each for each in named if each.plain_name != "category" or each is last]
    named = [each for each in named if not is_quantity(each)]

    if named:
        if len(named) == 1 and not _doubts_name(named[0], first, last, rivals):
            return named[0], "by its name"
    else:
        _refuse_one_hot(columns, first)
        _refuse_one_hot(columns, last)
        if last in candidates and (reason := _why_last(columns, candidates)):
            return last, reason
        if candidates == [last] and not others:
            return last, "it is last, and no other column looks like classes"
        if candidates == rivals and len(rivals) == 1:
            [only] = rivals
            if (only is first) + only.is_text + (len(columns) > FEW) >= 2:
                return only, "no other column looks like classes"
    raise _ask(table, [*named, *candidates, *others])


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
    if column.is_text and not column.is_spoilt:
        return False
    if table.header and table.has_names:
        stems = [
            re.sub(r"\d+", "0", name) for name in table.header[max(position - 1, 0) : position + 2]
        ]
        stem = re.sub(r"\d+", "0", column.name)
        return "0" in stem and stems.count(stem) > 1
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


def lacks_label(column: Column, nan_is_class: bool = False) -> Bools:
    """The rows without a label. NA is a gap among numbers or yes and no, and else a class."""
    marks = ["", *SHEET_ERRORS]
    if not nan_is_class and (not column.is_text or _is_yes_or_no(column)):
        marks += ["nan", "n/a", "na", "null"]
    is_gap = np.isin(np.strings.lower(column.written), marks)
    return is_gap[column.text.codes] if is_gap.any() else np.zeros(len(column.table), bool)


def labels_in(column: Column, rows: Bools | slice = slice(None)) -> Array:
    """The labels of some rows, typed by those rows alone."""
    codes = column.text.codes[rows]
    is_used = np.zeros(len(column.written), bool)
    is_used[codes] = True
    written = np.where(is_used, column.written, column.written[codes[0]])
    return np.asarray(typed_labels(written)[codes])


def _is_yes_or_no(column: Column) -> bool:
    if column.is_text:
        answers = {level.lower() for level in column.text.levels[:FEW]} - GAPS
        return answers in ({"yes", "no"}, {"y", "n"})
    return column.kinds == 2 and bool(np.isin(column.numbers[~column.is_gap], (0, 1)).all())


def _doubts_name(named: Column, first: Column, last: Column, rivals: list[Column]) -> bool:
    """Whether a column is as likely as the one with a label's name, which may be a ticket class."""
    if named is last:
        return False
    rivals = [each for each in rivals if each is not named]
    if named.plain_name == "class" and named.kinds > 2 and any(map(_is_yes_or_no, rivals)):
        return True
    if last in rivals and last.is_text and not named.is_text:
        return True
    return any(end in rivals and end.kinds == 2 for end in (first, last))


def _why_last(columns: list[Column], candidates: list[Column]) -> str | None:
    """The reason to take the last column, which looks like classes, though others do too."""
    first, last = columns[0], columns[-1]
    is_y = last.name.lower() == "y" and not any(each.name.lower() == "x" for each in columns)
    if is_y or last.table.ends_with_label:
        return "it is last, where such a file has its label"
    has_rival = first in candidates and not first.is_named(_SEX_NAMES)
    if has_rival and last.is_named(_SEX_NAMES):
        return None
    is_like_first = has_rival and (first.kinds, first.is_text) == (2, last.is_text)
    if _is_yes_or_no(last) and not is_like_first:
        return f"it is last, and holds {'yes and no' if last.is_text else '0 and 1'}"
    if [each for each in candidates if each.is_text] == [last]:
        return "it is last, and the only column of text"
    has_rival &= first.is_text or first.kinds <= max(last.kinds, FEW)  # more may be an age
    if (
        not has_rival
        and not last.is_named(_SEX_NAMES)
        and (last.kinds == 2 or not last.table.has_names)
    ):
        return "it is last, and holds classes"
    return None


def _ask(table: Table, candidates: list[Column]) -> DataError:
    if not candidates:
        return DataError(
            f"No column of {table.name} stands out as class labels. Name one with --label, by its "
            "name or its number from 1, or give a file of labels with --labels."
        )
    named = [each for each in candidates if each.is_named(LABEL_NAMES)]
    candidates = sorted(set(candidates), key=lambda column: column.position)
    likely = [each for each in candidates if not each.is_named(_SEX_NAMES)] or candidates
    example = (named or [*filter(_is_yes_or_no, likely[:1]), likely[-1]])[0]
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
