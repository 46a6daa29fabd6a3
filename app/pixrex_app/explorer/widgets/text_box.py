"""A one-line text box that costs the terminal little."""

from textual.geometry import Size
from textual.reactive import Reactive
from textual.widgets import Input


class TextBox(Input):
    """Its cursor does not blink, and a key does not lay out and repaint the whole screen."""

    virtual_size = Reactive(Size(0, 0), layout=False)

    def __init__(self, value: str = "", placeholder: str = "", *, select: bool = True) -> None:
        super().__init__(value, placeholder, compact=True, select_on_focus=select)
        self.cursor_blink = False
