"""An album's images with a pattern's matches, and a cursor to move among them."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

import numpy as np
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from pixrex.matching.scans import Pattern
from pixrex_app.explorer.album import Album
from pixrex_app.explorer.session import Session
from pixrex_app.explorer.widgets.cursor import ARROWS, ENTER, Highlighted, Opened
from pixrex_app.explorer.widgets.shelves import Card, Shelves, fitting_legend, scale_note
from pixrex_app.explorer.wording import matches_text
from pixrex_app.fitting import fitted
from pixrex_app.grids import GAP, grid_lines


class Gallery(Shelves, can_focus=True):
    """An album's images with a pattern's matches; by default, every class in turn."""

    def __init__(
        self, session: Session, *, id: str, pattern: Callable[[], Pattern | None] | None = None
    ) -> None:
        super().__init__(session, id=id)
        self._pattern = pattern or (lambda: session.pattern)
        self._album: Album | None = None

    @property
    def album(self) -> Album | None:
        if self._album is None and (imagery := self.session.imagery):
            self._album = Album(imagery.order, imagery.split.train)
        return self._album

    def show(self, album: Album | None) -> None:
        self._album, self.top = album, 0

    def titles(self) -> tuple[Text | str, Text | str]:
        if (pattern := self._pattern()) and self.album:
            return self.read_aloud(pattern), fitting_legend(self.look, self.room)
        return self.album.title if self.album else "Images", scale_note(self.look)

    def contents(self) -> Hashable:
        return self.album, self._pattern(), self.session.threshold

    def card_count(self) -> int:
        return len(self.album.rows) if self.album else 0

    def cards(self, places: range) -> list[Card]:
        album, imagery, pattern = self.album, self.session.imagery, self._pattern()
        assert album and imagery
        rows, look = album.rows[places.start : places.stop], self.look
        codes, counts = imagery.marked(album.source.values[rows], pattern, self.session.threshold)
        width = self.card_size[0]
        return [
            (_caption(album.label(row), count if pattern else None, width), grid_lines(image, look))
            for row, count, image in zip(rows, counts, codes, strict=True)
        ]


class Browser(Gallery):
    """A gallery with a cursor."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *ARROWS,
        ENTER,
        Binding("pageup", "move_pages(-1)", show=False),
        Binding("pagedown", "move_pages(1)", show=False),
        Binding("home", "move_to_end(False)", show=False),
        Binding("end", "move_to_end(True)", show=False),
    ]
    cursor = 0

    @property
    def row(self) -> int | None:
        """The data's row under the cursor."""
        return int(self.album.rows[self.cursor]) if self.album and self.card_count() else None

    def show(self, album: Album | None) -> None:
        super().show(album)
        self.cursor = 0

    def inputs(self) -> Hashable:
        return super().inputs(), self.cursor

    def captions(self, shelf: int, cards: Sequence[Card]) -> Text:
        cards, place = list(cards), self.cursor - shelf * self.across
        if 0 <= place < len(cards):
            caption, drawing = cards[place]
            padded = fitted(f"▸{caption.plain}", self.card_size[0]).plain
            cards[place] = Text(padded, "bold reverse yellow"), drawing
        return super().captions(shelf, cards)

    def action_move(self, shelves: int, columns: int) -> None:
        self._move_to(self.cursor + columns + shelves * self.across)

    def action_move_pages(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height // self.card_size[1]), 0)

    def action_move_to_end(self, last: bool) -> None:
        self._move_to(self.card_count() * last)

    def action_open(self) -> None:
        if self.row is not None:
            self.post_message(Opened())

    def on_click(self, event: events.Click) -> None:
        offset, (width, height) = event.get_content_offset(self), self.card_size
        if offset and offset.x < min(self.room, self.across * (width + GAP)):
            self._move_to((self.top + offset.y) // height * self.across + offset.x // (width + GAP))
            if event.chain > 1:
                self.action_open()

    def action_scroll_lines(self, lines: int) -> None:
        """The cursor stays among the images in view."""
        super().action_scroll_lines(lines)
        height, (shelf, column) = self.card_size[1], divmod(self.cursor, self.across)
        first, last = self.top // height, (self.top + self.size.height - 1) // height
        if not first <= shelf <= last:
            shelf = first if shelf < first else last
            self.cursor = min(shelf * self.across + column, max(0, self.card_count() - 1))
            self.post_message(Highlighted())

    def _move_to(self, place: int) -> None:
        self.cursor = int(np.clip(place, 0, max(0, self.card_count() - 1)))
        self.find_place()
        self.post_message(Highlighted())

    def find_place(self) -> None:
        height = self.card_size[1]
        self.reveal(self.cursor // self.across * height, height)


def _caption(label: Text, count: int | None, width: int) -> Text:
    if count is None:
        return label
    words = matches_text(count)
    fits = label.cell_len + len(words) + 3 <= width
    return Text.assemble(label, (f"  {words}" if fits else f" ×{count}", "dim"))
