"""Images in rows. Only those in view are matched and drawn, however many there are."""

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.strip import Strip

from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel, spaced
from pixrex_app.explorer.widgets.wording import pattern_title
from pixrex_app.render.grids import GAP, Line, Look, legend, rule_legend
from pixrex_app.render.text import fitted
from pixrex_app.views.matches import Sought

Captioned = tuple[Text, list[Line]]  # a caption and a drawing

MOST_FITTED = 12  # images, for whose sake all are drawn smaller
_BROWSED = 10  # images that stay in view when all are drawn larger


class ImageGrid(Panel):
    """Cards of one size in rows, each row drawn when it comes into view."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("shift+up", "scroll_lines(-2)", show=False),
        Binding("shift+down", "scroll_lines(2)", show=False),
        Binding("shift+left", "pan(-16)", show=False),
        Binding("shift+right", "pan(16)", show=False),
    ]

    shows_all: ClassVar[bool] = False  # whether images shrink so that all are in view
    captions_below: ClassVar[bool] = False

    def __init__(self, session: Session, *, id: str) -> None:
        super().__init__("Images", id=id)
        self.session = session
        self._left = 0  # the first column in view, of a card that is wider than the panel
        self._grid_rows: dict[int, list[Captioned]] = {}
        self._cards_from: Hashable = None
        self._sizes: Hashable = None

    def card_count(self) -> int:
        raise NotImplementedError

    def wanted_count(self) -> int:
        """How many are to be in view, where all are shown."""
        return self.card_count()

    def cards(self, places: range) -> list[Captioned]:
        raise NotImplementedError

    def titles(self) -> tuple[Text | str, Text | str]:
        """For the top and the bottom of the frame."""
        raise NotImplementedError

    def read_aloud(self, pattern: Sought) -> Text:
        """A title for images on which a pattern is marked."""
        if (overlay := self.session.overlay) is None:
            return Text("Images")
        words = f": {overlay.in_words(pattern)}{' (set upright)' * overlay.is_upright}"
        return Text.assemble(pattern_title(pattern, overlay.place(pattern)), (words, "not bold"))

    @property
    def legend(self) -> Text:
        return _fitting_legend(self.look, self.room, self.session.view.has_card)

    def contents(self) -> Hashable:
        """All that the cards depend on."""
        return self.session.pattern, self.session.threshold

    def captions(self, row: int, cards: Sequence[Captioned]) -> Text:
        return Text(" " * self.gap).join(fitted(caption, self.card_size[0]) for caption, _ in cards)

    def find_place(self) -> None:
        """Scroll to where the view begins: the first card, or its middle if it does not fit."""
        overhang = self.card_size[1] - self.size.height
        self.top = overhang // 2 if overhang > 4 else 0

    def when_empty(self) -> Lines:
        return self.wrapped(Text("No images to show.", "dim"))

    def while_waiting(self) -> Lines:
        run, split = self.session.run, self.session.run.split
        if split and split.train.schema.shape is None:
            return self.wrapped(Text("These rows are not images.", "dim"))
        if not (run.setup or run.status.is_live):
            return self.wrapped(Text("The run ended before it had images to show.", "dim"))
        return [Text("Compiling the matcher…" if split else "Waiting for the data…", "dim")]

    @property
    def shape(self) -> tuple[int, int]:
        return self.session.overlay.shape if self.session.overlay else (1, 1)

    @property
    def look(self) -> Look:
        """As large as the panel allows."""
        appearance, shape, room = self.appearance, self.shape, (self.room, self.size.height)
        if self.shows_all:
            return appearance.fitting(shape, room, min(self.wanted_count(), MOST_FITTED))
        usual, look = appearance.look(shape), appearance.fitting(shape, room, _BROWSED)
        if look.zoom > usual.zoom:
            return look
        return usual if all(usual.capacity(shape, room, 1)) else appearance.fitting(shape, room, 1)

    @property
    def card_size(self) -> tuple[int, int]:
        """Columns and lines, with the caption."""
        width, height = self.look.size(self.shape)
        return width, height + 1

    @property
    def across(self) -> int:
        most = max(1, (self.room + GAP) // (self.card_size[0] + GAP))
        count = self.wanted_count() if self.shows_all else 0
        return math.ceil(count / math.ceil(count / most)) if count else most

    @property
    def gap(self) -> int:
        """Columns between cards. Where all are in view, they are spread over the width."""
        spare = self.room - self.across * self.card_size[0]
        return max(GAP, spare // self.across) if self.shows_all else GAP

    @property
    def margin(self) -> int:
        """Columns before the first card, where they are spread."""
        return max(0, self.room + self.gap + 1 - self.across * (self.card_size[0] + self.gap)) // 2

    def inputs(self) -> Hashable:
        loaded = self.session.overlay, self.session.run.split is None
        return self.contents(), self.appearance, self._left, loaded

    def action_pan(self, columns: int) -> None:
        self._left = max(0, min(self._left + columns, self.card_size[0] - self.room))

    def window(self) -> tuple[Lines, int]:
        self.set_titles(*self.titles())
        if self.session.overlay is None:
            return self.while_waiting(), 0
        if not self.card_count():
            return self.when_empty(), 0
        if (sizes := (self.size, self.card_size)) != self._sizes:
            self._sizes = sizes
            self.find_place()
            self.action_pan((self.card_size[0] - self.room) // 2 - self._left)
        height, count = self.card_size[1], -(-self.card_count() // self.across)
        in_view = range(self.top // height, min(count, -(-(self.top + self.size.height) // height)))
        self._fill(in_view)
        lines = [line for row in in_view for line in self._row_lines(row)]
        return lines[self.top % height :][: self.size.height], count * height

    def _fill(self, in_view: range) -> None:
        """Keep just the rows in view, and draw the missing ones in one call to the matcher."""
        if (cards_from := (self.contents(), self.look, self.across)) != self._cards_from:
            self._grid_rows, self._cards_from = {}, cards_from
        self._grid_rows = {row: self._grid_rows[row] for row in in_view if row in self._grid_rows}
        if missing := [row for row in in_view if row not in self._grid_rows]:
            across = self.across
            end = min(self.card_count(), (missing[-1] + 1) * across)
            cards = self.cards(range(missing[0] * across, end))
            for first in range(0, len(cards), across):
                self._grid_rows[missing[0] + first // across] = cards[first : first + across]

    def _row_lines(self, row: int) -> Lines:
        cards, gap = self._grid_rows[row], Segment(" " * self.gap, Style())
        lines = zip(*(drawing for _, drawing in cards), strict=True)
        joined = ([segment for part in parts for segment in (gap, *part)][1:] for parts in lines)
        if self._left:
            joined = (list(Strip(line).crop(self._left)) for line in joined)
        captions = self.captions(row, cards)
        if self.shows_all:
            margin = " " * self.margin
            captions = Text(margin) + captions
            joined = ([Segment(margin, Style()), *line] for line in joined)
        return [*joined, captions] if self.captions_below else [captions, *joined]


@lru_cache(maxsize=16)
def _fitting_legend(look: Look, width: int, of_rules: bool) -> Text:
    """As much of the legend as fits in a frame."""
    legends = (legend(look), legend(look, empties=False), legend(look, brief=True), "")
    fullest_first = (rule_legend(look), "") if of_rules else legends
    notes = (spaced([scale_note(look), each]) for each in fullest_first)
    return next((each for each in notes if each.cell_len + 4 <= width), Text())


def scale_note(look: Look) -> Text:
    return Text(f"1:{look.stride:.2g}, z zooms" if look.stride > 1 else "", "dim")
