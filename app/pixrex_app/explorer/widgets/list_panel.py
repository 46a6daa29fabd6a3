"""A list with a cursor, which draws only the rows in view."""

import re
from collections.abc import Hashable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from pixrex_app.explorer.widgets.cursor import ENTER, Highlighted, Opened
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.text import fitted

Item = TypeVar("Item")

_BARS = re.compile("[▁-▇━]")


class ListPanel(Panel, Generic[Item], can_focus=True):
    """A heading, and a row for each item."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "move_pages(-1)", show=False),
        Binding("pagedown", "move_pages(1)", show=False),
        ENTER,
    ]
    cursor: int | None = 0

    def items(self) -> Sequence[Item]:
        raise NotImplementedError

    def heading(self, width: int) -> Text:
        raise NotImplementedError

    def row(self, item: Item, width: int) -> Text:
        raise NotImplementedError

    def when_empty(self) -> Sequence[str]:
        """Paragraphs."""
        return ()

    @property
    def item(self) -> Item | None:
        """The item under the cursor."""
        items = self.items()
        if self.cursor is None or not items:
            return None
        return items[min(self.cursor, len(items) - 1)]

    def contents(self) -> Hashable:
        """All that the rows depend on, if drawing them is worth avoiding."""
        return object()

    def inputs(self) -> Hashable:
        return self.contents(), self.cursor, self.has_focus

    def window(self) -> tuple[Lines, int]:
        items, width = self.items(), self.room - 1
        if not items:
            words = self.wrapped(*(Text(each, "dim") for each in self.when_empty()))
            return words[self.top :][: self.size.height], len(words)
        if self.cursor is not None:
            self.cursor = min(self.cursor, len(items) - 1)
        lines = [Text.assemble(" ", self.heading(width), style="dim")]
        for index in range(self.top, min(len(items), self.top + self.size.height - 1)):
            row = self.row(items[index], width)
            lines.append(self._highlighted(row) if index == self.cursor else Text(" ") + row)
        return lines, len(items) + 1

    def move_to(self, index: int) -> None:
        if items := self.items():
            self.cursor = min(max(index, 0), len(items) - 1)
            self.reveal(self.cursor, 2)
            self.post_message(Highlighted())

    def action_move(self, rows: int) -> None:
        self.move_to(0 if self.cursor is None else self.cursor + rows)

    def action_move_pages(self, pages: int) -> None:
        self.action_move(pages * (self.size.height - 1))

    def action_open(self) -> None:
        if self.item is not None:
            self.post_message(Opened())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y and offset.x < self.room and self.top + offset.y < self.total:
            self.move_to(self.top + offset.y - 1)
            if event.chain > 1:
                self.action_open()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.redraw()

    def _highlighted(self, row: Text) -> Text:
        if self.has_focus:
            words, *_ = _BARS.split(row.plain)  # bars would be upside down in reverse
            rest = row[len(words) :]
            words = words if rest else fitted(words, self.room - 1).plain
            return Text.assemble((f"▸{words}", "reverse cyan"), rest)
        return Text.assemble("▸", row, style="bold")
