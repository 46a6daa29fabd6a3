"""Why an input got its label: how its margin changes as evidence is taken out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.errors import DataError
from pixrex.matching.scans import Pattern
from pixrex.matching.spans import Matches
from pixrex.models.model import Model
from pixrex.models.patterns import PatternFeatures
from pixrex.parallel import serial_blas


class Evidence(NamedTuple):
    """A pattern or a column, and how far the margin falls if it is made typical."""

    name: str
    weight: float  # for the label if positive, for the rival if negative
    pattern: Pattern | None


@dataclass(frozen=True)
class Explanation:
    """What counted for a label, and what for the class that came second."""

    label: Any
    rival: Any
    margin: float  # the label's score less the rival's
    evidence: list[Evidence]  # from most in favour to most against
    pixels: Floats | None  # [row, column]: likewise for each pixel, if the input is an image


def explain(model: Model, rows: Array) -> Explanation:
    """Explain the prediction for one row."""
    if len(rows) != 1:
        raise DataError(f"An explanation is of one input, and {len(rows):,} were given.")
    features = model.features.transform(rows, 1)
    with serial_blas():
        (label,), (scores,) = model.classifier.decide(features)
    rival = next(other for other in np.argsort(-scores, kind="stable") if other != label)
    margin = float(scores[label] - scores[rival])

    def losses(altered: Floats) -> Floats:
        with serial_blas():
            after = model.classifier.decide(altered).scores
        lost: Floats = margin - (after[:, label] - after[:, rival])
        return lost

    patterns: list[Pattern | None]
    if isinstance(model.features, PatternFeatures):
        patterns = list(model.features.patterns)
        names = [str(pattern) for pattern in patterns]
    else:
        names = model.get_feature_names_out()
        patterns = [None] * len(names)
    is_erased = np.repeat(np.eye(len(names), dtype=bool), features.shape[1] // len(names), axis=1)
    weights = losses(np.where(is_erased, model.typical, features))

    pixels = None
    if isinstance(model.features, PatternFeatures):
        without_cells, shares = _erase_cells(model.features, rows[0])
        cells = model.features.feature_map.regions.cell_of_pixels()
        pixels = (losses(without_cells)[cells] * shares).reshape(model.features.feature_map.shape)
    elif model.reading.shape is not None:
        by_name = dict(zip(names, weights, strict=True))
        pixels = np.reshape(
            [by_name.get(n, 0.0) for n in model.reading.columns], model.reading.shape
        )

    evidence = map(Evidence, names, weights.tolist(), patterns)
    return Explanation(
        label=model.classes[label].item(),
        rival=model.classes[rival].item(),
        margin=margin,
        evidence=sorted(evidence, key=lambda item: -item.weight),
        pixels=pixels,
    )


def _erase_cells(bank: PatternFeatures, row: Array) -> tuple[Floats, Floats]:
    """For each cell, the features without the matches that start in it; and each pixel's share."""
    feature_map, regions = bank.feature_map, bank.feature_map.regions
    (image,) = feature_map.prepare(row[None])
    levels = np.stack([image > np.float64(level) for level in feature_map.thresholds])
    origins = np.stack([Matches(p, levels).origins().mean(axis=0).ravel() for p in bank.patterns])
    cells = regions.cell_of_pixels()
    counted = origins[:, None, :] * regions.pixel_weights()  # [pattern, region, pixel]
    by_cell = np.zeros((cells.max() + 1, len(origins) * regions.count))
    np.add.at(by_cell, cells, counted.reshape(-1, len(cells)).T)
    remaining = np.maximum(by_cell.sum(axis=0) - by_cell, 0).astype(np.float32)
    started = origins.sum(axis=0)
    shares = started / np.maximum(np.bincount(cells, started)[cells], 1e-12)
    return feature_map.from_counts(remaining), shares
