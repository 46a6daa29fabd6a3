"""An explanation, over the whole window."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from pixrex_app.explorer.album import Case
from pixrex_app.explorer.session import Session
from pixrex_app.explorer.widgets.explanation import Why


class WhySheet(ModalScreen[None]):
    """Why one row got its label."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,enter", "dismiss")]

    def __init__(self, session: Session, case: Case) -> None:
        super().__init__(classes="sheet")
        self._why, self._case = Why(session), case

    def compose(self) -> ComposeResult:
        yield self._why

    def on_mount(self) -> None:
        self._why.set_titles("Why this label?", "esc closes")
        self._why.explain(self._case)
