"""A finished model: it reads inputs as its training data was read, and classifies them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.schema import InputSchema
from pixrex.io.inputs import rows_from
from pixrex.models.parts import Classifier, Features
from pixrex.parallel import blocks, serial_blas, thread_map

if TYPE_CHECKING:
    from pixrex.models.explanation import Explanation

_ROWS_AT_ONCE = 1024


class Predictions(NamedTuple):
    """A label for each input, and the classifier's support for it."""

    labels: Array
    scores: Floats


@dataclass(frozen=True)
class Model:
    """Features and a classifier.

    Inputs may be one or many of: images or flat rows as numbers, PIL images, or paths of image
    files. They may also be a DataFrame, or the path of a table or folder.
    """

    schema: InputSchema
    classes: Array  # the labels, sorted
    features: Features
    classifier: Classifier
    feature_means: Floats  # [feature]: the mean over training rows, which explanations compare with

    def predict(self, inputs: Any, *, n_jobs: int | None = None) -> Array:
        """A label for each input."""
        return self._predict(rows_from(inputs, self.schema), n_jobs).labels

    def predict_with_scores(self, inputs: Any, *, n_jobs: int | None = None) -> Predictions:
        """Labels and scores. Inputs pass through in blocks, so memory does not grow with them."""
        return self._predict(rows_from(inputs, self.schema), n_jobs)

    def transform(self, inputs: Any, *, n_jobs: int | None = None) -> Floats:
        """The features that the classifier sees, a row for each input."""
        return self.features.transform(rows_from(inputs, self.schema), n_jobs)

    def get_feature_names_out(self) -> list[str]:
        """A name for each column of `transform`."""
        return self.features.names(self.schema.columns)

    def explain(self, single_input: Any) -> "Explanation":
        """Which patterns or columns, and which pixels, counted for and against a prediction."""
        from pixrex.models.explanation import explain

        return explain(self, rows_from(single_input, self.schema))

    def _predict(self, rows: Array, jobs: int | None) -> Predictions:
        """Each public method calls `rows_from` itself, so that a warning names its caller."""
        targets, scores = classify(self.features.transform, self.classifier, rows, jobs)
        return Predictions(self.classes[targets], scores)


def classify(
    transform: Callable[[Array, int | None], Floats],
    classifier: Classifier,
    rows: Array,
    jobs: int | None,
) -> tuple[Integers, Floats]:
    """Each row's class index, and its score."""
    targets, scores = np.empty(len(rows), np.int64), np.empty(len(rows))

    def fill(some: slice) -> None:
        decision = classifier.decide(transform(rows[some], 1))
        targets[some] = decision.targets
        scores[some] = np.take_along_axis(decision.scores, decision.targets[:, None], axis=1)[:, 0]

    with serial_blas():
        thread_map(fill, blocks(len(rows), _ROWS_AT_ONCE), jobs)
    return targets, scores


def mean_features(features: Features, rows: Array, jobs: int | None) -> Floats:
    """The mean features of up to 2,000 evenly spaced rows."""
    mean: Floats = features.transform(rows[:: 1 + len(rows) // 2000], jobs).mean(axis=0)
    return mean
