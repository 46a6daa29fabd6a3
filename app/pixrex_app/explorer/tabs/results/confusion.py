"""The confusion matrix, with a cursor."""

from collections.abc import Hashable
from os.path import commonprefix
from typing import ClassVar

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual import events
from textual.binding import BindingType

from pixrex_app.explorer.state.cycling import cycled
from pixrex_app.explorer.widgets.cursor import ARROWS, ENTER, Highlighted, Opened
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.text import fitted
from pixrex_app.views.confusion import Confusion
from pixrex_app.views.escapes import escaped

LONGEST_LABEL = 10


class ConfusionMatrix(Panel, can_focus=True):
    """True labels down, predictions across. It scrolls both ways."""

    BINDINGS: ClassVar[list[BindingType]] = [*ARROWS, ENTER]

    def __init__(self) -> None:
        super().__init__("Confusion", id="confusion")
        self.set_titles("Confusion", "label ↓  read as →")
        self.confusion = Confusion(np.empty(0), np.empty(0))
        self.cell = self._revealed = (0, 0)
        self._left = 0  # the first column in view
        self._margin = self._cell_width = 1

    @property
    def wanted_width(self) -> int:
        return self._margin + self._cell_width * len(self.confusion.labels) + 4

    def show(self, confusion: Confusion) -> None:
        """Start on the commonest mistake."""
        self.confusion, self.cell = confusion, (0, 0)
        longest = max(cell_len(escaped(label)) for label in confusion.labels)
        self._margin = min(LONGEST_LABEL, longest)
        self._cell_width = 1 + max(len(str(max(confusion.counts.values()))), min(longest, 4))
        self.next_mistake()

    def next_mistake(self) -> None:
        """Go to the next commonest kind of mistake."""
        self._move_to(*cycled(self.confusion.mistakes or [self.cell], self.cell, 1))

    def inputs(self) -> Hashable:
        return id(self.confusion), self.cell

    def window(self) -> tuple[Lines, int]:
        if self.cell != self._revealed:
            self._revealed = self.cell
            self.reveal(self.cell[0], 2)
        labels = [escaped(label) for label in self.confusion.labels]
        across = max(1, (self.room - self._margin - 1) // self._cell_width)
        self._left = min(self.cell[1], max(self._left, self.cell[1] - across + 1))
        columns = range(self._left, min(len(labels), self._left + across))
        width = self._cell_width
        # Of long labels, a start that all share would tell no column from another.
        shared = len(commonprefix(labels)) if self._margin >= width else 0  # noqa: RUF071
        heading = "".join(_at_right(labels[column][shared:], width) for column in columns)
        lines = [Text(" " * self._margin + heading, "bold")]
        for row in range(self.top, min(len(labels), self.top + self.size.height - 1)):
            name = fitted(Text(labels[row], "bold"), self._margin)
            lines.append(Text.assemble(name, *(self._count(row, column) for column in columns)))
        return lines, len(labels) + 1

    def action_move(self, rows: int, columns: int) -> None:
        self._move_to(self.cell[0] + rows, self.cell[1] + columns)

    def action_open(self) -> None:
        self.post_message(Opened())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y and self._margin <= offset.x < self.room:
            column = self._left + (offset.x - self._margin) // self._cell_width
            self._move_to(self.top + offset.y - 1, column)

    def _count(self, row: int, column: int) -> Text:
        count = self.confusion.counts[row, column]
        if (row, column) == self.cell:
            return Text(f"▸{count:>{self._cell_width - 1}}", "bold reverse yellow")
        style = "bright_black" if not count else "green" if row == column else "bold red"
        return Text(str(count or "·").rjust(self._cell_width), style)

    def _move_to(self, row: int, column: int) -> None:
        last = len(self.confusion.labels) - 1
        self.cell = min(max(row, 0), last), min(max(column, 0), last)
        self.post_message(Highlighted())


def _at_right(label: str, width: int) -> str:
    """As much of a label as fits a column, at its right."""
    cut = set_cell_size(label, width - 1).rstrip()
    return " " * (width - cell_len(cut)) + cut
