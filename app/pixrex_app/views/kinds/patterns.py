"""A search for patterns."""

from typing import Any, ClassVar, cast

from pixrex.arrays import Json
from pixrex.matching.scans import Pattern
from pixrex.runs.store.result import Result
from pixrex.settings.common import RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.findings import BankPattern, Findings, PatternFindings, Setup
from pixrex.wording import counted
from pixrex_app.views.blocks import Block, Paragraph, TableBlock
from pixrex_app.views.kinds.base import GenomeView, RunView

SHOWN_PATTERNS = 10
_BASELINES = {
    "sample_accuracy": "the same patterns",
    "baseline_accuracy": "raw pixels",
    "top_half_accuracy": "their top half",
    "random_accuracy": "as many random patterns",
}
_FITNESS = {
    "residual": "Fitness: what a pattern adds",
    "entropy": "Fitness: minus the entropy",
}


class PatternRunView(RunView[PatternFindings]):
    """A bank of regexes."""

    title = "Regex search"
    curve_names = "bank", "pixels"
    takes_regexes = True
    empty_json: ClassVar[Json] = {"patterns": []}
    settings: EvolveSettings

    @classmethod
    def fits(cls, settings: RunSettings, stored: Setup | Findings | None) -> bool:
        return isinstance(settings, EvolveSettings)

    def genome(self, stored: Any) -> GenomeView:
        genes, *reading = stored
        pattern = Pattern("".join(genes), *reading)
        return GenomeView(pattern.regex, pattern.reading, tuple(genes), pattern)

    def accuracies(self, result: Result) -> dict[str, float | None]:
        size, rows = len(self.bank), self.found.baseline_rows
        own = counted(size, "pattern" if self._filled_in else "evolved pattern")
        sampled = f" ({rows:,} rows)" if rows else ""
        measured = (key for key in _BASELINES if key in result.model_fields_set)
        baselines = {_BASELINES[key] + sampled: getattr(result, key) for key in measured}
        return {own: result.test_accuracy, **baselines}

    def describe(self) -> list[Block]:
        rows = [(each.regex, each.pattern.reading, f"{each.fitness:.3f}") for each in self.bank]
        table = TableBlock(("regex", "scan", "fitness"), rows[:SHOWN_PATTERNS], right=(2,), names=0)
        more = len(rows) - SHOWN_PATTERNS
        remarks = [f"and {more} more"] if more > 0 else []
        if filled := self._filled_in:
            remarks.append(
                f"The search ended early: {len(rows) - filled} of the {len(rows)} patterns "
                "evolved. The others are the fittest that were left over, or drawn at random."
            )
        if sample := self.found.baseline_rows:
            remarks.append(
                f"The baselines were trained on {sample:,} rows, and so was the bank once more, to "
                "compare. Add --baselines to train them on all."
            )
        return [table, *(Paragraph(remark, faint=True) for remark in remarks)]

    @property
    def _filled_in(self) -> int:
        evolved = self.found.evolved
        return 0 if evolved is None else len(self.bank) - evolved

    @property
    def admitted(self) -> list[BankPattern]:
        return self.findings.patterns if self.findings else []

    @property
    def has_regions(self) -> bool:
        return self.settings.regions != "image"

    @property
    def in_place_of_a_bank(self) -> list[str]:
        return ["Every few generations, the most useful new pattern is kept here."]

    @property
    def fitness_words(self) -> tuple[str, str]:
        falls = self.settings.bank == "diverse"
        return _FITNESS.get(self.settings.fitness, "Fitness"), "falls as the bank fills up" * falls

    def regex_settings(self, now: RunSettings) -> EvolveSettings:
        return cast(EvolveSettings, now)
