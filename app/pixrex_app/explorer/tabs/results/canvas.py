"""A grid of pixels to draw on."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Offset, Size
from textual.message import Message

from pixrex_app.explorer.widgets.cursor import ARROWS
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.grids import grid_lines
from pixrex_app.views.matches import INK, ODD_MATCH

SIDE = 18  # pixels; with its frame, this fits a window of 24 lines
RIGHT_BUTTON = 3


class Canvas(Panel, can_focus=True):
    """Drag to draw, and with the right button to erase; or move a pen with the keys."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *ARROWS,
        Binding("space", "use(True)", "Pen"),
        Binding("x", "use(False)", "Eraser"),
        Binding("c", "clear", "Clear"),
    ]

    class Changed(Message):
        """The drawing is not as it was."""

    def __init__(self) -> None:
        super().__init__("Draw", id="canvas")
        self.ink = np.zeros((SIDE, SIDE), np.bool_)
        self._place = (2, SIDE // 2)
        self._tool: bool | None = None  # what a move leaves behind: ink, blank, or no trace
        self._is_dragging = False

    def draw(self) -> Lines:
        tool = {None: "pen up", True: "pen down", False: "erasing"}[self._tool]
        self.set_titles("Draw", tool)
        look = replace(self.appearance, literal=False, zoomed=True).look(self.ink.shape)
        scale = self._scale
        ink = np.kron(self.ink, np.ones((scale, scale), int))
        lines = grid_lines(ink * (INK if look.pixels == "art" else INK + ODD_MATCH), look)
        (row, column), width = self._place, 2 * scale
        edges = [width * column, width * (column + 1), width * SIDE]
        pen = Style(color="yellow", bold=True, reverse=bool(self.ink[row, column]))
        for line in range(scale * row, scale * (row + 1)):
            before, _, after = Segment.divide(lines[line], edges)
            lines[line] = [*before, Segment("<" * scale + ">" * scale, pen), *after]
        return lines

    @property
    def _scale(self) -> int:
        """The lines that a pixel takes."""
        return max(1, self.size.height // SIDE)

    def fit(self, window: Size) -> None:
        """Take as much of a window as whole pixels can, and leave room beside."""
        scale = max(1, min((window.height - 3) // SIDE, window.width * 3 // 5 // (2 * SIDE)))
        self.styles.width, self.styles.height = 2 * SIDE * scale + 3, SIDE * scale + 2

    def action_move(self, rows: int, columns: int) -> None:
        self._stroke_to(self._place[0] + rows, self._place[1] + columns)

    def action_use(self, tool: bool) -> None:
        self._tool = None if self._tool is tool else tool
        self._stroke_to(*self._place)

    def action_clear(self) -> None:
        self.ink[:], self._tool = False, None
        self.post_message(self.Changed())
        self.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if offset := event.get_content_offset(self):
            self._is_dragging, self._tool = True, None
            self._stroke_to(*self._pixel_at(offset))
            self.action_use(event.button != RIGHT_BUTTON)
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._is_dragging:
            offset = event.get_content_offset_capture(self)
            self._stroke_to(*self._pixel_at(offset))

    def on_mouse_up(self) -> None:
        self._is_dragging, self._tool = False, None
        self.redraw()

    def _pixel_at(self, offset: Offset) -> tuple[int, int]:
        return (self.top + offset.y) // self._scale, offset.x // (2 * self._scale)

    def _stroke_to(self, row: int, column: int) -> None:
        """A straight line, as a quick mouse skips pixels."""
        end = np.clip([row, column], 0, SIDE - 1)
        if self._tool is not None:
            steps = int(np.abs(end - self._place).max()) + 1
            rows, columns = np.rint(np.linspace(self._place, end, steps + 1)).astype(int).T
            self.ink[rows, columns] = self._tool
            self.post_message(self.Changed())
        self._place = int(end[0]), int(end[1])
        self.redraw()
