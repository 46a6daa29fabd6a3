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
    ends = (columns[0], columns[-1])
    places = examined(columns)
    if not table.has_names:  # then nothing but custom could tell a reader where the labels are
        places = [each for each in places if each.is_text or each in ends]
    candidates = [column for column in places if is_candidate(column)]
    named = [each for each in named if each.plain_name != "category" or each is ends[-1]]
    named = [each for each in named if not is_quantity(each)]
    if len(named) == 1 and not _doubts_name(named[0], ends, candidates):
        return named[0], "by its name"
    if not named:
        for end in ends:
            _refuse_one_hot(columns, end)
        if reason := _why_last(columns, candidates):
            return ends[-1], reason
        if len(candidates) == 1 and _stands_alone(candidates[0], columns, others):
            return candidates[0], "no other column looks like classes"
    raise _ask(table, [*named, *candidates, *others])


def examined(columns: list[Column]) -> list[Column]:
    """The columns whose values are looked at: of very many, only text and those near an end."""
    return [
        column
        for place, column in enumerate(columns)
        if min(place, len(columns) - 1 - place) < 50 or column.position in column.table.texts
    ]


def is_candidate(column: Column) -> bool:
    """Whether a column looks like classes."""
    return has_few_values(column) and not in_series(column)


def has_few_values(column: Column) -> bool:
    """Whether a column has text or a few whole numbers that repeat."""
    rows = len(column.table)
    if column.is_text:
        most = max(rows / 2, FEW)
    elif column.has_fractions:
        return False
    else:
        most = max(2 * rows**0.5, FEW)
    return 2 <= column.kinds - column.is_spoilt <= most and bool(column.is_gap.mean() < 0.5)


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
    rows = slice(None, None, 1 + len(table) // _COMPARED_ROWS)
    others = [each for each in table.columns if each is not column and not each.is_text]
    compared = [each.numbers[rows] for each in others[:: 1 + len(others) // _COMPARED_COLUMNS]]
    if len(compared) < 2:
        return False
    if column.kinds == 2 and column.counts.min() > len(table) / 10:  # any two such look alike
        are_binary = [len(np.unique(numbers)) <= 2 for numbers in compared]
        return sum(are_binary) > max(len(compared), FEW) / 2
    from scipy.stats import ks_2samp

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


def labels_in(column: Column, is_gap: Bools) -> Array:
    """Each row's label. A row that lacks one gets another row's, so as not to change their type."""
    written, codes = column.written.copy(), column.text.codes
    written[codes[is_gap]] = written[codes[is_gap.argmin()]]
    return np.asarray(typed_labels(written)[codes])


def _is_yes_or_no(column: Column) -> bool:
    if column.is_text:
        answers = {level.lower() for level in column.text.levels[:FEW]} - GAPS
        return answers in ({"yes", "no"}, {"y", "n"})
    return column.kinds == 2 and bool(np.isin(column.numbers[~column.is_gap], (0, 1)).all())


def _is_rival(column: Column, candidates: list[Column]) -> bool:
    """Whether a column casts doubt on another. So many tables state a sex that it does not."""
    return column in candidates and not column.is_named(_SEX_NAMES)


def _doubts_name(named: Column, ends: tuple[Column, Column], candidates: list[Column]) -> bool:
    """Whether a column is as likely as the one with a label's name, which may be a ticket class."""
    last = ends[-1]
    rivals = [each for each in candidates if each is not named and _is_rival(each, candidates)]
    return named is not last and (
        any(end in rivals and end.kinds == 2 for end in ends)
        or (last in rivals and last.is_text and not named.is_text)
        or (named.plain_name == "class" and named.kinds > 2 and any(map(_is_yes_or_no, rivals)))
    )


def _why_last(columns: list[Column], candidates: list[Column]) -> str | None:
    """The reason to take the last column, even if others look like classes too."""
    first, last = columns[0], columns[-1]
    table, has_rival = last.table, _is_rival(first, candidates)
    if last not in candidates or (has_rival and not _is_rival(last, candidates)):
        return None
    is_y = last.name.lower() == "y" and not any(each.name.lower() == "x" for each in columns)
    if is_y or table.ends_with_label:
        return "it is last, where such a file has its label"
    if [each for each in candidates if each.is_text] == [last]:
        return "it is last, and the only column of text"
    is_like_first = has_rival and (first.kinds, first.is_text) == (2, last.is_text)
    if _is_yes_or_no(last) and not (is_like_first and (table.has_names or last.is_text)):
        return f"it is last, and holds {'yes and no' if last.is_text else '0 and 1'}"
    has_rival &= first.is_text or first.kinds <= max(last.kinds, FEW)  # more may be an age
    if not has_rival and _is_rival(last, candidates) and (last.kinds == 2 or not table.has_names):
        return "it is last, and holds classes"
    return None


def _stands_alone(only: Column, columns: list[Column], others: Sequence[Column]) -> bool:
    """Whether the one column that looks like classes is the label, and not a count of bedrooms."""
    if only is columns[-1] and not others:
        return True
    signs = (only is columns[0]) + only.is_text + (len(columns) > FEW)
    return signs >= 2 and not only.is_named(_SEX_NAMES)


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
