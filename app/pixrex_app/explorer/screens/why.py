"""An explanation, over the whole window."""

from typing import ClassVar, Self

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from pixrex.arrays import Array
from pixrex_app.explorer.session import Session
from pixrex_app.explorer.widgets.explanation import Why
from pixrex_app.explorer.widgets.gallery import Album


class WhySheet(ModalScreen[None]):
    """Why one row got its label."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,enter", "dismiss")]

    def __init__(self, session: Session, values: Array, truth: str = "") -> None:
        super().__init__(classes="sheet")
        self._why, self._values, self._truth = Why(session), values, truth

    @classmethod
    def of_row(cls, session: Session, album: Album, row: int) -> Self:
        return cls(session, album.source.values[row], str(album.source.labels[row]))

    def compose(self) -> ComposeResult:
        yield self._why

    def on_mount(self) -> None:
        self._why.set_titles("Why this label?", "esc closes")
        self._why.explain(self._values, self._truth)
