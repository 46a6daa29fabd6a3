"""How each kind of model has its images normalized."""

from functools import partial

from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.schema import Size
from pixrex.io.images import Chooser
from pixrex.preprocessing.fitting import ImageSample
from pixrex.settings.common import DataSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.rules import RuleSettings


def chooser_for(settings: DataSettings) -> Chooser | None:
    """None for a model of columns, which takes numbers as they are."""
    if isinstance(settings, RuleSettings):
        return partial(_cards_normalizer, settings=settings)
    if not isinstance(settings, EvolveSettings):
        return None
    from pixrex.patterns.preparation import choose_normalizer  # the matcher is slow to import

    return partial(choose_normalizer, settings=settings)


def _cards_normalizer(sample: ImageSample, settings: RuleSettings) -> tuple[Size, ImageNormalizer]:
    """A card prepares images of its own size itself, in steps that an export can copy.

    But if the training images are normalized, so must be an image that happens to fit.
    """
    crop, polarity = settings.crop, settings.polarity
    shape, normalizer = sample.untried(crop, polarity, "other sizes")
    if crop or polarity == "ink" or not sample.has_size(shape):
        return sample.untried(crop, polarity, "all")
    turns_negatives = normalizer.polarity == "ink" and sample.has_bare_borders
    return shape, normalizer.model_copy(update={"turns_negatives": turns_negatives})
