"""The rules that the search has put on its card."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from pixrex.models.card.table import KEY, sentence_lines
from pixrex.rules.rule import Rule
from pixrex.wording import counted
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.card import card_lines, coloured_points
from pixrex_app.render.text import fitted

_REFRESH_SECONDS = 0.5
_LEAST_WORDS = 24  # columns that the points leave


class CardList(ListPanel[tuple[int, Rule, str]]):
    """Each rule's number, regex and sentence; and where there is room, its points."""

    def __init__(self, session: Session) -> None:
        super().__init__("Card", id="bank")
        self._session = session

    def items(self) -> Sequence[tuple[int, Rule, str]]:
        if (card := self._session.view.card) is None:
            return []
        return [(at + 1, rule, card.sentences[at]) for at, rule in enumerate(card.table.rules)]

    def when_empty(self) -> Sequence[str]:
        return self._session.view.in_place_of_a_bank

    def contents(self) -> Hashable:
        return self._session.moment, self._session.chosen, self._session.pattern

    def move_to(self, index: int) -> None:
        if rules := self._session.bank:
            self._session.chosen = rules[min(max(index, 0), len(rules) - 1)]
        super().move_to(index)

    def window(self) -> tuple[Lines, int]:
        """The cursor is on the rule that is on the images."""
        rules, shown = self._session.bank, self._session.pattern
        self.set_titles(f"Card: {counted(len(rules), 'rule')}" if rules else "Card")
        cursor, self.cursor = self.cursor, rules.index(shown) if shown in rules else None
        if self.cursor is not None and self.cursor != cursor:
            self.reveal(self.cursor, 2)
        return super().window()

    def heading(self, width: int) -> Text:
        card = self._session.view.card
        labels = (
            (f"{fitted(str(label), 2, 'crop').plain.strip():>3}" for label in card.table.labels)
            if card
            else ()
        )
        return self._cells("#", "regex", "in words", Text("".join(labels)), width)

    def row(self, item: tuple[int, Rule, str], width: int) -> Text:
        number, rule, words = item
        card = self._session.view.card
        points = card.table.points[number - 1] if card else ()
        figures = coloured_points("".join(f"{each:+3}" if each else "  ." for each in points))
        return self._cells(str(number), Text(rule.regex, "cyan"), words, figures, width)

    def _cells(self, number: str, regex: Text | str, words: str, points: Text, width: int) -> Text:
        rules = self._session.bank
        longest = min(width // 4, max(len("regex"), *(len(rule.regex) for rule in rules)))
        lead = Text.assemble(
            f"{number:>{len(str(len(rules)))}} ", fitted(regex, longest), " ", words
        )
        room = width - points.cell_len
        return fitted(lead, room) + points if room >= _LEAST_WORDS else fitted(lead, width)


class CardSheet(ModalScreen[None]):
    """The whole card, and below it each rule in words. It has no frame, to leave 80 columns."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,c", "dismiss")]

    def __init__(self, session: Session) -> None:
        super().__init__(classes="sheet")
        self._text = _CardText(session)

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_SECONDS, self._text.redraw)


class _CardText(Panel, can_focus=True):
    def __init__(self, session: Session) -> None:
        super().__init__(id="card")
        self._session = session

    def inputs(self) -> Hashable:
        return self._session.moment

    def draw(self) -> Lines:
        view = self._session.view
        if (card := view.card) is None or not card.sentences:
            return self.wrapped(*view.in_place_of_a_bank, Text("esc closes.", "dim"))
        return [
            *card_lines(card.table.lines(self.room)),
            *self.wrapped(Text(KEY, "dim"), Text("↓ the rules in words; esc closes.", "yellow")),
            *map(Text, sentence_lines(card.sentences, self.room)),
        ]
