"""How each kind of model has its images normalized."""

from functools import partial

from pixrex.io.images import Chooser
from pixrex.settings.common import DataSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.rules import RuleSettings


def chooser_for(settings: DataSettings) -> Chooser | None:
    """None for a model of columns, which takes numbers as they are."""
    if isinstance(settings, RuleSettings):
        # A card prepares images of its own size itself, in steps that an export can copy.
        return lambda sample: sample.untried(settings.crop, settings.polarity, "other sizes")
    if not isinstance(settings, EvolveSettings):
        return None
    from pixrex.patterns.preparation import choose_normalizer  # the matcher is slow to import

    return partial(choose_normalizer, settings=settings)
