"""Questions to the user."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from pixrex.errors import PixrexError
from pixrex_app.explorer.widgets.text_box import TextBox
from pixrex_app.views.escapes import escaped_lines


class Question(ModalScreen[str | None]):
    """Some answers, each taken by a click, by Enter or by its initial. Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("left,up", "app.focus_previous"),
        Binding("right,down", "app.focus_next"),
    ]

    def __init__(self, title: str, text: str, answers: Sequence[str]) -> None:
        super().__init__(classes="dialog")
        self._title, self._text, self._answers = title, text, answers

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = Content(self._title)
            yield Static(Content(escaped_lines(self._text)))
            with Horizontal():
                for answer in self._answers:
                    label = Content(answer).stylize("underline", 0, 1)
                    yield Button(label, name=answer, compact=True)
                yield Button("Cancel (esc)", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self._answer(event.button.name)

    def on_key(self, event: events.Key) -> None:
        if answers := [answer for answer in self._answers if answer[0].lower() == event.key]:
            event.stop()
            self._answer(answers[0])

    def _answer(self, answer: str | None) -> None:
        if self.is_active:  # or an earlier key of the same burst has answered
            self.dismiss(answer)


class Prompt(ModalScreen[None]):
    """A line of text, which is handed to `accept`. If that raises, the user can try again."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, title: str, value: str, accept: Callable[[str], None]) -> None:
        super().__init__(classes="dialog")
        self._title, self._value, self._accept = title, value, accept

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = Content(self._title)
            box.border_subtitle = "enter accepts, esc cancels"
            yield TextBox(self._value)
            yield Static(classes="error")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if not self.is_active:
            return
        try:
            self._accept(event.value.strip())
        except PixrexError as error:
            self.query_one(".error", Static).update(Content(escaped_lines(str(error))))
        else:
            self.dismiss()
