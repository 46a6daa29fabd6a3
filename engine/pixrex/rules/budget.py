"""How much work a search does, where its settings leave that open."""

from typing import NamedTuple, Self

from pixrex.errors import SettingsError
from pixrex.settings.rules import SMALL_CARD, RuleSettings

_SMALL_SET = 5000  # images, up to which a longer search only learns their accidents
_BLOCK = 1024  # images that the matcher takes at once, and so the unit of a sample
_MOST_COPIES = 16
_USUAL_PIXELS, _MOST_PIXELS = 400_000_000, 2_000_000_000  # of the images and their copies


class Budget(NamedTuple):
    """Large cards need more images to learn from, and small ones more polishing."""

    copies: int  # distorted, of each image
    sample: int  # images that fitness is measured on
    round_generations: int
    polish: int  # rounds after the card is full

    @classmethod
    def of(cls, settings: RuleSettings, images: int, pixels: int, classes: int) -> Self:
        """For so many training images, each of so many pixels."""
        rules = settings.rules
        if images <= _SMALL_SET:
            images_a_rule, blocks, generations = 600, 2, 8 if rules <= SMALL_CARD else 4
            polish = min(rules, 50)
        else:
            images_a_rule, blocks, generations = 3200, 5, 10
            polish = min(6 * rules, max(2400 // rules, 24))
        wanted = min(rules * max(images_a_rule, 40 * classes), _USUAL_PIXELS // pixels)
        copies = min(max(wanted // images - 1, 0), _MOST_COPIES)
        if (settings.distortions or 0) > (room := max(_MOST_PIXELS // (images * pixels) - 1, 0)):
            raise SettingsError(f"These images are too many for over {room} distortions of each.")
        return cls(
            copies if settings.distortions is None else settings.distortions,
            settings.sample or max(blocks, min(classes // 8, 10)) * _BLOCK,
            settings.round_generations or generations,
            polish if settings.polish is None else settings.polish,
        )
