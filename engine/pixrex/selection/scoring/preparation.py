"""What is settled from the training rows before a search begins."""

from dataclasses import replace

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.splits import stratified_sample
from pixrex.errors import SettingsError
from pixrex.selection.scoring.rows import MOST_SCORED, LabelledRows, even_sample, gather_rows
from pixrex.selection.scoring.scaling import choose_scales
from pixrex.selection.scoring.scorers import NeighbourScorer, Scorer
from pixrex.settings.select import SelectSettings

MOST_REFERENCES = 60_000
# A huge table's many test rows are each compared with every row that is kept.
_HUGE, _MOST_OF_HUGE = 500_000, 30_000


def reference_rows(labels: Array, settings: SelectSettings) -> Integers:
    """The rows that k-NN keeps. A weighted vote allows the commonest classes to be thinned."""
    if settings.votes == "equal" or settings.classifier != "knn":
        return np.arange(len(labels))
    most = MOST_REFERENCES if len(labels) <= _HUGE else _MOST_OF_HUGE
    return even_sample(labels, most, settings.seed)


def fitting_rows(
    values: Array,
    labels: Array,
    groups: Array | None,
    importance: Floats | None,
    settings: SelectSettings,
) -> LabelledRows:
    """The rows that the search sees, with the scale of each column."""
    importance = np.ones(len(labels)) if importance is None else importance
    seen = np.flatnonzero(importance)
    if settings.subsample < 1:
        size = max(round(settings.subsample * len(seen)), 2 * len(np.unique(labels)))
        seen = seen[stratified_sample(labels[seen], size, settings.seed)]
    seen = seen[reference_rows(labels[seen], settings)]
    if len(seen) < len(labels):
        values, labels, importance = values[seen], labels[seen], importance[seen]
        groups = None if groups is None else groups[seen]
    rows = gather_rows(values, labels, groups, importance, settings.votes == "weighted")
    if (settings.neighbours or 1) >= len(rows):
        raise SettingsError(
            f"{settings.neighbours} neighbours need more than the {len(rows)} rows that the search "
            "has. Ask for fewer neighbours."
        )
    rows = rows.scoring(MOST_SCORED, settings.seed)
    return replace(rows, scales=choose_scales(rows, settings))


def choose_scorer(rows: LabelledRows, settings: SelectSettings, neighbours: int) -> Scorer:
    """The scorer that the settings ask for."""
    if settings.classifier == "knn" and settings.criterion != "divergence":
        return NeighbourScorer(rows, settings, neighbours)
    # These need scipy, which is slow to import.
    from pixrex.selection.scoring.class_means import CentroidScorer, DivergenceScorer

    scorer: Scorer = CentroidScorer(rows, settings)
    if settings.classifier == "knn":
        scorer = NeighbourScorer(rows, settings, neighbours)
    return DivergenceScorer(rows, scorer) if settings.criterion == "divergence" else scorer
