"""Whether columns are divided by their range, decided on the training rows alone."""

from dataclasses import replace

import numpy as np

from pixrex.arrays import Floats
from pixrex.selection.scoring.rows import LabelledRows
from pixrex.selection.scoring.scorers import NeighbourScorer
from pixrex.settings.select import SelectSettings
from pixrex.significance import is_clearly_better

_ALIKE_RANGES = 4  # columns share a unit if most ranges are within this factor of the widest


def choose_scales(rows: LabelledRows, settings: SelectSettings) -> Floats:
    """A factor for each column.

    Columns that seem to share a unit stay as they are, and others are scaled, unless the opposite
    classifies clearly better.
    """
    ranges = rows.values.max(axis=0).astype(np.float64) - rows.values.min(axis=0)
    varying = ranges > 0
    plain, scaled = np.ones(len(ranges)), 1 / np.where(varying, ranges, 1)
    if settings.scaling != "auto":
        return scaled if settings.scaling == "range" else plain
    if len(np.unique(ranges[varying])) < 2:
        return plain
    alike = ranges.max() <= _ALIKE_RANGES * np.quantile(ranges[varying], 0.25)
    favourite, other = (plain, scaled) if alike else (scaled, plain)
    trial = rows.for_trial()
    held, gained = (
        NeighbourScorer(replace(trial, scales=scales), settings).correct(varying.astype(float))
        for scales in (favourite, other)
    )
    return other if is_clearly_better(gained, held) else favourite
