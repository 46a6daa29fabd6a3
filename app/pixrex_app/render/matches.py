"""One pattern's matches as text: on some images, and counted by class."""

import numpy as np
from rich.console import Console, RenderableType
from rich.text import Text

from pixrex.arrays import Integers, Json
from pixrex_app.render.grids import Look, gallery, legend
from pixrex_app.render.plots import bar
from pixrex_app.render.tables import plain_table
from pixrex_app.views.escapes import escaped
from pixrex_app.views.match_counts import MatchCounts
from pixrex_app.views.matches import EMPTY_MATCH, mark

SHOWN_CLASSES = 64


def matches_report(
    found: MatchCounts, examples: Integers, literal: bool, console: Console
) -> list[RenderableType]:
    look = Look.of(console, found.ink.shape[1:], literal=literal)
    headline = Text.assemble(
        (str(found.pattern), "bold cyan"),
        f", ink above {found.threshold:g}: {found.counts.sum():,} matches in "
        f"{np.count_nonzero(found.counts):,} of {len(found.counts):,} images",
    )
    parts: list[RenderableType] = [headline, ""]
    if len(examples):
        codes, counts = mark(found.pattern, found.ink[examples])
        captions = map("{}: {}".format, found.labels[examples], counts)
        drawn = gallery(zip(captions, codes, strict=True), look, console.width)
        key = legend(look, empties=bool((codes >= EMPTY_MATCH).any()))
        parts += [Text("class: matches", "dim"), drawn, "", key, ""]
    return [*parts, *_class_table(found.by_class, look)]


def _class_table(classes: list[Json], look: Look) -> list[RenderableType]:
    def mean(row: Json) -> float:
        return float(row["matches"] / row["images"])

    more = len(classes) - SHOWN_CLASSES
    shown = sorted(classes, key=mean, reverse=True)[:SHOWN_CLASSES] if more > 0 else classes
    highest = max(map(mean, shown)) or 1
    table = plain_table("class", "images", "matched", "matches", "mean", "", right=(1, 2, 3, 4))
    for row in shown:
        table.add_row(
            escaped(row["label"]),
            *(f"{row[key]:,}" for key in ("images", "matched", "matches")),
            f"{mean(row):.2f}",
            Text(bar(mean(row) / highest, 24, ascii=look.ascii), "cyan"),
        )
    rest = Text(f"and {more:,} classes with fewer matches; --json gives all", "dim")
    return [table, rest] if more > 0 else [table]
