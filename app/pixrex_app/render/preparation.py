"""Images as they were given, beside what the regexes will see of them."""

import math
from collections.abc import Iterator
from dataclasses import replace

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.text import Text

from pixrex.arrays import Floats
from pixrex_app.render.grids import GAP, Line, Look, Pixels, grey_lines, side_by_side
from pixrex_app.views.escapes import escaped
from pixrex_app.views.preparation import PreparationView

MOST_CLASSES = 40


def preparation_report(
    view: PreparationView, each: int, only: str | None, console: Console
) -> Iterator[RenderableType]:
    examples = view.examples(each, MOST_CLASSES, only)
    yield ""
    yield Text(f"pixrex evolve would choose: {view.flags}")
    if not examples:
        return
    plane = view.feature_map.shown_plane
    yield Text(f"Each image is drawn as given, then as the regexes see its {plane} plane.")
    yield ""
    pair_width = 2 * view.feature_map.shape[1]
    stride = math.ceil(pair_width / max(console.width - GAP, 2))
    cards = []
    for example in examples:
        given, seen = (_lines(levels, stride, console) for levels in (example.given, example.seen))
        pair = [[*left, Segment(" "), *right] for left, right in zip(given, seen, strict=True)]
        cards.append((Text(escaped(example.label), "bold"), pair))
    yield side_by_side(cards, console.width)
    if only is None and len(view.split.classes) > MOST_CLASSES:
        yield Text("To draw another class, give --class LABEL.", "dim")


def _lines(levels: Floats, stride: int, console: Console) -> list[Line]:
    look = Look.of(console, levels.shape)
    pixels: Pixels = "art" if look.pixels == "art" else "compact"
    return grey_lines(levels, replace(look, pixels=pixels, stride=stride, zoom=1))
