"""Images in rows. Only those in view are matched and drawn, however many there are."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from pixrex.arrays import Array, Integers
from pixrex.data.dataset import Dataset
from pixrex.matching.scans import Pattern
from pixrex_app.explorer.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.widgets.rows import Highlighted, Opened
from pixrex_app.explorer.wording import fitted, matches_text
from pixrex_app.grids import GAP, Line, Look, grid_lines

Card = tuple[Text, list[Line]]  # a caption and a drawing

_GAP = Segment(" " * GAP, Style())


@dataclass(frozen=True, eq=False)
class Album:
    """Some rows of a data set, with the model's label for every row if they are test rows."""

    rows: Integers
    source: Dataset
    predicted: Array | None = None

    def label(self, row: int) -> Text:
        label = Text(str(self.source.labels[row]), "bold")
        if self.predicted is None or self.predicted[row] == self.source.labels[row]:
            return label
        return Text.assemble(label, (f" read as {self.predicted[row]}", "red"))


class Shelves(Panel):
    """Cards of one size in rows, each row drawn when it comes into view."""

    def __init__(self, session: Session, title: str, *, id: str) -> None:
        super().__init__(title, id=id)
        self.session = session
        self._shelves: dict[int, list[Card]] = {}
        self._shelved_from: Hashable = None
        self._sizes: Hashable = None

    def card_count(self) -> int:
        raise NotImplementedError

    def cards(self, places: range) -> list[Card]:
        raise NotImplementedError

    def contents(self) -> Hashable:
        """All that the cards depend on."""
        return self.session.pattern, self.session.threshold

    def captions(self, shelf: int, cards: Sequence[Card]) -> Text:
        return Text(" " * GAP).join(fitted(caption, self.card_size[0]) for caption, _ in cards)

    def find_place(self) -> None:
        """Scroll to where the view begins: the first card, or its middle if it does not fit."""
        overhang = self.card_size[1] - self.size.height
        self.top = overhang // 2 if overhang > 4 else 0

    def when_empty(self) -> Lines:
        return self.wrapped(Text("No images to show.", "dim"))

    def while_waiting(self) -> Lines:
        split = self.session.run.split
        if split and split.train.reading.shape is None:
            return self.wrapped(Text("These rows are not images.", "dim"))
        return [Text("Compiling the matcher…" if split else "Waiting for the data…", "dim")]

    @property
    def shape(self) -> tuple[int, int]:
        return self.session.imagery.shape if self.session.imagery else (1, 1)

    @property
    def look(self) -> Look:
        return self.appearance.look(self.shape)

    @property
    def card_size(self) -> tuple[int, int]:
        """Columns and lines, with the caption."""
        width, height = self.look.size(self.shape)
        return width, height + 1

    @property
    def across(self) -> int:
        return max(1, (self.room + GAP) // (self.card_size[0] + GAP))

    def inputs(self) -> Hashable:
        return self.contents(), self.look, self.session.imagery, self.session.run.split is None

    def window(self) -> tuple[Lines, int]:
        if self.session.imagery is None:
            return self.while_waiting(), 0
        if not self.card_count():
            return self.when_empty(), 0
        if (sizes := (self.size, self.card_size)) != self._sizes:
            self._sizes = sizes
            self.find_place()
        height, count = self.card_size[1], -(-self.card_count() // self.across)
        in_view = range(self.top // height, min(count, -(-(self.top + self.size.height) // height)))
        self._stock(in_view)
        lines = [line for shelf in in_view for line in self._shelf_lines(shelf)]
        return lines[self.top % height :][: self.size.height], count * height

    def _stock(self, in_view: range) -> None:
        """Keep just the shelves in view, and draw the missing ones in one call to the matcher."""
        if (shelved_from := (self.contents(), self.look, self.across)) != self._shelved_from:
            self._shelves, self._shelved_from = {}, shelved_from
        self._shelves = {shelf: self._shelves[shelf] for shelf in in_view if shelf in self._shelves}
        if missing := [shelf for shelf in in_view if shelf not in self._shelves]:
            across = self.across
            end = min(self.card_count(), (missing[-1] + 1) * across)
            cards = self.cards(range(missing[0] * across, end))
            for first in range(0, len(cards), across):
                self._shelves[missing[0] + first // across] = cards[first : first + across]

    def _shelf_lines(self, shelf: int) -> Lines:
        cards = self._shelves[shelf]
        rows = zip(*(drawing for _, drawing in cards), strict=True)
        joined = ([segment for part in parts for segment in (_GAP, *part)][1:] for parts in rows)
        return [self.captions(shelf, cards), *joined]


class Gallery(Shelves, can_focus=True):
    """An album's images with a pattern's matches; by default, every class in turn."""

    def __init__(
        self,
        session: Session,
        title: str,
        *,
        id: str,
        pattern: Callable[[], Pattern | None] | None = None,
    ) -> None:
        super().__init__(session, title, id=id)
        self._pattern = pattern or (lambda: session.pattern)
        self._album: Album | None = None

    @property
    def album(self) -> Album | None:
        if self._album is None and (imagery := self.session.imagery):
            self._album = Album(imagery.order, imagery.split.train)
        return self._album

    def show(self, album: Album | None) -> None:
        self._album, self.top = album, 0

    def contents(self) -> Hashable:
        return self.album, self._pattern(), self.session.threshold

    def card_count(self) -> int:
        return len(self.album.rows) if self.album else 0

    def cards(self, places: range) -> list[Card]:
        album, imagery, pattern = self.album, self.session.imagery, self._pattern()
        assert album and imagery
        rows, look = album.rows[places.start : places.stop], self.look
        codes, counts = imagery.marked(album.source.values[rows], pattern, self.session.threshold)
        return [
            (
                _caption(album.label(row), count if pattern else None, look.size(self.shape)[0]),
                lines,
            )
            for row, count, lines in zip(
                rows, counts, (grid_lines(image, look) for image in codes), strict=True
            )
        ]


class Browser(Gallery):
    """A gallery with a cursor."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "move(-1, 0)", show=False),
        Binding("right,l", "move(1, 0)", show=False),
        Binding("up,k", "move(0, -1)", show=False),
        Binding("down,j", "move(0, 1)", show=False),
        Binding("pageup", "move_pages(-1)", show=False),
        Binding("pagedown", "move_pages(1)", show=False),
        Binding("shift+up", "scroll_lines(-2)", show=False),
        Binding("shift+down", "scroll_lines(2)", show=False),
        Binding("home", "move_to_end(False)", show=False),
        Binding("end", "move_to_end(True)", show=False),
        Binding("enter", "open", show=False),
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
            caption = fitted(f"▸{cards[place][0].plain}", self.card_size[0])
            cards[place] = Text(caption.plain, "bold reverse yellow"), cards[place][1]
        return super().captions(shelf, cards)

    def action_move(self, columns: int, shelves: int) -> None:
        self._move_to(self.cursor + columns + shelves * self.across)

    def action_move_pages(self, pages: int) -> None:
        self.action_move(0, pages * max(1, self.size.height // self.card_size[1]))

    def action_move_to_end(self, last: bool) -> None:
        self._move_to(self.card_count() * last)

    def action_open(self) -> None:
        if self.row is not None:
            self.post_message(Opened(self, self.row))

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
            self.post_message(Highlighted(self, self.row))

    def _move_to(self, place: int) -> None:
        self.cursor = int(np.clip(place, 0, max(0, self.card_count() - 1)))
        self.find_place()
        self.redraw()
        self.post_message(Highlighted(self, self.row))

    def find_place(self) -> None:
        height = self.card_size[1]
        self.reveal(self.cursor // self.across * height, height)


def _caption(label: Text, count: int | None, width: int) -> Text:
    if count is None:
        return label
    words = matches_text(count)
    fits = label.cell_len + len(words) + 3 <= width
    return Text.assemble(label, (f"  {words}" if fits else f" ×{count}", "dim"))
