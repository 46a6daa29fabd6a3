"""Gaps and categories become finite numbers, in a way that is learnt from training rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.labels import spelling_key
from pixrex.errors import DataError

MAX_CATEGORIES = 50  # the commonest of a feature get a column each
_MEDIAN_ROWS = 1000  # enough for a feature that has no gap in training

Levels = Mapping[int, Sequence[str]]  # for each column of text, the text of each code


@dataclass(frozen=True)
class Cells:
    """A table's features before encoding: NaN is a gap, and a column of text holds codes."""

    names: Sequence[str]
    values: Array  # (rows, features)
    levels: Levels

    @classmethod
    def of(cls, table: Any) -> Self:
        """From a DataFrame or a 2-D array. A `category` column is text, whatever it holds."""
        if not hasattr(table, "dtypes") and (array := np.asarray(table)).dtype.kind in "iufb":
            return cls([f"x{number}" for number in range(array.shape[1])], array, {})
        import pandas as pd

        frame = pd.DataFrame(table).infer_objects()
        names = [str(name) for name in frame.columns]
        if not hasattr(table, "dtypes"):
            names = [f"x{name}" for name in names]
        is_number = np.array([dtype.kind in "iufb" for dtype in frame.dtypes], bool)
        values = np.empty(frame.shape)
        values[:, is_number] = frame.loc[:, is_number].to_numpy(np.float64, na_value=np.nan)
        levels = {}
        for column in np.flatnonzero(~is_number).tolist():
            codes, distinct = pd.factorize(frame.iloc[:, column])
            values[:, column] = np.where(codes < 0, np.nan, codes)
            levels[column] = [str(level) for level in distinct]
        return cls(names, values, levels)

    def coded(self, column: int) -> tuple[Integers, Sequence[str]]:
        """Any column as codes, with -1 for a gap, and the text of each code."""
        values = self.values[:, column].astype(np.float64)
        if column in self.levels:
            return np.nan_to_num(values, nan=-1).astype(np.int64), self.levels[column]
        distinct, codes = np.unique(values, return_inverse=True)
        return np.where(np.isnan(values), -1, codes), [f"{value:.15g}" for value in distinct]


