"""What a selection chooses among, and the usual case: a table's columns."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Protocol

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.dataset import Dataset
from pixrex.errors import SettingsError
from pixrex.models.columns import ColumnFeatures
from pixrex.models.evaluation import is_uneven
from pixrex.models.model import Model, classify, mean_features
from pixrex.models.neighbours import Neighbours
from pixrex.models.probabilities import Calibration
from pixrex.neighbours.weighing import weigh
from pixrex.selection.genes import Constraints
from pixrex.selection.scoring.preparation import reference_rows
from pixrex.settings.select import SelectSettings
from pixrex.training.calibration import held_out_scores
from pixrex.training.recipe import TrainingRows

# The classifier's scores for rows that neither it nor the search has seen, and their classes.
HeldOutScores = Callable[[], tuple[Floats, Integers] | None]


class Candidates(Protocol):
    """Named features, each of which is one or more consecutive columns for the search."""

    settings: SelectSettings  # with the defaults that suit these features filled in
    names: list[str]
    owners: Integers  # [column]: its feature
    classifier: str  # of the model
    kept_rows: int | None  # of the training rows, in the model, if that is not all

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        """The search's columns for some training rows, and which of those rows they are for."""

    def model(self, factors: Floats, neighbours: int, evidence: HeldOutScores | None) -> Model:
        """A model of the columns whose factor is not 0, trained on the training rows."""

    def predict_with_all(self, scales: Floats, neighbours: int, inputs: Dataset) -> Array:
        """The labels that inputs get with nothing left out."""


class TableColumns:
    """The data's own columns, classified by k-NN or the nearest centroid."""

    def __init__(self, settings: SelectSettings, rows: TrainingRows) -> None:
        self.settings = settings
        self.names = list(rows.data.schema.features)
        self.owners = rows.data.schema.owners
        self.classifier: str = settings.classifier
        self._rows = rows
        self._kept = reference_rows(rows.targets, settings)
        self.kept_rows = len(self._kept) if len(self._kept) < len(rows.targets) else None

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        return self._rows.data.values[rows], rows

    def model(self, factors: Floats, neighbours: int, evidence: HeldOutScores | None) -> Model:
        data, settings, kept = self._rows.data, self.settings, self._kept
        features, weighted = ColumnFeatures(factors), weigh(data.values[kept], factors)
        targets, sizes = self._rows.targets[kept], np.bincount(self._rows.targets)
        fit = partial(fit_nearest, neighbours=neighbours, settings=settings)
        groups = None if data.groups is None else data.groups[kept]
        held = evidence() if evidence else None
        held = held or held_out_scores(fit, weighted, targets, groups, settings)
        # The vote takes all classes to be equally common, and a probability must not.
        priors = sizes / sizes.sum() if settings.votes == "weighted" and is_uneven(sizes) else None
        return Model(
            data.schema,
            self._rows.classes,
            features,
            fit(weighted, targets),
            mean_features(features, data.values, settings.jobs),
            Calibration.fit(*held, priors) if held else Calibration(),
        )

    def predict_with_all(self, scales: Floats, neighbours: int, inputs: Dataset) -> Array:
        known = self._rows.data.values, self._rows.data.labels
        return predict_nearest(*known, inputs.values, scales, neighbours, self.settings)


def predict_nearest(
    values: Array,
    labels: Array,
    inputs: Array,
    factors: Floats,
    neighbours: int,
    settings: SelectSettings,
) -> Array:
    """Train the search's classifier on some values and labels, and label other values."""
    classes, targets = np.unique(labels, return_inverse=True)
    kept = reference_rows(targets, settings)
    classifier = fit_nearest(weigh(values[kept], factors), targets[kept], neighbours, settings)
    return classes[classify(ColumnFeatures(factors).transform, classifier, inputs, settings.jobs)]


def fit_nearest(
    features: Array, targets: Integers, neighbours: int, settings: SelectSettings
) -> Neighbours:
    """The classifier that the search scores with."""
    if settings.classifier == "centroid":
        return Neighbours.of_centroids(features, targets)
    return Neighbours.fit(features, targets, neighbours, settings.votes == "weighted")


def read_constraints(candidates: Candidates) -> Constraints:
    """The settings `keep` and `together`, as numbers of features."""
    settings, names = candidates.settings, candidates.names
    keep = [feature for written in settings.keep for feature in _find(written, names)]
    together = [_find(written, names) for written in settings.together]
    return Constraints(keep, together, candidates.owners)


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
