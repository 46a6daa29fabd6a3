"""The bank of a finished regex run, as features to select among."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json
from pixrex.data.splits import Split, stratified_sample
from pixrex.errors import DataError, SettingsError
from pixrex.models.model import Model, mean_features
from pixrex.models.patterns import PatternFeatures
from pixrex.runs.store.folder import RunFolder, load_model
from pixrex.selection.scoring.rows import MOST_SCORED
from pixrex.settings.common import DataSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings
from pixrex.training.classifiers import fit_classifier

_KEPT_SHARE = 1 / 3


def parent_split(settings: SelectSettings) -> Split:
    """The rows of the run that is to be pruned."""
    parent = RunFolder.open(settings.data)
    if parent.manifest()["kind"] != EvolveSettings.kind:
        raise SettingsError(
            f"{parent.path} is a selection already. To take another size from its front, add "
            "--size N."
        )
    typed = settings.non_defaults().keys() & DataSettings.model_fields.keys() - {"data", "seed"}
    if typed:
        raise SettingsError(
            f"A run is pruned on its own split. Leave out {', '.join(sorted(typed))}."
        )
    if settings.weights != "binary":
        raise SettingsError("A pattern is kept or dropped. Use weights = binary on a run.")
    split = parent.split()
    if split is None or parent.result() is None:
        raise DataError(f"{parent.path} has not finished. First: {parent.command('resume')}")
    return split


class BankPatterns:
    """k-NN steers the search; the pruned model gets the run's own kind of classifier."""

    def __init__(self, settings: SelectSettings, split: Split) -> None:
        parent = RunFolder.open(settings.data)
        bank, training = load_model(parent.path).features, parent.settings()
        assert isinstance(bank, PatternFeatures) and isinstance(training, EvolveSettings)
        self._bank, self._training = bank, training.changed(jobs=settings.jobs)
        self._result = parent.result() or {}
        self._split = split
        self.names = [str(pattern) for pattern in bank.patterns]
        self.stride = bank.feature_map.regions.count
        self.settings = settings.changed(
            max_features=settings.max_features or max(1, int(_KEPT_SHARE * len(self.names))),
            scaling="none" if settings.scaling == "auto" else settings.scaling,
        )

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        # A bank has a thousand columns or so, too many to hold for every row of a large set.
        settings = self.settings
        rows = rows[stratified_sample(self._split.targets[rows], MOST_SCORED, settings.seed)]
        return self._bank.transform(self._split.train.values[rows], settings.jobs), rows

    def model(self, factors: Floats) -> Model:
        kept = tuple(
            self._bank.patterns[index] for index in np.flatnonzero(factors[:: self.stride])
        )
        bank, train = replace(self._bank, patterns=kept), self._split.train
        classifier = fit_classifier(
            bank.transform, train.images, self._split.targets, self._training
        )
        feature_means = mean_features(bank, train.values, self.settings.jobs)
        return Model(train.schema, self._split.classes, bank, classifier, feature_means)

    def baseline(self, scales: Floats) -> float:
        return float(self._result["test_accuracy"])

    def describe(self, chosen: Sequence[int]) -> Json:
        return {
            "classifier": self._training.classifier,
            "feature_map": asdict(self._bank.feature_map),
            "patterns": [self._result["patterns"][index] for index in chosen],
        }
