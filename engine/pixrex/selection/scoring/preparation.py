"""What is settled from the training rows before a search begins."""

from dataclasses import replace

import numpy as np

from pixrex.arrays import Array
from pixrex.data.splits import stratified_sample
from pixrex.errors import SettingsError
from pixrex.selection.genes import Genes
from pixrex.selection.scoring.margins import PLAIN, choose_margin
from pixrex.selection.scoring.relevance import Relevance
from pixrex.selection.scoring.rows import LabelledRows, gather_rows
from pixrex.selection.scoring.scaling import choose_scales
from pixrex.selection.scoring.scorers import NeighbourScorer, Scorer
from pixrex.settings.select import SelectSettings


def fitting_rows(
    values: Array, labels: Array, groups: Array | None, settings: SelectSettings
) -> LabelledRows:
    """The rows that the search sees, with the scale of each column."""
    if settings.subsample < 1:
        size = max(round(settings.subsample * len(labels)), 2 * len(np.unique(labels)))
        seen = stratified_sample(labels, size, settings.seed)
        values, labels = values[seen], labels[seen]
        groups = None if groups is None else groups[seen]
    rows = gather_rows(values, labels, groups, settings.seed)
    if settings.neighbours >= len(rows):
        raise SettingsError(
            f"{settings.neighbours} neighbours need more than the {len(rows)} rows that the search "
            "has. Ask for fewer neighbours."
        )
    return replace(rows, scales=choose_scales(rows, settings))


def choose_scorer(
    rows: LabelledRows, genes: Genes, relevance: Relevance, settings: SelectSettings
) -> Scorer:
    """The scorer that the settings ask for, with a margin that suits the data."""
    margin = PLAIN
    if settings.criterion == "margin":
        likely = genes.within_limit(relevance.ranked)
        trial = NeighbourScorer(rows.for_trial(), settings)
        accuracy = trial.correct(genes.weights(genes.subset(likely))).mean()
        margin = choose_margin(rows.targets, accuracy)
    if settings.classifier == "knn" and settings.criterion != "divergence":
        return NeighbourScorer(rows, settings, margin)
    from pixrex.selection.scoring.class_means import (  # These need scipy.
        CentroidScorer,
        DivergenceScorer,
    )

    classifier = NeighbourScorer if settings.classifier == "knn" else CentroidScorer
    scorer = classifier(rows, settings, margin)
    return DivergenceScorer(rows, scorer) if settings.criterion == "divergence" else scorer
