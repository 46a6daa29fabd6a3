"""Whether columns are brought to one scale, decided on the training rows alone."""

from dataclasses import replace

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.parallel import blocks
from pixrex.selection.scoring.rows import LabelledRows
from pixrex.selection.scoring.scorers import NeighbourScorer
from pixrex.settings.select import SelectSettings
from pixrex.significance import is_clearly_better

_ALIKE_RANGES = 4  # columns share a unit if most ranges are within this factor of the widest
_TRIAL_ROWS = 2000
_COLUMNS_AT_ONCE = 64


def choose_scales(rows: LabelledRows, settings: SelectSettings) -> Floats:
    """A factor for each column.

    Columns that seem to share a unit stay as they are, and others are standardized, unless the
    opposite classifies clearly better.
    """
    ranges = rows.values.max(axis=0).astype(np.float64) - rows.values.min(axis=0)
    varying = ranges > 0
    plain, by_range = np.ones(len(ranges)), 1 / np.where(varying, ranges, 1)
    if settings.scaling in ("none", "range"):
        return by_range if settings.scaling == "range" else plain
    standard = by_range / _relative_spreads(rows.values, by_range)
    if settings.scaling == "standard":
        return standard
    if len(np.unique(ranges[varying])) < 2:
        return plain
    alike = ranges.max() <= _ALIKE_RANGES * np.quantile(ranges[varying], 0.25)
    favourite, rival = (plain, standard) if alike else (standard, plain)
    trial = rows.scoring(_TRIAL_ROWS)
    held, gained = (
        NeighbourScorer(replace(trial, scales=scales), settings, 1).correct(varying.astype(float))
        for scales in (favourite, rival)
    )
    return rival if is_clearly_better(gained, held, trial.stakes) else favourite


def _relative_spreads(values: Array, by_range: Floats) -> Floats:
    """Each column's standard deviation over its range; 1 for a column of two values.

    Standardized, a rare category would put its rows far from all others.
    """
    spreads = []
    for columns in blocks(values.shape[1], _COLUMNS_AT_ONCE):
        part = values[:, columns].astype(np.float64)
        lowest = part.min(axis=0)
        two_valued = ((part == lowest) | (part == part.max(axis=0))).all(axis=0)
        spreads.append(np.where(two_valued, 1, ((part - lowest) * by_range[columns]).std(axis=0)))
    return np.concatenate(spreads)
