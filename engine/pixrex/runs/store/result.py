"""A finished run's result: its figures on the test rows, and what its search found."""

from typing import Any, TypeVar

from pydantic import model_validator

from pixrex.arrays import Json
from pixrex.errors import RunError
from pixrex.runs.store.line_result import LineResult
from pixrex.training.findings import AnyFindings, Findings
from pixrex.training.findings.base import Document

Found = TypeVar("Found", bound=Findings)


class ClassResult(Document):
    """How the test rows of one class were classified."""

    label: int | str
    n_test: int
    accuracy: float


class Majority(Document):
    """How the commonest training class does as the answer for every test row."""

    label: int | str
    accuracy: float
    balanced_accuracy: float


class Result(Document):
    """What `--json` prints. There, the findings' keys stand beside the others."""

    run: str  # the folder, which is not stored, as it may be moved
    kind: str
    data: str
    seed: int
    n_train: int
    n_test: int
    n_features: int
    generations: int
    stop_reason: str
    evaluations: int
    search_seconds: float
    seconds: float
    test_accuracy: float
    test_interval: tuple[float, float]
    balanced_accuracy: float
    per_class: list[ClassResult]
    baseline_accuracy: float | None  # the same classifier on all input columns; None if skipped
    notes: list[str]
    findings: AnyFindings
    # Only some runs have these.
    baseline_balanced_accuracy: float | None = None
    majority: Majority | None = None  # where the training classes are uneven
    lines: LineResult | None = None  # the other figures are then those of single characters
    random_accuracy: float | None = None
    sample_accuracy: float | None = None  # of the model's features, on the baselines' sample
    top_half_accuracy: float | None = None
    cpu_seconds: float | None = None  # of the search, in a study that times it

    def findings_as(self, kind: type[Found]) -> Found:
        """The findings, for a caller that needs them to be of one kind."""
        if not isinstance(self.findings, kind):
            raise RunError(
                f"{self.run} is a run of {self.findings.recipe}, which does not fit here."
            )
        return self.findings

    def as_json(self) -> Json:
        own = self.model_dump(mode="json", exclude={"findings"}, exclude_unset=True)
        return own | self.findings.model_dump(mode="json")

    @model_validator(mode="before")
    @classmethod
    def _gather_findings(cls, values: Any) -> Any:
        return {"findings": values, **values}
