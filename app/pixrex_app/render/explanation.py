"""The evidence for each label, in words and on the image."""

from collections.abc import Iterator
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING

from rich.console import Console, Group, RenderableType
from rich.text import Text

from pixrex.arrays import Floats
from pixrex.data.dataset import Dataset
from pixrex.models.explanation import Explanation
from pixrex.models.model import Model
from pixrex_app.render.card import sum_lines, verdict
from pixrex_app.render.grids import Look, as_text, grey_lines, shade_lines, side_by_side
from pixrex_app.render.tables import plain_table
from pixrex_app.views.escapes import escaped
from pixrex_app.views.explanation import Side, as_seen, sides

if TYPE_CHECKING:
    from pixrex.models.card.printed import PrintedCard

SHOWN_EVIDENCE = 5  # on each side


def explanations(model: Model, rows: Dataset, console: Console) -> Iterator[RenderableType]:
    explain = partial(_sum, model.card()) if model.is_scorecard else partial(_margins, model)
    for index, name in enumerate(rows.ids.tolist()):
        row = rows.take(slice(index, index + 1))
        if model.schema.blanks(row.values)[0]:
            outcome, parts = "blank, so no class.", list[RenderableType]()
        else:
            outcome, parts = explain(row, console)
            outcome += f" Its label is {row.labels[0]}." if len(row.labels) else ""
        yield Group(*[""] * bool(index), Text(escaped(f"{name}: {outcome}"), "bold"), *parts)


def _margins(model: Model, row: Dataset, console: Console) -> tuple[str, list[RenderableType]]:
    why = model.explain(row)
    both = dict(zip(("for", "against"), sides(why, SHOWN_EVIDENCE), strict=True))
    parts: list[RenderableType] = ["", _evidence(why, both)]
    if why.pixels is not None:
        image = as_seen(model, row.values[0], why.evidence[0].pattern).reshape(why.pixels.shape)
        parts += ["", _maps(image, both, console), *starmap(_strongest, both.items())]
    return f"{why.label}, ahead of {why.rival} by {why.margin:.3g}.", parts


def _sum(card: "PrintedCard", row: Dataset, console: Console) -> tuple[str, list[RenderableType]]:
    tally = card.tally(row.values[0])
    lines = sum_lines(card, tally, console.width if console.is_terminal else None)
    image = as_text(grey_lines(tally.image / 255, Look.of(console, tally.image.shape)))
    return verdict(card, tally), ["", Text("As the rules see it:"), image, "", *lines]


def _evidence(why: Explanation, both: dict[str, Side]) -> RenderableType:
    noun = "pattern" if why.evidence[0].pattern else "feature"
    table = plain_table("counts", noun, "margin", right=(2,))
    for way, side in both.items():
        for each in side.evidence:
            table.add_row(way, Text(escaped(each.name), "cyan"), f"{each.weight:+.3f}")
    return table


def _maps(image: Floats, both: dict[str, Side], console: Console) -> Text:
    maps = {way: side.pixels for way, side in both.items() if side.pixels is not None}
    look = Look.of(console, image.shape)
    cards = [(way, shade_lines(values, look)) for way, values in maps.items()]
    return side_by_side([("input", grey_lines(image, look)), *cards], console.width)


def _strongest(way: str, side: Side) -> Text:
    listed = " ".join(map(str, side.strongest_pixels(SHOWN_EVIDENCE)))
    return Text(f"Pixels {way} (row, column, from 0): {listed or 'none'}")
