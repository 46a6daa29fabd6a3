"""What a selection run chooses among: a table's columns, or the patterns of another run."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Protocol

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json
from pixrex.data.splits import Split
from pixrex.errors import SettingsError
from pixrex.models.columns import ColumnFeatures
from pixrex.models.evaluation import accuracy
from pixrex.models.model import Model, classify, mean_features
from pixrex.models.neighbours import Neighbours
from pixrex.neighbours.weighing import weigh
from pixrex.selection.genes import Constraints
from pixrex.settings.select import SelectSettings


class Candidates(Protocol):
    """Named features, each of which is `stride` consecutive columns for the search."""

    settings: SelectSettings  # with the defaults that suit these features filled in
    names: list[str]
    stride: int

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        """The search's columns for some training rows, and which of those rows they are for."""

    def model(self, factors: Floats) -> Model:
        """A model of the columns whose factor is not 0, trained on all the training rows."""

    def baseline(self, scales: Floats) -> float:
        """The test accuracy with nothing left out."""

    def describe(self, chosen: Sequence[int]) -> Json:
        """What else there is to say of some of the features, for the setup and the result."""


class TableColumns:
    """The data's own columns, classified by k-NN or the nearest centroid."""

    stride = 1

    def __init__(self, settings: SelectSettings, split: Split) -> None:
        self.settings = settings
        self.names = list(split.train.schema.columns)
        self._split = split

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        return self._split.train.values[rows], rows

    def model(self, factors: Floats) -> Model:
        train, features = self._split.train, ColumnFeatures(factors)
        classifier = fit_nearest(weigh(train.values, factors), self._split.targets, self.settings)
        feature_means = mean_features(features, train.values, self.settings.jobs)
        return Model(train.schema, self._split.classes, features, classifier, feature_means)

    def baseline(self, scales: Floats) -> float:
        train, test = self._split.train, self._split.test
        return held_out_accuracy(
            (train.values, train.labels), (test.values, test.labels), scales, self.settings
        )

    def describe(self, chosen: Sequence[int]) -> Json:
        return {"classifier": self.settings.classifier}


def fit_nearest(features: Array, targets: Integers, settings: SelectSettings) -> Neighbours:
    """The classifier that the search scores with."""
    if settings.classifier == "centroid":
        return Neighbours.of_centroids(features, targets)
    return Neighbours.fit(features, targets, settings.neighbours)


def held_out_accuracy(
    fitting: tuple[Array, Array],
    held: tuple[Array, Array],
    factors: Floats,
    settings: SelectSettings,
) -> float:
    """Train that classifier on some values and labels, and score it on others."""
    classes, targets = np.unique(fitting[1], return_inverse=True)
    classifier = fit_nearest(weigh(fitting[0], factors), targets, settings)
    predicted, _ = classify(ColumnFeatures(factors).transform, classifier, held[0], settings.jobs)
    return accuracy(held[1], classes[predicted])


def read_constraints(candidates: Candidates) -> Constraints:
    """The settings `keep` and `together`, as numbers of the search's columns."""
    settings, stride = candidates.settings, candidates.stride

    def columns(written: str) -> list[int]:
        features = _find(written, candidates.names)
        return [feature * stride + offset for feature in features for offset in range(stride)]

    together: list[Sequence[int]] = [columns(written) for written in settings.together]
    keep = [column for written in settings.keep for column in columns(written)]
    return Constraints(keep, together, stride)


def _find(written: str, names: list[str]) -> list[int]:
    """Features by name or number. A whole name, which may hold a comma, comes first."""
    found = []
    for word in [written] if written in names else [part.strip() for part in written.split(",")]:
        if word in names:
            found.append(names.index(word))
        elif word.isdecimal() and 1 <= int(word) <= len(names):
            found.append(int(word) - 1)
        else:
            guess = [*get_close_matches(word, names, n=1), names[0]][0]
            raise SettingsError(
                f"There is no feature {word!r}. Give a name, such as {guess}, or a number from 1 "
                f"to {len(names):,}."
            )
    return found
