"""A table that has been parsed, and what can be known of each of its columns."""

import re
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.data.encoding import has_gaps
from pixrex.errors import DataError
from pixrex.io.source import plain_name
from pixrex.io.tables.numbers import GAPS, GAPS_AMONG_NUMBERS, to_numbers

MAX_NAME_LENGTH = 300  # of a label, an ID or a group, since each row takes room for the longest
_SAMPLE = 1000  # distinct cells, which tell what a column of text is like
_WITH_UNIT = re.compile(r"([$€£¥(<>~]?) ?([-+−]?[\d.,]*\d) ?([^\d.,]{0,12})")
_DATE = re.compile(r"\d{1,4}([-./])(\d\d?|[a-zA-Z]{3})\1\d{1,4}([ T].*)?|\d\d?:\d\d:\d\d.*")


class Text(NamedTuple):
    """A column as it is written: each distinct cell once, and each row's index among them."""

    levels: list[str]
    codes: Integers

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        """From each row's cell."""
        stripped = list(map(str.strip, cells))
        code_type = np.min_scalar_type(len(stripped))
        if len(set(stripped)) == len(stripped):
            return cls(stripped, np.arange(len(stripped), dtype=code_type))
        places = {cell: place for place, cell in enumerate(dict.fromkeys(stripped))}
        return cls(list(places), np.fromiter(map(places.__getitem__, stripped), code_type))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Several parts, one after another. Their own levels need not be distinct or stripped."""
        levels, codes = cls.of(chain.from_iterable(part.levels for part in parts))
        codes = codes.astype(np.min_scalar_type(len(levels)))
        own = np.split(codes, np.cumsum([len(part.levels) for part in parts]))
        return cls(levels, np.concatenate([own[at][part.codes] for at, part in enumerate(parts)]))

    def cells(self) -> Array:
        return np.asarray(np.array(self.levels, object)[self.codes])


@dataclass(frozen=True)
class Table:
    """The data rows of a table."""

    name: str
    header: list[str] | None
    values: Array  # (rows, columns), with NaN for a gap; 0 in the columns of `texts`
    texts: dict[int, Text]
    lines: Array  # where each row is in the file
    unit: str = "Line"  # what `lines` counts
    empty_lines: tuple[int, ...] = ()  # rows of bare delimiters, which count in row numbers
    thousands: str = ""
    notes: tuple[str, ...] = ()
    ends_with_label: bool = False  # whether the format's custom says so

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def columns(self) -> list["Column"]:
        """All columns, even empty ones. They do not keep the table's memory from being freed."""
        return [Column(weakref.proxy(self), position) for position in range(self.values.shape[1])]

    @cached_property
    def empty(self) -> set["Column"]:
        """The columns that have only gaps."""
        is_empty = np.isnan(self.values).all(axis=0) if has_gaps(self.values) else np.zeros(0)
        empty = {self.columns[position] for position in np.flatnonzero(is_empty)}
        return empty | {self.columns[at] for at in self.texts if not self.columns[at].kinds}

    @cached_property
    def trimmed(self) -> list["Column"]:
        """The columns, without nameless empty ones at either side."""
        used = [each.position for each in self.columns if each.name or each not in self.empty]
        return self.columns[min(used, default=0) : max(used, default=0) + 1]

    @cached_property
    def has_names(self) -> bool:
        """False without a header, or with one that only numbers the columns: 0, 1 or V1, V2."""
        numbering = re.compile(r"(V|X|x|col|column ?|Column ?)?\d+(\.1)?|")
        return self.header is not None and not all(map(numbering.fullmatch, self.header))

    def place(self, row: int | np.integer) -> str:
        """Such as "Line 7 of a.csv"."""
        return f"{self.unit} {self.lines[row]} of {self.name}"


