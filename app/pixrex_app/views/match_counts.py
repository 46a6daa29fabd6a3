"""One pattern's matches over a data set, for `pixrex match`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pixrex.arrays import Array, Bools, Integers, Json
from pixrex.data.dataset import Dataset
from pixrex.data.splits import rank_in_class
from pixrex.errors import DataError, RunError, SettingsError
from pixrex.io.loading import load_dataset
from pixrex.matching.automaton import compile_regexes
from pixrex.matching.counting import count_matches
from pixrex.matching.scans import Pattern
from pixrex.patterns.feature_map import FeatureMap
from pixrex.runs.store.folder import source_run
from pixrex.settings.common import DataSettings
from pixrex.training.findings import RuleSetup
from pixrex.wording import listed
from pixrex_app.views.binarizer import Binarizer
from pixrex_app.views.matches import Threshold


@dataclass(frozen=True)
class MatchCounts:
    """A pattern, and how often it matches in each binarized image."""

    pattern: Pattern
    threshold: float
    labels: Array
    ink: Bools
    counts: Integers

    @classmethod
    def of(cls, pattern: Pattern, settings: DataSettings, threshold: float | None) -> Self:
        if threshold is not None and not math.isfinite(threshold):
            raise SettingsError(f"threshold cannot be {threshold}. It must be a number.")
        compile_regexes([pattern.regex])  # a bad regex is refused before the data is read
        rows, feature_map = _load(settings)
        binarizer = Binarizer.of(rows, feature_map)
        chosen = None if threshold is None else Threshold(pattern.plane, threshold)
        ink = binarizer.ink(rows.values, pattern, chosen)
        counts = count_matches(pattern.regex, ink, scan=pattern.scan)[:, 0]
        return cls(pattern, binarizer.level(chosen, pattern.plane), rows.labels, ink, counts)

    @cached_property
    def by_class(self) -> list[Json]:
        classes, targets, sizes = np.unique(self.labels, return_inverse=True, return_counts=True)
        matched, matches = np.bincount(targets, self.counts > 0), np.bincount(targets, self.counts)
        return [
            {"label": label, "images": int(size), "matched": int(some), "matches": int(total)}
            for label, size, some, total in zip(
                classes.tolist(), sizes, matched, matches, strict=True
            )
        ]

    def as_json(self) -> Json:
        totals = {"images": len(self.counts), "matches": int(self.counts.sum())}
        return {
            **self.pattern._asdict(),
            "threshold": self.threshold,
            **totals,
            "by_class": self.by_class,
        }

    def examples(self, count: int, only: str | None) -> Integers:
        """Rows to show: of each class in turn, and those with a match before those with none."""
        names = self.labels.astype(str)
        rows = np.arange(len(names)) if only is None else np.flatnonzero(names == only)
        if not len(rows):
            raise DataError(f"There is no class {only}. There are {listed(np.unique(names), 10)}.")
        rows = rows[np.lexsort((self.counts[rows] == 0, self.labels[rows]))]
        turns = rank_in_class(np.unique(self.labels[rows], return_inverse=True)[1])
        chosen = np.lexsort((self.counts[rows] == 0, turns))[:count]
        return np.asarray(rows[np.sort(chosen)])


def _load(settings: DataSettings) -> tuple[Dataset, FeatureMap | None]:
    """The rows, and if they are a run's, how its regexes see them."""
    if (folder := source_run(settings)) is None:
        return load_dataset(settings), None
    if (split := folder.split()) is None:
        raise RunError(f"{folder.path} has no data yet. First: {folder.command('resume')}")
    if isinstance(setup := folder.setup(), RuleSetup):
        prepared = setup.load_preparation()(split.train.values)
        return replace(split.train, values=prepared.reshape(len(prepared), -1)), None
    return split.train, folder.feature_map()
