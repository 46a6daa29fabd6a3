"""Why an input got its label: how its margin changes as evidence is taken out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.matching.scans import Pattern
from pixrex.models.parts import Classifier, Features
from pixrex.parallel import blocks, serial_blas

_PARTS_AT_ONCE = 256


class Evidence(NamedTuple):
    """A pattern or a column, and how far the margin falls if it takes its training mean."""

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


def explain(
    features: Features,
    classifier: Classifier,
    means: Floats,
    classes: Array,
    schema: InputSchema,
    rows: Array,
) -> Explanation:
    """Explain the prediction for one row."""
    if len(rows) != 1:
        raise DataError(f"An explanation is of one input, and {len(rows):,} were given.")
    values = features.transform(rows, 1)
    with serial_blas():
        (label,), (scores,) = classifier.decide(values)
    rival = next(other for other in np.argsort(-scores, kind="stable") if other != label)
    margin = float(scores[label] - scores[rival])

    def losses(altered: Floats) -> Floats:
        with serial_blas():
            after = classifier.decide(altered).scores
        lost: Floats = margin - (after[:, label] - after[:, rival])
        return lost

    sources = features.sources(schema.columns)
    owners = np.arange(len(sources)).repeat([source.width for source in sources])
    erasures = (owners == np.r_[some][:, None] for some in blocks(len(sources), _PARTS_AT_ONCE))
    weights = np.concatenate([losses(np.where(each, means, values)) for each in erasures])
    evidence = [
        Evidence(source.name, weight, source.pattern)
        for source, weight in zip(sources, weights.tolist(), strict=True)
    ]
    shape = schema.shape
    return Explanation(
        label=classes[label].item(),
        rival=classes[rival].item(),
        margin=margin,
        evidence=sorted(evidence, key=lambda item: -item.weight),
        pixels=features.by_pixel(rows[0], weights, losses).reshape(shape) if shape else None,
    )
