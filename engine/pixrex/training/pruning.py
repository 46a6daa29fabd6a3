"""The recipe of a pruning: a selection among the patterns of a finished regex model."""

from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.dataset import Dataset
from pixrex.data.splits import stratified_sample
from pixrex.evolution.loop import Evaluator, evaluate_here
from pixrex.models.model import Model
from pixrex.models.patterns import PatternFeatures
from pixrex.selection.scoring.rows import MOST_SCORED
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings
from pixrex.training.candidates import HeldOutScores
from pixrex.training.classifiers import fit_model
from pixrex.training.findings import PatternFindings, PruningFindings, PruningSetup
from pixrex.training.recipe import Announce, TrainingRows
from pixrex.training.selection import SelectionRecipe

_KEPT_SHARE = 1 / 3


class Parent(NamedTuple):
    """The regex model that is pruned, and how it was made."""

    model: Model
    settings: EvolveSettings
    findings: PatternFindings


class PruningRecipe(SelectionRecipe):
    """k-NN steers the search; the pruned model gets the parent's kind of classifier."""

    setup: PruningSetup

    def __init__(
        self,
        settings: SelectSettings,
        rows: TrainingRows,
        parent: Parent,
        evaluate: Evaluator = evaluate_here,
    ) -> None:
        candidates = _BankCandidates(settings, rows, parent)
        super().__init__(candidates, rows, evaluate)
        self.setup = PruningSetup(
            **self.setup.model_dump(exclude={"recipe"}),
            feature_map=asdict(candidates.bank.feature_map),
            patterns=parent.findings.patterns,
        )

    def finalize(self, report: Announce) -> tuple[Model, PruningFindings]:
        model, selection = super().finalize(report)
        return model, self.setup.with_patterns(selection)


class _BankCandidates:
    """Each pattern goes in or out with all its regions."""

    kept_rows: int | None = None

    def __init__(self, settings: SelectSettings, rows: TrainingRows, parent: Parent) -> None:
        assert isinstance(parent.model.features, PatternFeatures)
        self.bank = parent.model.features
        self.names = parent.findings.kept
        self.owners: Integers = np.repeat(
            np.arange(len(self.names)), self.bank.feature_map.regions.count
        )
        self.classifier: str = parent.settings.classifier
        self.settings = settings.changed(
            max_features=settings.max_features
            or max(settings.min_features, int(_KEPT_SHARE * len(self.names))),
            weights="binary",
            scaling="none" if settings.scaling == "auto" else settings.scaling,
        )
        self._rows, self._parent = rows, parent

    def columns(self, rows: Integers) -> tuple[Array, Integers]:
        # A bank has a thousand columns or so, too many to hold for every row of a large set.
        settings = self.settings
        rows = rows[stratified_sample(self._rows.targets[rows], MOST_SCORED, settings.seed)]
        return self.bank.transform(self._rows.data.values[rows], settings.jobs), rows

    def model(self, factors: Floats, neighbours: int, evidence: HeldOutScores | None) -> Model:
        kept = tuple(self.bank.patterns[index] for index in np.unique(self.owners[factors > 0]))
        training = self._parent.settings.changed(jobs=self.settings.jobs)
        return fit_model(replace(self.bank, patterns=kept), self._rows, training)

    def predict_with_all(self, scales: Floats, neighbours: int, inputs: Dataset) -> Array:
        return self._parent.model.predict(inputs, n_jobs=self.settings.jobs)
