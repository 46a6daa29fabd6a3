"""A scorecard as text: its table, and the sum for one image."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from pixrex.models.card.table import hung
from pixrex.wording import counted, listed
from pixrex_app.render.text import fitted
from pixrex_app.views.escapes import escaped

if TYPE_CHECKING:
    from pixrex.models.card.printed import PrintedCard, Tally

SHOWN_CLASSES = 3  # of a sum, rule by rule
SHOWN_TOTALS = 12  # of the other classes
_LONGEST_LABEL = 12
_LEAST_ROOM = 20  # for a sentence
_STYLES = {r"(?<= )\+\d\b": "green", r"(?<= )-\d\b": "red", r"(?<= )\.(?= |$)": "dim"}
_REGEX = re.compile(r"^ *\d+ (\S+) +[a-z]{4} ")


def card_lines(lines: Sequence[str]) -> Iterator[Text]:
    """The lines of a `CardTable`, in colour."""
    for line in lines:
        if line.lstrip().startswith("# "):
            yield Text(line, "bold")
            continue
        text = coloured_points(line)
        if regex := _REGEX.match(line):
            text.stylize("not dim cyan", *regex.span(1))
        yield text


def coloured_points(line: str) -> Text:
    text = Text(line)
    for figure, style in _STYLES.items():
        text.highlight_regex(figure, style)
    return text


def verdict(card: "PrintedCard", tally: "Tally") -> str:
    """Such as "7, with 21 points, ahead of 9 by 4."."""
    first, second = tally.ranking[:2]
    lead, rival = tally.totals[first] - tally.totals[second], card.labels[second]
    outcome = (
        f"ahead of {rival} by {lead}" if lead else f"level with {rival}, but first on the card"
    )
    return f"{card.labels[first]}, with {counted(int(tally.totals[first]), 'point')}, {outcome}."


def sum_lines(card: "PrintedCard", tally: "Tally", width: int | None) -> list[Text]:
    """For the leading classes: the start, each yes, and the total. Then the other totals.

    Sentences are wrapped to the width, if there is one.
    """
    shown, others = np.split(tally.ranking, [SHOWN_CLASSES])
    names = [escaped(card.labels[each]) for each in shown]
    widths = [min(max(4, cell_len(name)), _LONGEST_LABEL) for name in names]
    room = max(_LEAST_ROOM, width - sum(widths) - len(widths) - 7) if width else 10**6

    def row(name: str, figures: Iterable[str]) -> str:
        return f"{name:>5}" + "".join(map(" {:>{}}".format, figures, widths))

    def signed(points: Iterable[int]) -> Iterator[str]:
        return (f"{each:+}" if each else "." for each in points)

    heads = (
        fitted(" " * (size - cell_len(name)) + name, size)
        for name, size in zip(names, widths, strict=True)
    )
    lines = [Text(" ", "bold").join([Text(" rule"), *heads, Text(" answers yes")])]
    lines.append(coloured_points(row("start", signed(card.scorecard.start[shown]))))
    for index in np.flatnonzero(tally.answers):
        figures = row(str(index + 1), signed(card.scorecard.points[index, shown]))
        first, *rest = hung("", card.sentences[index], room)
        lines.append(coloured_points(figures) + f"  {first}")
        lines += (Text(f"{'':{len(figures)}}  {each}") for each in rest)
    lines.append(Text(row("total", map(str, tally.totals[shown])), "bold"))

    totals = [f"{escaped(card.labels[each])} has {tally.totals[each]}" for each in others]
    noes = np.flatnonzero(~tally.answers) + 1
    notes = {
        "Other classes": listed(totals, SHOWN_TOTALS),
        "Rules that answer no": listed(noes, 30),
    }
    for name, items in notes.items():
        lines += (
            Text(each, "dim") for each in hung("", f"{name}: {items}.", width or room) if items
        )
    return lines
