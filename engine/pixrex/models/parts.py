"""The two parts of a model.

Each is a dataclass whose fields are arrays or JSON, so that it can be stored without pickle.
"""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.matching.scans import Pattern

_HAIR = 1e-6


class Decision(NamedTuple):
    """A classifier's answer for some rows."""

    targets: Integers  # [row]: the index of the predicted class
    scores: Floats  # [row, class]: support for each class, which varies smoothly with the features

    def consistent_scores(self) -> Floats:
        """The scores, with the predicted class raised to the top where a vote overruled them."""
        scores = self.scores.astype(np.float64)
        overruled = np.flatnonzero(scores.argmax(axis=1) != self.targets)
        scores[overruled, self.targets[overruled]] = scores[overruled].max(axis=1) + _HAIR
        return scores


class Classifier(Protocol):
    """Features in, classes out."""

    kind: ClassVar[str]

    def decide(self, features: Floats) -> Decision:
        """Classify a block of rows, on one thread."""


class FeatureSource(NamedTuple):
    """What some consecutive features come from. An explanation weighs them together."""

    name: str
    width: int = 1
    pattern: Pattern | None = None


class Features(Protocol):
    """Rows of the data in, features out."""

    kind: ClassVar[str]

    def names(self, columns: Sequence[str]) -> list[str]:
        """A name for each feature, given those of the data's columns."""

    def transform(self, rows: Array, jobs: int | None) -> Floats:
        """[row, feature]"""

    def sources(self, columns: Sequence[str]) -> list[FeatureSource]:
        """The patterns or columns behind the features, in order."""

    def by_pixel(self, row: Array, weights: Floats, losses: Callable[[Floats], Floats]) -> Floats:
        """[pixel]: its weight in an explanation, given those of the sources.

        `losses` says how far the margin falls with each of some other rows of features.
        """
