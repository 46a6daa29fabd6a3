"""What a selection chooses among, and the usual case: a table's columns."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from typing import Protocol

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.dataset import Dataset
from pixrex.errors import SettingsError
from pixrex.models.columns import ColumnFeatures
from pixrex.models.model import Model, classify, mean_features
from pixrex.models.neighbours import Neighbours
from pixrex.neighbours.weighing import weigh
from pixrex.selection.genes import Constraints
from pixrex.settings.select import SelectSettings
from pixrex.training.calibration import calibrate
from pixrex.training.recipe import TrainingRows


class Candidates(Protocol):
    """Named features, each of which is `stride` consecutive columns for the search."""

    settings: SelectSettings  # with the defaults that suit these features filled in
    names: list[str]
    stride: int
    classifier: str  # of the model

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        """The search's columns for some training rows, and which of those rows they are for."""

    def model(self, factors: Floats) -> Model:
        """A model of the columns whose factor is not 0, trained on all the training rows."""

    def predict_with_all(self, scales: Floats, inputs: Dataset) -> Array:
        """The labels that inputs get with nothing left out."""


class TableColumns:
    """The data's own columns, classified by k-NN or the nearest centroid."""

    stride = 1

    def __init__(self, settings: SelectSettings, rows: TrainingRows) -> None:
        self.settings = settings
        self.names = list(rows.data.schema.columns)
        self.classifier: str = settings.classifier
        self._rows = rows

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        return self._rows.data.values[rows], rows

    def model(self, factors: Floats) -> Model:
        data, targets, settings = self._rows.data, self._rows.targets, self.settings
        features, weighted = ColumnFeatures(factors), weigh(data.values, factors)
        fit = partial(fit_nearest, settings=settings)
        return Model(
            data.schema,
            self._rows.classes,
            features,
            fit(weighted, targets),
            mean_features(features, data.values, settings.jobs),
            calibrate(fit, weighted, targets, data.groups, settings),
        )

    def predict_with_all(self, scales: Floats, inputs: Dataset) -> Array:
        data = self._rows.data
        return predict_nearest(data.values, data.labels, inputs.values, scales, self.settings)


def predict_nearest(
    values: Array, labels: Array, inputs: Array, factors: Floats, settings: SelectSettings
) -> Array:
    """Train the search's classifier on some values and labels, and label other values."""
    classes, targets = np.unique(labels, return_inverse=True)
    classifier = fit_nearest(weigh(values, factors), targets, settings)
    return classes[classify(ColumnFeatures(factors).transform, classifier, inputs, settings.jobs)]


def fit_nearest(features: Array, targets: Integers, settings: SelectSettings) -> Neighbours:
    """The classifier that the search scores with."""
    if settings.classifier == "centroid":
        return Neighbours.of_centroids(features, targets)
    return Neighbours.fit(features, targets, settings.neighbours)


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
