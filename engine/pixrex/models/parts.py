"""The two parts of a model.

Each is a dataclass whose fields are arrays or JSON, so that it can be stored without pickle.
"""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Protocol

from pixrex.arrays import Array, Floats, Integers


class Decision(NamedTuple):
    """A classifier's answer for some rows."""

    targets: Integers  # [row]: the index of the predicted class
    scores: Floats  # [row, class]: support for each class, which varies smoothly with the features


class Classifier(Protocol):
    """Features in, classes out."""

    kind: ClassVar[str]

    def decide(self, features: Floats) -> Decision:
        """Classify a block of rows, on one thread."""


class Features(Protocol):
    """Rows of the data in, features out."""

    kind: ClassVar[str]

    def names(self, columns: Sequence[str]) -> list[str]:
        """A name for each feature, given those of the data's columns."""

    def transform(self, rows: Array, jobs: int | None) -> Floats:
        """[row, feature]"""
