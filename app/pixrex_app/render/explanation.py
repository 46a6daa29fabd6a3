"""The evidence for each label, in words and on the image."""

from collections.abc import Iterator

import numpy as np
from rich.console import Console, Group, RenderableType
from rich.text import Text

from pixrex.arrays import Array, Floats
from pixrex.data.dataset import Dataset
from pixrex.models.explanation import Explanation
from pixrex.models.model import Model
from pixrex.models.patterns import PatternFeatures
from pixrex_app.render.grids import Look, shade_lines, side_by_side
from pixrex_app.render.tables import plain_table
from pixrex_app.views.escapes import escaped

SHOWN_EVIDENCE = 5  # on each side


def explanations(model: Model, rows: Dataset, console: Console) -> Iterator[RenderableType]:
    for index, (name, row) in enumerate(zip(rows.ids.tolist(), rows.values, strict=True)):
        why = model.explain(rows.take(slice(index, index + 1)))
        known = f" Its label is {rows.labels[index]}." if len(rows.labels) else ""
        verdict = f"{name}: {why.label}, ahead of {why.rival} by {why.margin:.3g}.{known}"
        parts: list[RenderableType] = [Text(escaped(verdict), "bold"), "", _evidence(why)]
        if why.pixels is not None:
            parts += ["", _maps(_as_seen(model, row), why.pixels, console), *_strongest(why.pixels)]
        yield Group(*[""] * bool(index), *parts)


def _evidence(why: Explanation) -> RenderableType:
    noun = "pattern" if why.evidence[0].pattern else "feature"
    table = plain_table("counts", noun, "margin", right=(2,))
    sides = {
        "for": [each for each in why.evidence if each.weight > 0],
        "against": [each for each in reversed(why.evidence) if each.weight < 0],
    }
    for side, evidence in sides.items():
        for each in evidence[:SHOWN_EVIDENCE]:
            table.add_row(side, Text(each.name, "cyan"), f"{each.weight:+.3f}")
    return table


def _as_seen(model: Model, row: Array) -> Floats:
    """The input as its features saw it, from 0 to 1."""
    if isinstance(model.features, PatternFeatures):
        feature_map = model.features.feature_map
        image = feature_map.prepare(row[None])[0]
        return np.asarray(np.mean([image > level for level in feature_map.thresholds], axis=0))
    values = row.astype(np.float64)
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))


def _maps(image: Floats, pixels: Floats, console: Console) -> Text:
    shares = pixels / (np.abs(pixels).max() or 1)
    maps = {"input": image.reshape(pixels.shape), "for": shares, "against": -shares}
    look = Look.of(console)
    return side_by_side(
        [(caption, shade_lines(values, look)) for caption, values in maps.items()], console.width
    )


def _strongest(pixels: Floats) -> list[Text]:
    named = []
    for side, weights in ("for", pixels), ("against", -pixels):
        order = np.argsort(-weights, axis=None, kind="stable")[:SHOWN_EVIDENCE]
        places = zip(*np.unravel_index(order, pixels.shape), strict=True)
        listed = " ".join(
            f"({row}, {column})" for row, column in places if weights[row, column] > 0
        )
        named.append(Text(f"Pixels {side} (row, column, from 0): {listed or 'none'}"))
    return named
