"""The evidence for each label, in words and on the image."""

from collections.abc import Iterator
from itertools import starmap

from rich.console import Console, Group, RenderableType
from rich.text import Text

from pixrex.arrays import Floats
from pixrex.data.dataset import Dataset
from pixrex.models.explanation import Explanation
from pixrex.models.model import Model
from pixrex_app.render.grids import Look, shade_lines, side_by_side
from pixrex_app.render.tables import plain_table
from pixrex_app.views.escapes import escaped
from pixrex_app.views.explanation import Side, as_seen, sides

SHOWN_EVIDENCE = 5  # on each side


def explanations(model: Model, rows: Dataset, console: Console) -> Iterator[RenderableType]:
    for index, (name, row) in enumerate(zip(rows.ids.tolist(), rows.values, strict=True)):
        if model.schema.blanks(row[None])[0]:
            yield Group(*[""] * bool(index), Text(escaped(f"{name}: blank, so no class."), "bold"))
            continue
        why = model.explain(rows.take(slice(index, index + 1)))
        known = f" Its label is {rows.labels[index]}." if len(rows.labels) else ""
        verdict = f"{name}: {why.label}, ahead of {why.rival} by {why.margin:.3g}.{known}"
        both = dict(zip(("for", "against"), sides(why, SHOWN_EVIDENCE), strict=True))
        parts: list[RenderableType] = [Text(escaped(verdict), "bold"), "", _evidence(why, both)]
        if why.pixels is not None:
            image = as_seen(model, row, why.evidence[0].pattern).reshape(why.pixels.shape)
            parts += ["", _maps(image, both, console), *starmap(_strongest, both.items())]
        yield Group(*[""] * bool(index), *parts)


def _evidence(why: Explanation, both: dict[str, Side]) -> RenderableType:
    noun = "pattern" if why.evidence[0].pattern else "feature"
    table = plain_table("counts", noun, "margin", right=(2,))
    for way, side in both.items():
        for each in side.evidence:
            table.add_row(way, Text(escaped(each.name), "cyan"), f"{each.weight:+.3f}")
    return table


def _maps(image: Floats, both: dict[str, Side], console: Console) -> Text:
    maps = {way: side.pixels for way, side in both.items() if side.pixels is not None}
    look = Look.of(console)
    cards = [(way, shade_lines(values, look)) for way, values in {"input": image, **maps}.items()]
    return side_by_side(cards, console.width)


def _strongest(way: str, side: Side) -> Text:
    listed = " ".join(map(str, side.strongest_pixels(SHOWN_EVIDENCE)))
    return Text(f"Pixels {way} (row, column, from 0): {listed or 'none'}")
