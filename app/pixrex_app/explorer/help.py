"""Help on the tab in view."""

import inspect
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from pixrex_app.explorer.palette import actions_of
from pixrex_app.explorer.tabs.base import RunTab, Tab
from pixrex_app.explorer.widgets.introduction import introduction
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.grids import legend


class Help(ModalScreen[None]):
    """What a regex feature is, what the tab shows, and every key."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark", "dismiss")]

    def __init__(self, tab: Tab) -> None:
        super().__init__(classes="sheet")
        self._tab = tab

    def compose(self) -> ComposeResult:
        yield _HelpText(self._tab)


class _HelpText(Panel, can_focus=True):
    def __init__(self, tab: Tab) -> None:
        super().__init__("Help")
        self.set_titles("Help", "↑↓ scroll, esc closes")
        self._tab = tab

    def draw(self) -> Lines:
        look, tab = self.appearance.look((1, 1)), type(self._tab)
        paragraphs = inspect.cleandoc(tab.__doc__ or "").split("\n\n")
        return [
            *self.wrapped(*introduction(look, self.room)),
            legend(look),
            Text(),
            Text(str(self._tab.name).title(), "bold magenta"),
            *self.wrapped(*(paragraph.replace("\n", " ") for paragraph in paragraphs)),
            *self._keys("Keys of this tab", tab),
            *self._keys("The run", RunTab),
            *self._keys("Everywhere", type(self.app)),
            *self.wrapped(
                "", "Tab moves between panels. F1 to F7 change tabs even from a text box."
            ),
        ]

    def _keys(self, heading: str, owner: type) -> list[Text]:
        lines = [
            Text.assemble((f"{self.app.get_key_display(key):>7}  ", "bold yellow"), words)
            for key in actions_of(owner)
            if (words := key.tooltip or key.description)
        ]
        return [Text(), Text(heading, "bold magenta"), *lines]
