"""What the template for Python is filled with."""

from pixrex.arrays import Json
from pixrex.models.card.printed import PrintedCard
from pixrex.models.export.pixels import ExpectedPixels
from pixrex.rules.preparation import ROUNDING
from pixrex.rules.rule import STEPS


def python_fields(card: PrintedCard, pixels: ExpectedPixels) -> Json:
    """Labels appear only as literals, so none can become code."""
    rules = [
        f'("{rule.regex}", "{rule.scan}", {tuple(rule.box)}, {rule.threshold}, {points.tolist()})'
        for rule, points in zip(card.rules, card.scorecard.points, strict=True)
    ]
    return {
        "expects": f"An image is {pixels.size}: {pixels.values}. {pixels.framing}",
        "labels": repr(card.labels),
        "start": card.scorecard.start.tolist(),
        "rules": zip(card.sentences, rules, strict=True),
        "steps": repr(STEPS).replace("'", '"'),
        "rounding": ROUNDING,
    }