@dataclass(eq=False)
class Column:
    """One column. Each fact is worked out when first asked for, as a table may have thousands."""

    table: Table = field(repr=False)
    position: int  # in the file, from 0

    def __str__(self) -> str:
        return f"column {self.position + 1}" + (f" ({self.name})" if self.name else "")

    @property
    def name(self) -> str:
        return self.table.header[self.position] if self.table.header else ""

    @property
    def argument(self) -> str:
        """How to name the column on the command line."""
        return self.name if re.fullmatch(r"[^\W\d][\w.]*", self.name) else str(self.position + 1)

    @cached_property
    def plain_name(self) -> str:
        return plain_name(self.name)

    def is_named(self, names: re.Pattern[str]) -> bool:
        return bool(self.table.header and names.fullmatch(self.plain_name))

    @cached_property
    def text(self) -> Text:
        """The cells as written."""
        if self.position in self.table.texts:
            return self.table.texts[self.position]
        numbers, codes = np.unique(self.numbers, return_inverse=True)
        return Text([f"{number:.15g}".replace("nan", "") for number in numbers.tolist()], codes)

    @cached_property
    def lengths(self) -> Integers:
        """Of the distinct cells."""
        return np.fromiter(map(len, self.text.levels), np.int64)

    @cached_property
    def written(self) -> Array:
        """The distinct cells as an array, for a column that names rows or classes."""
        lengths = self.lengths
        if lengths.max() > MAX_NAME_LENGTH:
            raise DataError(
                f"{self.table.place(lengths[self.text.codes].argmax())} has {lengths.max():,} "
                f"characters in {self}. A label, an ID or a group may have {MAX_NAME_LENGTH}."
            )
        return np.array(self.text.levels, str)

    def cells(self) -> Array:
        """Each row's cell as text, for a column that names rows or groups."""
        if self.position not in self.table.texts and self.is_whole and not self.is_gap.any():
            numbers = self.numbers.astype(np.int64)
            return numbers.astype(f"U{max(len(str(numbers.min())), len(str(numbers.max())))}")
        return np.asarray(self.written[self.text.codes])

    @property
    def numbers(self) -> Array:
        """The cells as numbers, with NaN for each gap or word."""
        if self.position in self.table.texts:
            return self._level_numbers[self.text.codes]
        return self.table.values[:, self.position]

    @cached_property
    def is_gap(self) -> Bools:
        if self.position in self.table.texts:
            return self._level_is_gap[self.text.codes]
        return np.asarray(np.isnan(self.numbers))

    @cached_property
    def counts(self) -> Integers:
        """How many rows have each distinct value."""
        if self.is_text:
            return np.bincount(self.text.codes)[~self._level_is_gap]
        if self.position in self.table.texts:
            is_number = ~self._level_is_gap
            same = np.unique(self._level_numbers[is_number], return_inverse=True)[1]
            return np.bincount(same, np.bincount(self.text.codes)[is_number]).astype(np.int64)
        return np.unique(self.numbers[~self.is_gap], return_counts=True)[1]

    @property
    def kinds(self) -> int:
        return len(self.counts)

    @cached_property
    def is_text(self) -> bool:
        """Whether any cell is neither a number nor a gap."""
        return self.position in self.table.texts and bool(self._level_is_word.any())

    @cached_property
    def has_fractions(self) -> bool:
        numbers = self._level_numbers if self.position in self.table.texts else self.numbers
        return any((part > np.floor(part)).any() for part in (numbers[:_SAMPLE], numbers))

    @property
    def is_whole(self) -> bool:
        return not self.is_text and not self.has_fractions

    @property
    def holds_dates(self) -> bool:
        return self.is_text and self._share_matching(_DATE) > 0.9

    @property
    def is_spoilt(self) -> bool:
        """Whether this is a column of numbers with stray text, or with more than one unit."""
        if not self.is_text or self.holds_dates:
            return False
        is_scale = self.kinds > 12 or self.has_fractions
        if is_scale and self._share_matching(_WITH_UNIT) >= 0.8:
            return True
        words = self._level_is_word[self.text.codes].sum()
        return bool(words <= max(self.counts.sum() / 50, 1) < self.counts.sum() / 4)

    def first_word(self) -> str:
        """Says where the column is first not a number."""
        row = self._level_is_word[self.text.codes].argmax()
        cell = self.text.levels[self.text.codes[row]][:40]
        return f"{self.table.place(row)} has {cell!r}, which is not a number, in {self}."

    @cached_property
    def _level_numbers(self) -> Floats:
        """A unit that every number has, as in "70 kg", is dropped."""
        levels, thousands = self.text.levels, self.table.thousands
        if len(levels) > _SAMPLE and np.isnan(to_numbers(levels[:_SAMPLE], thousands)).all():
            numbers = np.full(len(levels), np.nan)
        else:
            numbers = to_numbers(levels, thousands)
        if np.isnan(numbers).all() and self._share_matching(_WITH_UNIT) == 1:
            parts = [_WITH_UNIT.fullmatch(level) for level in levels]
            if len({(part[1], part[3]) for part in parts if part}) == 1:
                return to_numbers([part[2] if part else "" for part in parts], thousands)
        return numbers

    @cached_property
    def _level_is_gap(self) -> Bools:
        is_number = ~np.isnan(self._level_numbers)
        marks = GAPS_AMONG_NUMBERS if is_number.mean() > 0.5 else GAPS
        is_gap = self.lengths <= max(map(len, marks))
        is_gap[is_gap] = [
            self.text.levels[at].lower() in marks for at in np.flatnonzero(is_gap).tolist()
        ]
        return is_gap

    @property
    def _level_is_word(self) -> Bools:
        return np.asarray(np.isnan(self._level_numbers) & ~self._level_is_gap)

    def _share_matching(self, pattern: re.Pattern[str]) -> float:
        levels = [level for level in self.text.levels[:_SAMPLE] if level.lower() not in GAPS]
        return sum(bool(pattern.fullmatch(level)) for level in levels) / max(len(levels), 1)
