"""Other ways to see matches: a heat map by class, patterns by images, and one image as text."""

from collections import deque
from collections.abc import Hashable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from rich.text import Text

from pixrex.arrays import Floats, Integers
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.gallery import Browser
from pixrex_app.explorer.widgets.image_grid import Captioned, ImageGrid
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.widgets.wording import matches_text
from pixrex_app.render.grids import GAP, Line, grid_lines, shade_legend, shade_lines
from pixrex_app.render.text import fitted
from pixrex_app.views.escapes import escaped
from pixrex_app.views.matches import EMPTY_MATCH, EVEN_MATCH, INK


class _Heat(NamedTuple):
    asked: Hashable  # the pattern and the threshold
    shares: Floats  # [row, column]
    counts: Integers  # [image]: its matches
    greys: Floats | None  # [row, column]: the class's mean image


class HeatMaps(ImageGrid, can_focus=True):
    """For each class, how often each pixel is part of a match. A worker does the matching."""

    shows_all = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, id="heat")
        self._maps: dict[int, _Heat] = {}  # by class
        self._arrivals = 0
        self._worker: Background[dict[int, _Heat]] = Background(self, self._take)

    def contents(self) -> Hashable:
        return super().contents(), self._arrivals

    def titles(self) -> tuple[Text | str, Text | str]:
        pattern = self.session.pattern
        return self.read_aloud(pattern) if pattern else "Heat map", shade_legend(self.look)

    def card_count(self) -> int:
        overlay = self.session.overlay
        return len(overlay.split.classes) if overlay and self.session.pattern else 0

    def cards(self, places: range) -> list[Captioned]:
        overlay, pattern = self.session.overlay, self.session.pattern
        assert overlay and pattern
        asked = pattern, self.session.threshold
        unknown = _Heat(None, np.zeros(self.shape), np.zeros(1, int), None)
        maps = {target: self._maps.get(target, unknown) for target in places}
        if stale := [target for target, heat in maps.items() if heat.asked != asked]:
            self._worker.submit(
                lambda: {
                    target: _Heat(
                        asked, *overlay.heat(target, *asked), overlay.mean_image(target, pattern)
                    )
                    for target in stale
                }
            )
        cards = []
        for target, heat in maps.items():
            figure, word = ("…", "") if target in stale else overlay.how_often(heat.counts)
            label = escaped(overlay.split.classes[target])
            has_room = len(f"{label} {figure} {word}") <= self.card_size[0]
            caption = Text.assemble(
                (label, "bold"), (f" {figure} {word * has_room}".rstrip(), "dim")
            )
            cards.append((caption, shade_lines(heat.shares, self.look, heat.greys)))
        return cards

    def _take(self, maps: dict[int, _Heat]) -> None:
        self._maps |= maps
        self._arrivals += 1
        self.redraw()


class Figure(ImageGrid, can_focus=True):
    """The post's figure: the best patterns down the page, the same images across it."""

    def __init__(self, session: Session, browser: Browser) -> None:
        super().__init__(session, id="figure")
        self._browser = browser

    def titles(self) -> tuple[Text | str, Text | str]:
        return f"Top {'rules' if self.session.view.has_card else 'patterns'} by images", self.legend

    def contents(self) -> Hashable:
        patterns = self.session.bank
        return patterns, self._browser.subset, self._browser.cursor, self.session.threshold

    def card_count(self) -> int:
        return len(self.session.bank) * self.across if self._browser.card_count() else 0

    def when_empty(self) -> Lines:
        return [Text("There are no patterns or no images to show yet.", "dim")]

    def cards(self, places: range) -> list[Captioned]:
        overlay, subset, across = self.session.overlay, self._browser.subset, self.across
        assert overlay and subset
        first = max(0, min(self._browser.cursor, len(subset.rows) - across))
        rows = subset.rows[first : first + across]
        cards: list[Captioned] = []
        for pattern in self.session.bank[places.start // across : places.stop // across]:
            values = subset.source.values[rows]
            codes, _ = overlay.marked(values, pattern, self.session.threshold)
            images = zip(codes, overlay.greys(values, pattern), strict=True)
            cards += [(Text(), grid_lines(image, self.look, greys)) for image, greys in images]
            cards += [(Text(), [[]] * (self.card_size[1] - 1))] * (across - len(rows))
        return cards

    def captions(self, grid_row: int, cards: Sequence[Captioned]) -> Text:
        title = Text(f"{grid_row + 1}. ") + self.read_aloud(self.session.bank[grid_row])
        return fitted(title, self.across * (self.card_size[0] + GAP))


class ScannedText(Panel, can_focus=True):
    """The image under a browser's cursor as the strings that the regex is matched against."""

    def __init__(self, session: Session, browser: Browser) -> None:
        super().__init__("As scanned", id="scanned")
        self._session, self._browser = session, browser

    def inputs(self) -> Hashable:
        return self._browser.inputs()

    def window(self) -> tuple[Lines, int]:
        """Only the strings down to the last in view are spelt; the rest count as a line each."""
        overlay, subset, row = self._session.overlay, self._browser.subset, self._browser.row
        if overlay is None or subset is None or row is None:
            return [], 0
        pattern = self._session.pattern
        values, threshold = subset.source.values[row], self._session.threshold
        codes, numbers, count = overlay.numbered(values, pattern, threshold)
        about = Text.assemble(subset.label(row), (f"  {matches_text(count)}", "dim"))
        lines: list[Text | Line] = [*self.wrapped(about)]
        strings = overlay.lines(pattern)
        room = self.room, self.size.height - len(strings) - 2
        look = self.appearance.fitting(overlay.shape, room, 1, 0)
        if look.zoom > self._browser.look.zoom and look.size(overlay.shape)[1] <= room[1]:
            greys = overlay.greys(values[None], pattern)[0]
            lines += grid_lines(codes.reshape(overlay.shape), look, greys)
        waiting = deque(strings)
        while waiting and len(lines) < self.top + self.size.height:
            places = waiting.popleft()
            string = _spelt(codes[places], numbers[places])
            lines += string.divide(range(self.room, len(string), self.room))
        lines += self.wrapped(Text(f"row {subset.source.ids[row]}", "dim"))
        return lines[self.top : self.top + self.size.height], len(lines) + len(waiting)


def _spelt(codes: Integers, numbers: Integers) -> Text:
    """A line's 0s and 1s, with each match in brackets and each empty match as a bar."""
    text = Text()
    for number, run in groupby(zip(numbers.tolist(), codes.tolist(), strict=True), itemgetter(0)):
        marks = [code for _, code in run]
        digits = "".join("|" * (code // EMPTY_MATCH == 1) + str(code & INK) for code in marks)
        colour = "magenta" if marks[0] % EMPTY_MATCH >= EVEN_MATCH else "yellow"
        text.append(*((f"[{digits}]", f"bold {colour}") if number else (digits, "dim")))
    return text
