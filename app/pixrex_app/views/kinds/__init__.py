"""The kinds of run. A new kind is a subclass of `RunView`, listed here."""

from pixrex.evolution.generation import Generation
from pixrex.runs.store.result import Result
from pixrex.settings.common import RunSettings
from pixrex.training.findings import Findings, Setup
from pixrex_app.views.kinds.base import RunView
from pixrex_app.views.kinds.patterns import PatternRunView
from pixrex_app.views.kinds.rules import RuleRunView
from pixrex_app.views.kinds.selection import PruningRunView, SelectionRunView

AnyRunView = RunView[Findings]

# The first that fits is taken, so a special case stands before its general one.
VIEWS: tuple[type[AnyRunView], ...] = (
    RuleRunView,
    PruningRunView,
    SelectionRunView,
    PatternRunView,
)


def run_view(
    settings: RunSettings,
    setup: Setup | None = None,
    generation: Generation | None = None,
    result: Result | None = None,
) -> AnyRunView:
    """A run's result; or, if none is given, its result so far as of a generation."""
    stored = result.findings if result else setup
    kind = next(kind for kind in VIEWS if kind.fits(settings, stored))
    return kind(settings, setup, generation, result)
