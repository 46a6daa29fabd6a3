"""The base of the explorer's widgets: lines of text, of which only changed ones are repainted."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from pixrex_app.explorer.host import Host, host_of
from pixrex_app.explorer.state.appearance import Appearance
from pixrex_app.render.grids import Line
from pixrex_app.render.text import one_line

Lines = Sequence[Text | Line]

_STYLE_BYTES = 42  # of the escape sequences around a segment, in 24-bit colour
_BLANK: Line = []
_THUMB_STYLE = Style(color="bright_black")


class Panel(Widget):
    """Draws its lines on demand, and scrolls if there are more of them than fit."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll_lines(-1)", show=False),
        Binding("down", "scroll_lines(1)", show=False),
        Binding("pageup", "scroll_pages(-1)", show=False),
        Binding("pagedown", "scroll_pages(1)", show=False),
    ]

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id, classes="framed" if title else "")
        self.auto_links = False
        self.top = 0  # the first line in view
        self.total = 0
        self._lines: list[Line] = []
        self._thumb = range(0)
        self._frame = Style(), 0, 0
        self._drawn_size = Size()
        self._rendered: dict[Hashable, Line] = {}
        self._drawn_from: Hashable = None
        self._titles, self._is_retitled = (Text(), Text()), False
        self.set_titles(title)

    @property
    def explorer(self) -> Host:
        return host_of(self)

    @property
    def appearance(self) -> Appearance:
        return self.explorer.appearance

    @property
    def size(self) -> Size:
        """As of the last layout. Textual's own property looks the widget up anew at each call."""
        return self.container_size

    @property
    def room(self) -> int:
        """The width to draw in. A framed panel leaves a column for its scroll bar."""
        return max(1, self.size.width - self.has_class("framed"))

    def draw(self) -> Lines:
        """All the lines."""
        return []

    def window(self) -> tuple[Lines, int]:
        """The lines from `top` that fit, and how many there are in all."""
        lines = self.draw()
        return lines[self.top : self.top + self.size.height], len(lines)

    def inputs(self) -> Hashable:
        """All that the lines depend on, if drawing is dear enough to be worth avoiding."""
        return object()

    def redraw(self) -> None:
        """Bring the lines up to date."""
        if self.is_on_screen and (dirty := self._update()):
            self.refresh(*dirty)

    def set_titles(self, title: str | Text, subtitle: str | Text = "") -> None:
        """Setting a title repaints the whole panel, so that is done only when it differs."""
        titles = one_line(title), one_line(subtitle)
        if titles != self._titles:
            self._titles = titles
            self.border_title, self.border_subtitle = titles
            self._is_retitled = True

    def fits_frame(self, title: str) -> bool:
        return cell_len(title) + 3 <= self.room

    def shortened(self, title: str) -> str:
        """Without what follows a colon, if the whole does not fit in the frame."""
        return title if self.fits_frame(title) else title.partition(":")[0]

    def wrapped(self, *paragraphs: str | Text) -> list[Text]:
        console, room = self.app.console, self.room
        lines: list[Text] = []
        for paragraph in paragraphs:
            text = one_line(paragraph)
            lines += [text] if text.cell_len <= room else text.wrap(console, room)
        return lines

    def reveal(self, first: int, count: int = 1) -> None:
        """Scroll no further than it takes to show some lines."""
        self.top = min(first, max(self.top, first + count - self.size.height))

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.size != self._drawn_size:  # drawn now, or it would first be painted empty
            self._update()
        self._frame = self.rich_style, self.room, self.size.width  # too dear to look up by line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        base, room, width = self._frame
        line = Segment.adjust_line_length(self._lines[y] if y < len(self._lines) else _BLANK, room)
        segments = [Segment(text, base + style) for text, style, _ in line]
        if width > room:
            segments.append(Segment("▐" if y in self._thumb else " ", base + _THUMB_STYLE))
        return Strip(segments, width)

    def action_scroll_lines(self, lines: int) -> None:
        self.top = max(0, min(self.top + lines, self.total - self.size.height))
        self.redraw()

    def action_scroll_pages(self, pages: int) -> None:
        self.action_scroll_lines(pages * self.size.height)

    def on_show(self) -> None:
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_scroll_lines(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_scroll_lines(-3)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x >= self.room and self._thumb:
            self.capture_mouse()
            self._drag_thumb(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self and self._thumb:
            self._drag_thumb(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _drag_thumb(self, event: events.MouseEvent) -> None:
        share = event.get_content_offset_capture(self).y / max(1, self.size.height - 1)
        self.action_scroll_lines(round(share * (self.total - self.size.height)) - self.top)

    def _update(self) -> list[Region]:
        """Draw the lines if need be, and return where they differ from those on the screen."""
        drawn_from = self.inputs(), self.size, self.top, self.appearance.ascii
        if drawn_from == self._drawn_from or not self.size.area:
            return []
        lines, self.total = self.window()
        if self.top > (last := max(0, self.total - self.size.height)):
            self.top = last
            lines, self.total = self.window()
        self._drawn_from, self._drawn_size = drawn_from, self.size
        return self._replace(self._as_segments(lines))

    def _replace(self, lines: list[Line]) -> list[Region]:
        thumb, width = self._place_thumb(), self.size.width
        dirty = [Region(0, y, width, 1) for y in set(thumb) ^ set(self._thumb)]
        for y, (old, new) in enumerate(zip_longest(self._lines, lines, fillvalue=_BLANK)):
            if old != new or self._is_retitled:
                before, after = ("".join(each.text for each in line) for line in (old, new))
                dirty.append(Region(0, y, min(width, max(cell_len(before), cell_len(after))), 1))
                self.explorer.bandwidth.spend(len(after.encode()) + _STYLE_BYTES * (len(new) + 3))
        self._lines, self._thumb, self._is_retitled = lines, thumb, False
        return dirty

    def _place_thumb(self) -> range:
        height = self.size.height
        if self.total <= height:
            return range(0)
        length = max(1, height * height // self.total)
        first = round(self.top / (self.total - height) * (height - length))
        return range(first, first + length)

    def _as_segments(self, lines: Lines) -> list[Line]:
        """Rendering text is dear, and most lines were there the last time."""
        earlier, self._rendered = self._rendered, {}

        def rendered(line: Text) -> Line:
            key = line.plain, line.style, *line.spans
            self._rendered[key] = earlier.get(key) or self._render_text(line)
            return self._rendered[key]

        return [rendered(line) if isinstance(line, Text) else line for line in lines]

    def _render_text(self, line: Text) -> Line:
        return list(Segment.simplify(one_line(line).render(self.app.console)))


class Note(Panel):
    """Paragraphs that are wrapped to fit, or lines that are cut."""

    def __init__(
        self, title: str, text: Callable[[], Sequence[str | Text]], *, id: str, wrap: bool = True
    ) -> None:
        super().__init__(title, id=id)
        self._text, self._wrap = text, wrap

    def draw(self) -> Lines:
        text = self._text()
        return self.wrapped(*text) if self._wrap else [Text.assemble(line) for line in text]


def link(label: str | Text, action: str, style: str = "") -> Text:
    """Text that runs an action when it is clicked."""
    text = Text.assemble(label, style=style)
    text.apply_meta({"@click": action})
    return text


def spaced(parts: Iterable[Text | str], gap: int = 2) -> Text:
    return Text(" " * gap).join(Text.assemble(part) for part in parts if part)
