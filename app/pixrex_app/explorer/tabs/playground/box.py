"""Images on which a rule's box is moved and resized."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from pixrex.rules.rule import Box, Rule
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.gallery import ExampleGallery

_ARROWS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class BoxEditor(ExampleGallery):
    """Arrows move the box, and with Shift its lower right corner. A drag draws a new one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"move{step}", show=False) for key, step in _ARROWS.items()),
        *(Binding(f"shift+{key}", f"resize{step}", show=False) for key, step in _ARROWS.items()),
    ]
    _dragged_from: tuple[int, int] | None = None  # in the panel

    def __init__(
        self, session: Session, rule: Callable[[], Rule | None], place: Callable[[Box], None]
    ) -> None:
        super().__init__(session, id="tried", pattern=rule)
        self._rule, self._place = rule, place

    def action_move(self, down: int, across: int) -> None:
        self._shift(down, down, across, across)

    def action_resize(self, down: int, across: int) -> None:
        self._shift(0, down, 0, across)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x < self.room and self.session.overlay:
            self._dragged_from = offset.x - self.margin, offset.y + self.top
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragged_from is None:
            return
        event.prevent_default()
        (x, y), (width, height) = event.get_content_offset_capture(self), self.card_size
        left, right = self._pixels(
            self._dragged_from[0], x - self.margin, width + self.gap, width, 1
        )
        top, bottom = self._pixels(self._dragged_from[1], y + self.top, height, height - 1, 0)
        self._place(Box(top, bottom, left, right))

    def on_mouse_up(self) -> None:
        self._dragged_from = None

    def _pixels(self, start: int, end: int, pitch: int, cells: int, axis: int) -> tuple[int, int]:
        """The first and last pixel between two cells, in the image that the first is on."""
        origin, side = max(0, start) // pitch * pitch, self.shape[axis]
        low, high = sorted(min(max(cell - origin, 0), cells - 1) for cell in (start, end))
        return low * side // cells, -(-(high + 1) * side // cells) - 1

    def _shift(self, *steps: int) -> None:
        if rule := self._rule():
            box = Box(*(edge + step for edge, step in zip(rule.box, steps, strict=True)))
            if box.lies_in(self.shape):
                self._place(box)
