"""What the findings and the setups of all kinds of run have in common."""

from abc import abstractmethod
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

from pixrex.arrays import Json

if TYPE_CHECKING:
    from pixrex.patterns.feature_map import FeatureMap


class Document(BaseModel):
    """Part of a run that is stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Findings(Document):
    """What a search has found, so far or in the end, on training rows alone."""

    validation_accuracy: float | None = None  # in the end, if there are validation rows

    @property
    @abstractmethod
    def kept(self) -> list[str]:
        """A name for each pattern or feature that the model keeps."""


class Setup(Document):
    """What a recipe works out from the training rows before it searches."""

    @abstractmethod
    def findings(self, details: Json) -> Findings:
        """The result so far, from the details of a generation."""

    def load_feature_map(self) -> "FeatureMap | None":
        """How the run's regexes see images, if it has regexes. This imports the matcher."""
        return None
