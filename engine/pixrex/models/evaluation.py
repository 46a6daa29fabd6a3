"""How good predictions are."""

import math

import numpy as np

from pixrex.arrays import Array, Json

_Z_95 = 1.959964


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
