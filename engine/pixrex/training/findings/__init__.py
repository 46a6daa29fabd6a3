"""What each kind of search has found, typed. Reading it needs none of the searches' libraries.

A kind of run has a `Setup` and `Findings` of its own. `recipe` names the kind in both.
"""

from typing import Annotated

from pydantic import Field

from pixrex.training.findings.base import Findings, Setup
from pixrex.training.findings.patterns import BankPattern, PatternFindings, PatternSetup
from pixrex.training.findings.pruning import PruningFindings, PruningSetup
from pixrex.training.findings.rules import CardRule, RuleFindings, RuleSetup, SizedCard
from pixrex.training.findings.selection import FrontPoint, SelectionFindings, SelectionSetup

__all__ = [
    "AnyFindings",
    "AnySetup",
    "BankPattern",
    "CardRule",
    "Findings",
    "FrontPoint",
    "PatternFindings",
    "PatternSetup",
    "PruningFindings",
    "PruningSetup",
    "RuleFindings",
    "RuleSetup",
    "SelectionFindings",
    "SelectionSetup",
    "Setup",
    "SizedCard",
]

AnySetup = Annotated[
    PatternSetup | SelectionSetup | PruningSetup | RuleSetup, Field(discriminator="recipe")
]
AnyFindings = Annotated[
    PatternFindings | SelectionFindings | PruningFindings | RuleFindings,
    Field(discriminator="recipe"),
]