class Encoder(BaseModel):
    """Fills a gap with the median or the commonest category, and expands categories one-hot.

    Of two categories only the rarer gets a column. A category that is new has none.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    features: tuple[str, ...]
    fills: tuple[float, ...]  # for a category: its place among the feature's columns, or -1
    categories: dict[int, tuple[str, ...]] = {}  # by feature; of two, the rarer first
    gaps: dict[int, int] = {}  # by feature: how many the training rows have

    @classmethod
    def fit(cls, cells: Cells) -> Self:
        """Learn from training rows."""
        values = cells.values
        gaps = np.isnan(values).sum(axis=0) if has_gaps(values) else np.zeros(0, np.int64)
        fills = _medians(values[:: 1 + len(values) // _MEDIAN_ROWS])
        fills[np.flatnonzero(gaps)] = _medians(values[:, np.flatnonzero(gaps)])
        categories = {}
        for column in cells.levels:
            categories[column], fills[column] = _commonest(*cells.coded(column))
        return cls(
            features=tuple(cells.names),
            fills=tuple(fills.tolist()),
            categories=categories,
            gaps={column: int(gaps[column]) for column in np.flatnonzero(gaps).tolist()},
        )

    @property
    def columns(self) -> tuple[str, ...]:
        """A name for each column of `transform`, such as "age" or "job=clerk"."""
        return tuple(
            name if category is None else f"{name}={category}"
            for feature, name in enumerate(self.features)
            for category in self._with_columns(feature) or [None]
        )

    @property
    def owners(self) -> Integers:
        """For each column of `transform`, the index of its feature."""
        widths = np.ones(len(self.features), np.int64)
        widths[list(self.categories)] = [len(self._with_columns(at)) for at in self.categories]
        return np.repeat(np.arange(len(widths)), widths)

    def transform(self, cells: Cells) -> Array:
        """Rows without gaps or text. Rows that have neither already are not copied."""
        if not (self.categories or cells.levels or has_gaps(cells.values)):
            return cells.values
        owners = self.owners
        rows = cells.values.take(owners, axis=1).astype(np.float64, copy=False)
        for feature in sorted({*self.categories, *cells.levels}):
            codes, levels = cells.coded(feature)
            first, end = np.searchsorted(owners, [feature, feature + 1])
            rows[:, first:end] = self._encoded_levels(feature, levels)[codes]
        np.copyto(rows, np.array(self.fills)[owners], where=np.isnan(rows))
        return rows

    def other_categories(self, cells: Cells) -> list[str]:
        """The categories in some rows that are not among the encoder's, such as "job=pilot"."""
        others = []
        for feature in self.categories:
            codes, levels = cells.coded(feature)
            used = [levels[code] for code in np.flatnonzero(np.bincount(codes + 1)[1:]).tolist()]
            places = zip(used, self._places(feature, used), strict=True)
            others += [f"{self.features[feature]}={level[:40]}" for level, at in places if at < 0]
        return others

    def _encoded_levels(self, feature: int, levels: Sequence[str]) -> Floats:
        """A row of columns for each level, and a last one for a gap."""
        if feature not in self.categories:
            try:
                return np.array([*levels, np.nan], np.float64)[:, None]
            except ValueError as error:
                raise DataError(
                    f"{self.features[feature]} held numbers in training, and now holds text "
                    f"({error})."
                ) from error
        places = [*self._places(feature, levels), self.fills[feature]]
        return np.equal.outer(places, range(len(self._with_columns(feature)))).astype(np.float64)

    def _with_columns(self, feature: int) -> tuple[str, ...]:
        kept = self.categories.get(feature, ())
        return kept[:1] if len(kept) == 2 else kept

    def _places(self, feature: int, levels: Sequence[str]) -> list[int]:
        """Where each level is among a feature's categories, in any spelling or case, or -1."""
        kept = self.categories[feature]
        places = {spelling_key(category).casefold(): place for place, category in enumerate(kept)}
        places |= {category: place for place, category in enumerate(kept)}
        return [places.get(each, places.get(spelling_key(each).casefold(), -1)) for each in levels]


def has_gaps(values: Array) -> bool:
    """Whether any value is NaN."""
    return bool(values.dtype.kind == "f" and values.size and np.isnan(values.min()))


def _medians(values: Array) -> Floats:
    """Of each column, or 0 if it has only gaps. `np.nanmedian` is slow on many columns."""
    ordered = np.sort(values.T.astype(np.float64, order="C"))  # gaps come last
    filled = np.count_nonzero(~np.isnan(ordered), axis=1)
    middle = np.take_along_axis(ordered, np.c_[(filled - 1) // 2, filled // 2], axis=1)
    return np.asarray(np.nan_to_num(middle.mean(axis=1)))


def _category_key(level: str) -> str:
    """Male is male, and No is NO. In a code of one or two letters, such as Aa, case may matter."""
    word = spelling_key(level).casefold()
    return word if len(set(word)) > 2 or word == "no" else spelling_key(level)


def _commonest(codes: Integers, levels: Sequence[str]) -> tuple[tuple[str, ...], int]:
    """The categories that are kept, and the place among them that fills a gap.

    A gap beside a single category, as in a column of ticks, is the lack of that category.
    """
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for level, count in sorted(zip(levels, np.bincount(codes + 1)[1:].tolist(), strict=False)):
        if count:
            counts[spellings.setdefault(_category_key(level), level)] += count
    names = [name for name, _ in counts.most_common(MAX_CATEGORIES)]
    if len(names) <= 2:
        return tuple(names[::-1] or [""]), -1
    return tuple(sorted(names)), sorted(names).index(names[0])
