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
from pixrex.parallel import blocks, serial_blas

_PARTS_AT_ONCE = 256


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

    def weigh(parts: int) -> Floats:
        """The loss when each of some equal runs of features is made typical."""
        owners = np.arange(parts).repeat(features.shape[1] // parts)
        erasures = (owners == np.r_[some][:, None] for some in blocks(parts, _PARTS_AT_ONCE))
        return np.concatenate(
            [losses(np.where(each, model.feature_means, features)) for each in erasures]
        )

    if isinstance(bank := model.features, PatternFeatures):
        weights = weigh(len(bank.patterns)).tolist()
        evidence = list(map(Evidence, map(str, bank.patterns), weights, bank.patterns))
        without_cells, shares = _erase_cells(bank, rows[0])
        by_pixel = losses(without_cells)[bank.feature_map.regions.cell_of_pixels()] * shares
    else:
        by_name = dict(zip(model.get_feature_names_out(), weigh(features.shape[1]), strict=True))
        evidence = [Evidence(name, float(weight), None) for name, weight in by_name.items()]
        by_pixel = np.array([by_name.get(name, 0.0) for name in model.schema.columns])
    return Explanation(
        label=model.classes[label].item(),
        rival=model.classes[rival].item(),
        margin=margin,
        evidence=sorted(evidence, key=lambda item: -item.weight),
        pixels=by_pixel.reshape(model.schema.shape) if model.schema.shape else None,
    )


def _erase_cells(bank: PatternFeatures, row: Array) -> tuple[Floats, Floats]:
    """For each cell, the features without the matches that start in it; and each pixel's share."""
    feature_map, regions = bank.feature_map, bank.feature_map.regions
    (image,) = feature_map.prepare(row[None])
    levels = np.stack([image > np.float64(level) for level in feature_map.thresholds])
    origins = np.stack([Matches(p, levels).origins().mean(axis=0).ravel() for p in bank.patterns])
    cells = regions.cell_of_pixels()
    in_cells = np.stack([np.bincount(cells, of_pattern) for of_pattern in origins])
    by_cell = np.einsum("pc,rc->cpr", in_cells, regions.weights()).reshape(in_cells.shape[1], -1)
    remaining = np.maximum(by_cell.sum(axis=0) - by_cell, 0).astype(np.float32)
    shares = origins.sum(axis=0) / np.maximum(in_cells.sum(axis=0)[cells], 1e-12)
    return feature_map.from_counts(remaining), shares
