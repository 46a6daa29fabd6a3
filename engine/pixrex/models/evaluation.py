"""How good predictions are."""

import math
from collections.abc import Sequence

import numpy as np

from pixrex.arrays import Array, Json

_Z_95 = 1.959964
_UNEVEN = 1.5  # the largest class over the smallest


def accuracy(truth: Array, predicted: Array) -> float:
    return float(np.mean(truth == predicted))


def balanced_accuracy(truth: Array, predicted: Array) -> float:
    """The mean of the classes' own accuracies."""
    _, codes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    return float(np.mean(np.bincount(codes, truth == predicted) / sizes))


def is_uneven(class_sizes: Sequence[int] | Array) -> bool:
    """Whether plain accuracy would hide how the rarer classes fare."""
    return bool(max(class_sizes) > _UNEVEN * min(class_sizes))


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
        "balanced_accuracy": balanced_accuracy(truth, predicted),
        "per_class": [
            {"label": label, "n_test": size, "accuracy": recall}
            for label, size, recall in zip(
                labels.tolist(), sizes.tolist(), recalls.tolist(), strict=True
            )
        ],
    }


def score_majority(training_labels: Array, truth: Array) -> Json:
    """Where the training classes are uneven, the figures of always guessing the commonest."""
    labels, sizes = np.unique(training_labels, return_counts=True)
    if not is_uneven(sizes):
        return {}
    guesses = labels[np.full(len(truth), sizes.argmax())]
    return {
        "majority": {
            "label": labels.tolist()[sizes.argmax()],
            "accuracy": accuracy(truth, guesses),
            "balanced_accuracy": balanced_accuracy(truth, guesses),
        }
    }
