"""The card as a table of text. Twenty rules for ten classes fit a screen of 80x24."""

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple

from pixrex.arrays import Integers
from pixrex.rules.rule import Rule
from pixrex.wording import escaped

SCREEN_WIDTH = 80
SHORT_SCANS = {"rows": "rows", "columns": "cols", "diagonals": "diag", "antidiagonals": "anti"}
KEY = "A box is rows,columns from 0. Above `ink` is 1. The first highest total wins."
_POINTS_WIDTH = 2  # as in -7


class CardTable(NamedTuple):
    """Rules and points. Where only the labels keep it from fitting, letters head the columns."""

    rules: Sequence[Rule]
    start: Integers  # [class]
    points: Integers  # [rule, class]
    labels: Sequence[Any]

    def lines(self, width: int = SCREEN_WIDTH) -> list[str]:
        """A heading, the starting points, then a line for each rule.

        Then come the letters' meanings, or further blocks for classes that did not fit.
        """
        names = list(map(escaped, self.labels))
        room = width - (1 + _POINTS_WIDTH) * len(names)
        questions = self._questions(room)
        columns, key = self._columns(names), []
        is_too_wide = len(questions[0]) + sum(len(column[1]) for column in columns) > width
        if is_too_wide and len(questions[0]) <= room:
            letters = list(map(_letters, range(len(names))))
            columns = self._columns(letters)
            key = textwrap.wrap("  ".join(map("{}={}".format, letters, names)), width)
        return [*_blocks(questions, columns, width), *key]

    def _questions(self, room: int) -> list[str]:
        """The left of the table. To fit the room, a long regex may push its scan and box aside."""
        heads, tails = ["#", ""], [("scan", "box", "ink"), ("", "", "")]
        heads += map(str, range(1, len(self.rules) + 1))
        tails += [(SHORT_SCANS[r.scan], str(r.box), str(r.threshold)) for r in self.rules]
        regexes = ["regex", "start", *(rule.regex for rule in self.rules)]
        heads = [
            f"{head:>{len(heads[-1]) or 1}} {regex}"
            for head, regex in zip(heads, regexes, strict=True)
        ]
        box_width = max(len(box) for _, box, _ in tails)
        aligned = [f" {scan:4} {box:{box_width}} {ink:>3}" for scan, box, ink in tails]
        tight = [" " + " ".join(tail) for tail in tails]
        width = max(map(len, heads)) + len(aligned[0])
        least = max(len(head + tail) for head, tail in zip(heads, tight, strict=True))
        width = room if least <= room < width else width
        return [
            head + (tail if len(head + tail) <= width else short).rjust(width - len(head))
            for head, tail, short in zip(heads, aligned, tight, strict=True)
        ]

    def _columns(self, headings: Sequence[str]) -> list[list[str]]:
        columns = []
        for heading, start, points in zip(headings, self.start, self.points.T, strict=True):
            width = 1 + max(_POINTS_WIDTH, _cells(heading))
            figures = (f"{each:+}" if each else "." for each in (start, *points))
            top = " " * (width - _cells(heading)) + heading
            columns.append([top, *(figure.rjust(width) for figure in figures)])
        return columns


def sentence_lines(sentences: Sequence[str], width: int = SCREEN_WIDTH) -> list[str]:
    """Each rule's number and its sentence."""
    digits = len(str(len(sentences)))
    numbered = enumerate(sentences, 1)
    return [line for number, each in numbered for line in hung(f"{number:{digits}} ", each, width)]


def hung(lead: str, text: str, width: int) -> list[str]:
    """Wrapped text that hangs to the right of its lead."""
    return textwrap.wrap(
        text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )


def _blocks(questions: list[str], columns: list[list[str]], width: int) -> Iterator[str]:
    """As many columns as fit beside the questions, then the rest beside the rules' numbers."""
    numbers = ["#", "start", *map(str, range(1, len(questions) - 1))]
    lines = questions
    for column in columns:
        if len(lines[1]) + len(column[1]) > width:
            yield from (*map(str.rstrip, lines), "")
            lines = [number.rjust(len("start")) for number in numbers]
        lines = list(map(str.__add__, lines, column))
    yield from lines


def _letters(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    before, last = divmod(index, len(ascii_uppercase))
    return (_letters(before - 1) if before else "") + ascii_uppercase[last]


def _cells(text: str) -> int:
    """The columns that a terminal gives a text."""
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in spacing)
