"""How good predictions are."""

import math
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Integers, Json

_Z_95 = 1.959964


class Confusion(NamedTuple):
    """How often each true label got each prediction."""

    labels: Array
    counts: Integers  # [true, predicted]

    @classmethod
    def of(cls, truth: Array, predicted: Array) -> "Confusion":
        labels, codes = np.unique(np.concatenate([truth, predicted]), return_inverse=True)
        pairs = codes[: len(truth)] * len(labels) + codes[len(truth) :]
        return cls(labels, np.bincount(pairs, minlength=len(labels) ** 2).reshape(len(labels), -1))


def accuracy(truth: Array, predicted: Array) -> float:
    return float(np.mean(truth == predicted))


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """The 95% confidence interval of a share that was measured on `count` rows."""
    shrink = _Z_95**2 / count
    middle = (share + shrink / 2) / (1 + shrink)
    reach = math.sqrt(shrink * share * (1 - share) + shrink**2 / 4) / (1 + shrink)
    return max(0.0, middle - reach), min(1.0, middle + reach)


def score_test(truth: Array, predicted: Array) -> Json:
    """The test figures of a run's result."""
    labels, codes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    recalls = np.bincount(codes, truth == predicted) / sizes
    overall = accuracy(truth, predicted)
    return {
        "test_accuracy": overall,
        "test_interval": list(wilson_interval(overall, len(truth))),
        "balanced_accuracy": float(recalls.mean()),
        "per_class": [
            {"label": label, "n_test": size, "accuracy": recall}
            for label, size, recall in zip(
                labels.tolist(), sizes.tolist(), recalls.tolist(), strict=True
            )
        ],
    }
