"""What a selection finds: a weight for each feature, and the front of accuracy against size."""

from typing import Literal

import numpy as np
from pydantic import Field

from pixrex.arrays import Floats, Json
from pixrex.selection.genes import by_feature
from pixrex.selection.packing import unpack_weights
from pixrex.training.findings.base import Document, Findings, Setup


class FrontPoint(Document):
    """The most accurate selection of one size. Until the search ends, only its figures are kept."""

    size: int
    train_score: float
    validation_accuracy: float | None = None
    selected_indices: list[int] = Field(default_factory=list)
    selected_weights: list[float] = Field(default_factory=list)


class SelectionFindings(Findings):
    """The selected features, with their figures on the training rows."""

    recipe: Literal["selection"] = "selection"
    classifier: str
    train_score: float  # leave-one-out accuracy, balanced if the votes are weighted
    fitness: float
    scored_rows: int
    selected: list[str]
    selected_indices: list[int]
    weights: list[float]  # [feature]
    frequency: list[float] | None  # [feature]: how often the GA selected it
    front: list[FrontPoint]
    # These are known only in the end.
    method: str = ""
    restored: int = 0  # of the selected, those that an F-test added back; only in format 1
    kept_rows: int | None = None  # of the training rows, in the model, if that is not all
    neighbours: int = 1  # the model's k
    baseline_neighbours: int = 1  # the k for all the features
    out_of_bag_score: float | None = None  # as `train_score`, under weights found without the row
    scales: list[float] = Field(default_factory=list)  # [feature]

    @property
    def kept(self) -> list[str]:
        return self.selected


class SelectionSetup(Setup):
    """The features to select among."""

    recipe: Literal["selection"] = "selection"
    names: list[str]
    owners: list[int]  # [column of a genome]: its feature
    max_features: int | None
    scaled: bool  # whether columns are brought to one scale
    scored_rows: int
    classifier: str

    def findings(self, details: Json) -> SelectionFindings:
        weights = self._unpack(details["weights"])
        chosen = np.flatnonzero(weights).tolist()
        return SelectionFindings(
            classifier=self.classifier,
            train_score=details["accuracy"],
            fitness=details["fitness"],
            scored_rows=self.scored_rows,
            selected=[self.names[index] for index in chosen],
            selected_indices=chosen,
            weights=weights.tolist(),
            frequency=self._unpack(details["frequency"]).tolist(),
            front=[FrontPoint(size=size, train_score=score) for size, score in details["front"]],
        )

    def _unpack(self, packed: str) -> Floats:
        return by_feature(unpack_weights(packed), np.array(self.owners))
