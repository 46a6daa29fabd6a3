"""What a pruning finds: a selection whose features are the patterns of a bank."""

from typing import Literal

from pixrex.arrays import Json
from pixrex.training.findings.patterns import BankPattern, RegexSetup
from pixrex.training.findings.selection import SelectionFindings, SelectionSetup


class PruningFindings(SelectionFindings):
    """A selection, and the patterns that stay."""

    recipe: Literal["pruning"] = "pruning"  # type: ignore[assignment]
    patterns: list[BankPattern]


class PruningSetup(SelectionSetup, RegexSetup):
    """The whole bank."""

    recipe: Literal["pruning"] = "pruning"  # type: ignore[assignment]
    patterns: list[BankPattern]

    def findings(self, details: Json) -> PruningFindings:
        return self.with_patterns(super().findings(details))

    def with_patterns(self, selection: SelectionFindings) -> PruningFindings:
        staying = [self.patterns[index] for index in selection.selected_indices]
        return PruningFindings(**selection.model_dump(exclude={"recipe"}), patterns=staying)
