"""What a search for patterns finds: a bank."""

from typing import TYPE_CHECKING, Literal

from pydantic import TypeAdapter

from pixrex.arrays import Json
from pixrex.matching.scans import GREY, Pattern
from pixrex.training.findings.base import Document, Findings, Setup

if TYPE_CHECKING:
    from pixrex.patterns.feature_map import FeatureMap


class BankPattern(Document):
    """A member of a bank."""

    regex: str
    scan: str
    plane: str = GREY
    fitness: float  # when it was last scored
    pinned: bool  # put in by the user, and never replaced
    by_class: list[float]  # its matches in the average image of each class

    @property
    def pattern(self) -> Pattern:
        return Pattern(self.regex, self.scan, self.plane)


class PatternFindings(Findings):
    """A bank: so far in the order of admission, and in the end best first."""

    recipe: Literal["patterns"] = "patterns"
    thresholds: list[float]
    patterns: list[BankPattern]
    # These are known only in the end.
    classifier: str = ""
    evolved: int | None = None  # patterns that won their place; the rest fill a bank that was short
    baseline_rows: int | None = None  # that the baselines were trained on, if not all

    @property
    def kept(self) -> list[str]:
        return [str(member.pattern) for member in self.patterns]


class RegexSetup(Setup):
    """The setup of any run that counts the matches of patterns."""

    feature_map: Json  # the fields of a `FeatureMap`, whose class is slow to import

    def load_feature_map(self) -> "FeatureMap":
        from pixrex.patterns.feature_map import FeatureMap

        return TypeAdapter(FeatureMap).validate_python(self.feature_map)


class PatternSetup(RegexSetup):
    """How images are prepared, and where matches are counted."""

    recipe: Literal["patterns"] = "patterns"

    def findings(self, details: Json) -> PatternFindings:
        return PatternFindings(thresholds=self.feature_map["thresholds"], patterns=details["bank"])
