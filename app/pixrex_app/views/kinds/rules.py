"""A search for a scorecard."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

import numpy as np

from pixrex.arrays import Json
from pixrex.data.splits import Split
from pixrex.models.card.table import KEY, SHORT_SCANS, CardTable
from pixrex.rules.rule import Box, Rule
from pixrex.runs.store.result import Result
from pixrex.settings.common import RunSettings
from pixrex.settings.rules import RuleSettings
from pixrex.training.findings import Findings, RuleFindings, RuleSetup, Setup
from pixrex.wording import counted
from pixrex_app.views.blocks import Block, Paragraph, Preformatted
from pixrex_app.views.card import CardView
from pixrex_app.views.kinds.base import GenomeView, RunView

if TYPE_CHECKING:
    from pixrex_app.views.overlay import Overlay


class RuleRunView(RunView[RuleFindings]):
    """A card of rules."""

    title = "Scorecard"
    curve_names = "evolved", "blind"
    has_card = True
    empty_json: ClassVar[Json] = {"rules": []}

    @classmethod
    def fits(cls, settings: RunSettings, stored: Setup | Findings | None) -> bool:
        return isinstance(settings, RuleSettings)

    def genome(self, stored: Any) -> GenomeView:
        regex, scan, edges, threshold = stored
        rule = Rule(regex, scan, Box(*edges), threshold)
        genes = regex, f"@{scan}", f":{rule.box}", f">{threshold}"
        return GenomeView(regex, f"{SHORT_SCANS[scan]} {rule.box}", genes, rule)

    def accuracies(self, result: Result) -> dict[str, float | None]:
        rules = counted(len(self.found.rules), "rule")
        blind = {} if result.random_accuracy is None else {"blind search": result.random_accuracy}
        tree = {"a tree of as many tests": result.baseline_accuracy}
        return {rules: result.test_accuracy, **blind, **tree}

    def describe(self) -> list[Block]:
        card = self.card
        assert card is not None
        smaller = [f"{size}: {share:.1%}" for size, share in card.by_size.items()]
        by_size = f"Validation accuracy by number of rules: {', '.join(smaller)}."
        hint = "To take a smaller card: pixrex evolve RUN --rules N"
        sizes = [Paragraph(by_size), Paragraph(hint, faint=True), Paragraph()]
        table: list[Block] = [Preformatted(card.table.lines()), Paragraph(KEY, faint=True)]
        return [*sizes * (len(smaller) > 1), *table]

    @cached_property
    def card(self) -> CardView | None:
        if (found := self.findings) is None:
            return None
        rules = [line.rule for line in found.rules]
        points = np.array([line.points for line in found.rules], int).reshape(
            -1, len(found.classes)
        )
        height, width = found.preparation["shape"]
        return CardView(
            CardTable(rules, np.array(found.start), points, found.classes),
            (height, width),
            {each.rules: each.validation_accuracy for each in found.by_size},
        )

    @property
    def on_show(self) -> tuple[Rule, ...]:
        return tuple(self.card.table.rules) if self.card else ()

    @property
    def in_the_lead(self) -> Rule | None:
        """While the search goes on, the rule that joined the card last."""
        return next(iter(self.on_show if self.result else self.on_show[::-1]), None)

    @property
    def in_place_of_a_bank(self) -> list[str]:
        return ["Every few generations, the most useful new rule is put on the card."]

    @property
    def fitness_words(self) -> tuple[str, str]:
        return "Fitness: what a rule adds", "falls as the card fills up"

    def overlay(self, split: Split) -> "Overlay[Rule]":
        from pixrex_app.views.overlay import RuleOverlay

        return RuleOverlay(split, cast(RuleSetup, self.setup))
