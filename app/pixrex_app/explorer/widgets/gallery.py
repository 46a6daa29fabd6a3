"""Some images with a pattern's matches, and a cursor to move among them."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

import numpy as np
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from pixrex.arrays import Integers
from pixrex_app.explorer.state.image_subset import ImageSubset
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.cursor import ARROWS, ENTER, Highlighted, Opened
from pixrex_app.explorer.widgets.image_grid import Captioned, ImageGrid, scale_note
from pixrex_app.explorer.widgets.wording import matches_text
from pixrex_app.render.grids import GAP, grid_lines
from pixrex_app.render.text import fitted
from pixrex_app.views.matches import Sought, example_count


class Gallery(ImageGrid, can_focus=True):
    """Some images with a pattern's matches; by default, every class in turn."""

    def __init__(
        self, session: Session, *, id: str, pattern: Callable[[], Sought | None] | None = None
    ) -> None:
        super().__init__(session, id=id)
        self._pattern = pattern or (lambda: session.pattern)
        self._subset: ImageSubset | None = None

    @property
    def subset(self) -> ImageSubset | None:
        if self._subset is None and (overlay := self.session.overlay):
            self._subset = ImageSubset(overlay.order, overlay.split.train)
        return self._subset

    def show(self, subset: ImageSubset | None) -> None:
        self._subset, self.top = subset, 0

    def titles(self) -> tuple[Text | str, Text | str]:
        if (pattern := self._pattern()) and self.subset:
            return self.read_aloud(pattern), self.legend
        return self.subset.title if self.subset else "Images", scale_note(self.look)

    def contents(self) -> Hashable:
        return self.subset, self._pattern(), self.session.threshold

    def card_count(self) -> int:
        return len(self.subset.rows) if self.subset else 0

    def cards(self, places: range) -> list[Captioned]:
        subset, overlay, pattern = self.subset, self.session.overlay, self._pattern()
        assert subset and overlay
        rows, look = subset.rows[places.start : places.stop], self.look
        values = subset.source.values[rows]
        codes, counts = overlay.marked(values, pattern, self.session.threshold)
        greys = overlay.greys(values, pattern)
        return [
            (
                self.caption(row, counts[at] if pattern else None),
                grid_lines(codes[at], look, greys[at]),
            )
            for at, row in enumerate(rows)
        ]

    def caption(self, row: int, count: int | None) -> Text:
        assert self.subset
        label, width = self.subset.label(row), self.card_size[0]
        if count is None:
            return label
        if self.session.view.has_card:
            return _beside(label, Text("  ") + _answer(count), width - len("▸"))
        words = matches_text(count)
        fits = label.cell_len + len(words) + 3 <= width
        return _beside(label, Text(f"  {words}" if fits else f" ×{count}", "dim"), width - 1)


class ExampleGallery(Gallery):
    """A telling image of every class, as large as fits. A rule's answer and points are under it."""

    shows_all = captions_below = True
    _chosen_for: Hashable = None

    @property
    def subset(self) -> ImageSubset | None:
        asked = self._pattern(), self.session.threshold
        if (overlay := self.session.overlay) and asked != self._chosen_for:
            self._chosen_for = asked
            self._subset = ImageSubset(overlay.examples(*asked), overlay.split.train)
        return self._subset

    def wanted_count(self) -> int:
        overlay = self.session.overlay
        return example_count(len(overlay.split.classes)) if overlay else 0

    def card_count(self) -> int:
        """Lines that are left over are filled with more."""
        in_view = self.across * (self.size.height // self.card_size[1])
        return min(super().card_count(), max(self.wanted_count(), in_view))

    def contents(self) -> Hashable:
        points = self._points()
        return super().contents(), self.card_count(), None if points is None else points.tobytes()

    def caption(self, row: int, count: int | None) -> Text:
        points, overlay = self._points(), self.session.overlay
        if points is None or count is None or overlay is None or self.subset is None:
            caption = super().caption(row, count)
        else:
            own = int(points[overlay.split.targets[row]])
            style = "dim" if not (count and own) else "bold green" if own > 0 else "bold red"
            rest = Text.assemble(" ", _answer(count), " ", (f"{own:+}" if own else " 0", style))
            caption = _beside(self.subset.label(row), rest, self.card_size[0])
        return Text(" " * ((self.card_size[0] - caption.cell_len) // 2)) + caption

    def _points(self) -> Integers | None:
        card = self.session.view.card
        return card.points_of(self._pattern()) if card else None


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
        return int(self.subset.rows[self.cursor]) if self.subset and self.card_count() else None

    def show(self, subset: ImageSubset | None) -> None:
        super().show(subset)
        self.cursor = 0

    def inputs(self) -> Hashable:
        return super().inputs(), self.cursor

    def captions(self, grid_row: int, cards: Sequence[Captioned]) -> Text:
        cards, place = list(cards), self.cursor - grid_row * self.across
        if 0 <= place < len(cards):
            caption, drawing = cards[place]
            padded = fitted(f"▸{caption.plain}", self.card_size[0]).plain
            cards[place] = Text(padded, "bold reverse yellow"), drawing
        return super().captions(grid_row, cards)

    def action_move(self, rows: int, columns: int) -> None:
        self._move_to(self.cursor + columns + rows * self.across)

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
        height, (grid_row, column) = self.card_size[1], divmod(self.cursor, self.across)
        first, last = self.top // height, (self.top + self.size.height - 1) // height
        if not first <= grid_row <= last:
            grid_row = first if grid_row < first else last
            self.cursor = min(grid_row * self.across + column, max(0, self.card_count() - 1))
            self.post_message(Highlighted())

    def _move_to(self, place: int) -> None:
        self.cursor = int(np.clip(place, 0, max(0, self.card_count() - 1)))
        self.find_place()
        self.post_message(Highlighted())

    def find_place(self) -> None:
        height = self.card_size[1]
        self.reveal(self.cursor // self.across * height, height)


def _answer(count: int) -> Text:
    return Text("yes", "yellow") if count else Text("no ", "dim")


def _beside(label: Text, rest: Text, width: int) -> Text:
    """A long label makes way for the rest."""
    return Text.assemble(fitted(label, min(label.cell_len, width - rest.cell_len)), rest)
