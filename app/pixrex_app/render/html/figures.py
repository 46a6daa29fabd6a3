"""A report's plots and drawings, each as an SVG that stands alone."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len

from pixrex_app.render.html import drawings, page
from pixrex_app.render.html.drawings import ACCENT, PLOT_AREA, Picture
from pixrex_app.views.card import CardView, drawn_traits
from pixrex_app.views.confusion import Confusion
from pixrex_app.views.curves import Curve
from pixrex_app.views.escapes import escaped
from pixrex_app.views.report import Report

_SERIES_COLOURS = (ACCENT, "#d9600f", "#3f8a2b", "#8a4fb5")
# In the SVG's units.
_MARGIN, _LINE_HEIGHT, _ROW_HEIGHT = 12, 13, 18
_CHARACTER_WIDTH, _TITLE_CHARACTER_WIDTH = 6.7, 8.5
_MOST_ACROSS = 10  # pictures


class _TableCell(NamedTuple):
    text: str
    heat: float = 0  # from -1 (against) to 1 (for)


def figures(report: Report, patterns: int | None = None) -> Iterator[tuple[str, str]]:
    """Each figure's name and SVG. Names are numbered, as a label may not do for a file's name."""
    view, confusion = report.view, report.confusion
    for curve in report.curves:
        yield curve.name, _chart(curve)
    if view.card and view.kept:
        yield "card", _card(view.card)
    for number, portrait in enumerate(report.portraits[: page.SHOWN_CLASSES], 1):
        traits = drawn_traits(portrait)
        cards = [(Picture.marked(codes), f"{side}: {each.caption}") for side, each, codes in traits]
        if cards:
            yield f"class-{number}", _gallery(f"Class {portrait.label}", cards, 140)
    for number, member in enumerate(view.bank[:patterns], 1):
        examples = report.examples(member, page.SHOWN_EXAMPLES)
        cards = [(Picture.marked(one.codes), f"{one.label}: ×{one.matches}") for one in examples]
        if cards:
            yield f"pattern-{number}", _gallery(f"Matches of {member.pattern}", cards)
    if (weights := report.pixel_weights) is not None:
        picture = Picture.shaded(weights, ACCENT)
        yield (
            "weights",
            _gallery("Weights on the pixel grid", [(picture, "darker weighs more")], 300),
        )
    if 0 < len(confusion.labels) <= page.MAP_CLASSES:
        yield "confusion", _confusion(confusion)
    if misses := page.misses(report):
        cards = [(miss.picture, f"{miss.label} → {miss.prediction}") for miss in misses]
        yield "mistakes", _gallery("Mistakes: label → prediction", cards)


def _chart(curve: Curve) -> str:
    *_, right, bottom = PLOT_AREA
    chart = drawings.chart(curve)
    return _figure("chart", curve.title, right + 20, bottom + 58, chart=chart, area=PLOT_AREA)


def _card(card: CardView) -> str:
    rules, start, points, labels = card.table
    most = max(1, np.abs(points).max())

    def cells(words: Sequence[object], earned: Sequence[int]) -> list[_TableCell]:
        figures = (
            _TableCell(f"{each:+}" if each else "·", np.clip(each / most, -1, 1)) for each in earned
        )
        return [*(_TableCell(str(word)) for word in words), *figures]

    rows = [
        cells(["#", "in words", "regex", "scan", "box", "ink", *labels], []),
        cells(["", "to start with", *[""] * 4], start.tolist()),
        *(
            cells([at + 1, card.sentences[at], *rule], points[at].tolist())
            for at, rule in enumerate(rules)
        ),
    ]
    return _table("Each yes adds its points. The class with most wins.", rows, text_columns=6)


def _confusion(confusion: Confusion) -> str:
    title, labels = "Labels down, predictions across", list(map(str, confusion.labels))
    shares = np.sqrt(confusion.shares())
    if len(labels) > page.MATRIX_CLASSES:
        return _gallery(title, [(Picture.shaded(shares, ACCENT), "")], 500)

    def cell(row: int, column: int) -> _TableCell:
        heat = shares[row, column] * (1 if row == column else -1)
        return _TableCell(str(confusion.counts[row, column] or "·"), heat)

    places = range(len(labels))
    rows = [[_TableCell(labels[row]), *(cell(row, column) for column in places)] for row in places]
    return _table(title, [list(map(_TableCell, ["", *labels])), *rows], text_columns=1)


def _table(title: str, rows: list[list[_TableCell]], text_columns: int) -> str:
    """The first columns are aligned left, and the rest right."""
    widths = (
        round(_CHARACTER_WIDTH * max(2, *(cell_len(escaped(cell.text)) for cell in column))) + 10
        for column in zip(*rows, strict=True)
    )
    edges = list(accumulate(widths, initial=_MARGIN))
    size = edges[-1] + _MARGIN, len(rows) * _ROW_HEIGHT + _MARGIN
    layout: dict[str, Any] = {
        "edges": edges,
        "row_height": _ROW_HEIGHT,
        "text_columns": text_columns,
    }
    return _figure("table", title, *size, rows=rows, **layout)


def _gallery(title: str, cards: Sequence[tuple[Picture, str]], width: int = 84) -> str:
    """Pictures of one shape, each of some width, over their captions."""
    rows, columns = cards[0][0].indexes.shape
    scale, across = width / columns, min(len(cards), _MOST_ACROSS)
    captions = [textwrap.wrap(caption, int(width / 5.6)) for _, caption in cards]
    height = round(rows * scale) + _LINE_HEIGHT * max(map(len, captions)) + _MARGIN
    placed = [
        (_MARGIN + at % across * (width + _MARGIN), at // across * height, scale, paths, lines)
        for at, (paths, lines) in enumerate(
            zip((picture.as_paths() for picture, _ in cards), captions, strict=True)
        )
    ]
    size = _MARGIN + across * (width + _MARGIN), math.ceil(len(cards) / across) * height
    return _figure("gallery", title, *size, cards=placed, picture_height=round(rows * scale))


def _figure(template: str, title: str, width: int, height: int, **contents: Any) -> str:
    width = max(width, round(_TITLE_CHARACTER_WIDTH * cell_len(escaped(title))) + 2 * _MARGIN)
    frame = {"title": title, "width": width, "height": height, "series_colours": _SERIES_COLOURS}
    return page.templates().get_template(f"{template}.svg").render(frame | contents)
