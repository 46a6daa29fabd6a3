"""Other ways to see matches: a heat map by class, patterns by images, and one image as text."""

from collections.abc import Hashable, Sequence
from itertools import groupby

import numpy as np
from rich.text import Text

from pixrex.matching.scans import scan_lines
from pixrex_app.explorer.session import Session, bank_pattern
from pixrex_app.explorer.widgets.gallery import Browser, Card, Shelves
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.wording import fitted, matches_text, paraphrase, pattern_title
from pixrex_app.grids import EMPTY_MATCH, EVEN_MATCH, GAP, INK, grid_lines, shade_lines


class HeatMaps(Shelves, can_focus=True):
    """For each class, how often each pixel is part of a match."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Heat map", id="heat")

    def card_count(self) -> int:
        imagery = self.session.imagery
        return len(imagery.split.classes) if imagery and self.session.pattern else 0

    def cards(self, places: range) -> list[Card]:
        imagery, pattern = self.session.imagery, self.session.pattern
        assert imagery and pattern
        cards = []
        for target in places:
            shares, mean = imagery.heat(target, pattern, self.session.threshold)
            label = Text.assemble((str(imagery.split.classes[target]), "bold"))
            caption = label + Text(f"  {mean:.1f} each", "dim")
            cards.append((caption, shade_lines(shares, self.look)))
        return cards


class Figure(Shelves, can_focus=True):
    """The post's figure: the best patterns down the page, the same images across it."""

    def __init__(self, session: Session, browser: Browser) -> None:
        super().__init__(session, "Top patterns by images", id="figure")
        self._browser = browser

    def contents(self) -> Hashable:
        patterns = tuple(map(bank_pattern, self.session.bank))
        return patterns, self._browser.album, self._browser.cursor, self.session.threshold

    def card_count(self) -> int:
        return len(self.session.bank) * self.across if self._browser.card_count() else 0

    def when_empty(self) -> Lines:
        return [Text("There are no patterns or no images to show yet.", "dim")]

    def cards(self, places: range) -> list[Card]:
        imagery, album, across = self.session.imagery, self._browser.album, self.across
        assert imagery and album
        first = max(0, min(self._browser.cursor, len(album.rows) - across))
        rows = album.rows[first : first + across]
        cards: list[Card] = []
        for entry in self.session.bank[places.start // across : places.stop // across]:
            values, pattern = album.source.values[rows], bank_pattern(entry)
            codes, _ = imagery.marked(values, pattern, self.session.threshold)
            cards += [(Text(), grid_lines(image, self.look)) for image in codes]
            cards += [(Text(), [[]] * (self.card_size[1] - 1))] * (across - len(rows))
        return cards

    def captions(self, shelf: int, cards: Sequence[Card]) -> Text:
        pattern = bank_pattern(self.session.bank[shelf])
        words = (f": {paraphrase(pattern.regex)}", "dim")
        title = Text.assemble(f"{shelf + 1}. ", pattern_title(pattern), words)
        return fitted(title, self.across * (self.card_size[0] + GAP))


class ScannedText(Panel, can_focus=True):
    """The image under a browser's cursor as the strings that the regex is matched against."""

    def __init__(self, session: Session, browser: Browser) -> None:
        super().__init__("As scanned", id="scanned")
        self._session, self._browser = session, browser

    def inputs(self) -> Hashable:
        return self._browser.inputs()

    def draw(self) -> Lines:
        imagery, album, row = self._session.imagery, self._browser.album, self._browser.row
        if imagery is None or album is None or row is None:
            return []
        pattern, values = self._session.pattern, album.source.values[row : row + 1]
        (codes,), (count,) = imagery.marked(values, pattern, self._session.threshold)
        lines = scan_lines(pattern.scan if pattern else "rows", imagery.shape)
        numbers = imagery.match_numbers(values, pattern, self._session.threshold)
        strings = [_spelt(codes.ravel()[line], numbers.ravel()[line]) for line in lines]
        about = Text.assemble(album.label(row), (f"  {matches_text(count)}", "dim"))
        source = Text(f"row {album.source.ids[row]}", "dim")
        return self.wrapped(about, *strings, source)


def _spelt(codes: np.ndarray, numbers: np.ndarray) -> Text:
    """A line's 0s and 1s, with each match in brackets and each empty match as a bar."""
    text = Text()
    for number, run in groupby(zip(numbers.tolist(), codes.tolist(), strict=True), lambda n: n[0]):
        marks = [code for _, code in run]
        digits = "".join("|" * (code >= EMPTY_MATCH) + str(code & INK) for code in marks)
        colour = "magenta" if marks[0] % EMPTY_MATCH >= EVEN_MATCH else "cyan"
        text.append(*((f"[{digits}]", f"bold {colour}") if number else (digits, "dim")))
    return text
