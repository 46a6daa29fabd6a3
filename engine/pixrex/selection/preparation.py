"""What is settled from the training rows before a search begins."""

from dataclasses import replace

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.data.splits import stratified_sample
from pixrex.errors import SettingsError
from pixrex.selection.genes import Genes
from pixrex.selection.judges import Judge, NeighbourJudge
from pixrex.selection.margins import PLAIN, choose_margin
from pixrex.selection.rows import Rows, gather_rows
from pixrex.selection.scaling import choose_scales
from pixrex.settings.select import SelectSettings


def fitting_rows(
    values: Array, labels: Array, groups: Array | None, settings: SelectSettings
) -> Rows:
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


def measure_relevance(rows: Rows, genes: Genes) -> Floats:
    """For each gene, the share of its columns' variance that lies between the classes, summed."""
    # Within [-1, 1], no square overflows.
    reach = np.abs([rows.values.min(axis=0), rows.values.max(axis=0)], dtype=np.float64).max(axis=0)
    parts = (rows.values[members] / np.where(reach > 0, reach, 1) for members in rows.classes)
    means, variances = np.stack([(part.mean(axis=0), part.var(axis=0)) for part in parts], axis=1)
    shares = np.bincount(rows.targets) / len(rows)
    within = shares @ variances
    between = shares @ np.square(means - shares @ means)
    by_column = between / np.maximum(between + within, np.finfo(float).tiny)
    return np.bincount(genes.of_column, by_column, len(genes))[: len(genes)].astype(np.float64)


def choose_judge(rows: Rows, genes: Genes, relevance: Floats, settings: SelectSettings) -> Judge:
    """The judge that the settings ask for, with a margin that suits the data."""
    margin = PLAIN
    if settings.criterion == "margin":
        likely = genes.within_limit(np.argsort(-relevance / genes.widths, kind="stable"))
        trial = NeighbourJudge(rows.for_trial(), settings)
        accuracy = trial.correct(genes.weights(genes.subset(likely))).mean()
        margin = choose_margin(rows.targets, accuracy)
    if settings.classifier == "knn" and settings.criterion != "divergence":
        return NeighbourJudge(rows, settings, margin)
    from pixrex.selection.class_means import CentroidJudge, DivergenceJudge  # These need scipy.

    classifier = NeighbourJudge if settings.classifier == "knn" else CentroidJudge
    judge = classifier(rows, settings, margin)
    return DivergenceJudge(rows, judge) if settings.criterion == "divergence" else judge
