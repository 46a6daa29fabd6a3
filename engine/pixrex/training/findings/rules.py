"""What a search for rules finds: a scorecard."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import TypeAdapter

from pixrex.arrays import Json
from pixrex.rules.rule import Box, Rule
from pixrex.training.findings.base import Document, Findings, Setup

if TYPE_CHECKING:  # it imports the matcher, which is slow
    from pixrex.rules.preparation import Preparation


class StoredRule(Document):
    """The fields of a `Rule`."""

    regex: str
    scan: str
    box: dict[Literal["top", "bottom", "left", "right"], int]  # its first and last row and column
    threshold: int

    @property
    def rule(self) -> Rule:
        box = Box(self.box["top"], self.box["bottom"], self.box["left"], self.box["right"])
        return Rule(self.regex, self.scan, box, self.threshold)

    @classmethod
    def of(cls, genome: Any, **others: Any) -> Self:
        """From a `Rule`, or from the list that JSON makes of one."""
        regex, scan, edges, threshold = genome
        box = dict(zip(Box._fields, edges, strict=True))
        return cls.model_validate(
            {"regex": regex, "scan": scan, "box": box, "threshold": threshold} | others
        )


class CardRule(StoredRule):
    """A line of the card."""

    points: list[int]  # that a yes gives each class


class SizedCard(Document):
    """The card cut down to some of its rules, with points fitted anew."""

    rules: int
    validation_accuracy: float


class RuleFindings(Findings):
    """A card: so far in the order of admission, and in the end with the strongest rule first."""

    recipe: Literal["rules"] = "rules"
    preparation: Json  # the fields of a `Preparation`
    thresholds: list[int]
    classes: list[int | str]  # in the order of the points
    start: list[int]  # the points that each class begins with
    rules: list[CardRule]
    by_size: list[SizedCard] = []  # noqa: RUF012  In the end, if there are validation rows.

    @property
    def kept(self) -> list[str]:
        return [str(line.rule) for line in self.rules]

    def continued(self, classes: list[int | str]) -> "RuleSetup":
        """The setup of a search that starts from this card."""
        return RuleSetup(
            preparation=self.preparation,
            thresholds=self.thresholds,
            classes=classes,
            inherited=[StoredRule.of(line.rule) for line in self.rules],
        )


class RuleSetup(Setup):
    """How images are prepared, and the rules that the card starts with."""

    recipe: Literal["rules"] = "rules"
    preparation: Json
    thresholds: list[int]
    classes: list[int | str]
    inherited: list[StoredRule]  # from the card of an earlier run

    def load_preparation(self) -> "Preparation":
        from pixrex.rules.preparation import Preparation

        return TypeAdapter(Preparation).validate_python(self.preparation)

    def findings(self, details: Json) -> RuleFindings:
        start, *points = details["points"]
        rules = zip(details["rules"], points, strict=True)
        return RuleFindings(
            preparation=self.preparation,
            thresholds=self.thresholds,
            classes=self.classes,
            start=start,
            rules=[CardRule.of(rule, points=earned) for rule, earned in rules],
        )
