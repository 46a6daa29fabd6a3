"""How much work a search does, where its settings leave that open."""

from typing import NamedTuple, Self

from pixrex.settings.rules import RuleSettings

_SMALL_SET = 5000  # images, up to which a longer search only learns their accidents
_BLOCK = 1024  # images that the matcher takes at once, and so the unit of a sample
_MOST_COPIES = 16
_MOST_PIXELS = 400_000_000  # of the images and their copies


class Budget(NamedTuple):
    """Large cards need more images to learn from, and small ones more polishing."""

    copies: int  # distorted, of each image
    sample: int  # images that fitness is measured on
    round_generations: int
    polish: int  # rounds after the card is full

    @classmethod
    def of(cls, settings: RuleSettings, images: int, pixels: int, classes: int) -> Self:
        rules, is_small = settings.rules, images <= _SMALL_SET
        wanted = min(rules * max(600 if is_small else 3200, 40 * classes), _MOST_PIXELS // pixels)
        sample = max(2 if is_small else 5, min(classes // 8, 10)) * _BLOCK
        chosen = cls(
            copies=min(max(wanted // images - 1, 0), _MOST_COPIES),
            sample=sample,
            round_generations=4 if is_small else 10,
            polish=min(max(2 * rules - 30, 12), 50)
            if is_small
            else min(6 * rules, max(2400 // rules, 24)),
        )
        given = settings.distortions, settings.sample, settings.round_generations, settings.polish
        return cls(
            *(own if own is not None else usual for own, usual in zip(given, chosen, strict=True))
        )
