"""The images on the Evolve tab, and the words above them."""

from collections.abc import Hashable

from rich.text import Text

from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.gallery import ExampleGallery
from pixrex_app.explorer.widgets.introduction import introduction
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.widgets.wording import pattern_title


class MatchStrip(ExampleGallery):
    """The pattern or the rule on show, marked on an image of every class."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, id="matches")

    def while_waiting(self) -> Lines:
        if self.session.view.selects_features or not self.session.run.status.is_live:
            return super().while_waiting()
        return self.wrapped(*introduction(self.appearance.look((1, 1)), self.room))

    def titles(self) -> tuple[Text | str, Text | str]:
        overlay, pattern = self.session.overlay, self.session.pattern
        if overlay is None and not self.session.view.selects_features:
            return "What is a regex feature?", ""
        if overlay is None or pattern is None:
            return super().titles()
        upright = (" (set upright)" * overlay.is_upright, "not bold dim")
        return Text.assemble(pattern_title(pattern, overlay.place(pattern)), upright), self.legend


class PatternWording(Panel):
    """The same in words."""

    def __init__(self, session: Session) -> None:
        super().__init__(id="words")
        self._session = session

    def inputs(self) -> Hashable:
        session = self._session
        return session.pattern, session.chosen, session.bank, session.overlay

    def window(self) -> tuple[Lines, int]:
        session, pattern = self._session, self._session.pattern
        if pattern is None or session.overlay is None:
            return [], 0
        name = "Chosen" if session.chosen else "Fittest"
        if pattern in session.bank:
            kind = "Rule" if session.view.has_card else "Pattern"
            name = f"{kind} {session.bank.index(pattern) + 1}"
        words = session.overlay.in_words(pattern)
        lines = self.wrapped(Text.assemble((name, "bold yellow"), f": {words}."))
        return lines[: self.size.height], 0
