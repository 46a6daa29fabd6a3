"""Trying a way of preparing images: how well do a few plain patterns classify with it?"""

import math
from typing import NamedTuple

from pixrex.arrays import Bools, Floats, Integers
from pixrex.matching.scans import Pattern
from pixrex.parallel import serial_blas
from pixrex.patterns.feature_map import FeatureMap, PackedImages
from pixrex.patterns.kernel_fit import KernelFit
from pixrex.significance import is_clearly_better

# Edges and runs, in each direction.
_PROBES = [
    (regex, scan)
    for scan in ("rows", "columns", "diagonals", "antidiagonals")
    for regex in ("01", "10", "111")
]
GAIN, _LARGE_GAIN = 0.05, 0.2  # as shares of the error
_SLIGHT = 0.002  # an error that one image in a thousand would cause


class LeftOut(NamedTuple):
    """How each image fared when a kernel ridge fit to all the others classified it."""

    right: Bools
    errors: Floats  # squared

    @property
    def error(self) -> float:
        return float(self.errors.mean())

    def beats(self, other: "LeftOut", gain: float = GAIN) -> bool:
        """Whether the error is lower by enough to matter, and by more than chance would give."""
        leads = other.errors - self.errors
        chance = leads.std() / math.sqrt(len(leads))
        return bool(leads.mean() > max(gain * other.error, chance, _SLIGHT))

    def far_outdoes(self, other: "LeftOut") -> bool:
        """Whether it is so much better that it is worth an invariance."""
        fewer_wrong = self.right.sum() > other.right.sum() + 1
        return self.error < other.error and (
            is_clearly_better(self.right, other.right)
            or (fewer_wrong and self.beats(other, _LARGE_GAIN))
        )


def try_features(
    feature_map: FeatureMap, plane: str, packed: PackedImages, targets: Integers
) -> LeftOut:
    """Classify some images by the probes' matches in one plane."""
    probes = [Pattern(regex, scan, plane) for regex, scan in _PROBES]
    with serial_blas():
        features = feature_map.measure(probes, packed).reshape(-1, len(targets))
        fit = KernelFit(features - features.mean(axis=1, keepdims=True), targets)
    return LeftOut(fit.right, fit.errors)
