"""A terminal's screen as an SVG that needs no other file, with its pixel art free of seams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from rich.cells import cell_len
from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import TerminalTheme

from pixrex_app.views.escapes import escaped

_WIDTH, _HEIGHT, _BASELINE = 12, 24, 18  # of a cell
_FONT = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="19.9"'
# Drawn as rectangles, as no font makes them meet. From and to, in eighths of the cell's height.
_BLOCKS = {"▀": (0, 4)} | {block: (7 - at, 8) for at, block in enumerate("▁▂▃▄▅▆▇█")}


def screen_svg(lines: Iterable[Iterable[Segment]], theme: TerminalTheme) -> str:
    """The theme gives the terminal's own colours."""
    fills: defaultdict[str, list[str]] = defaultdict(list)
    blocks: defaultdict[str, list[str]] = defaultdict(list)
    words, x, y = [], 0, -1
    for y, line in enumerate(lines):
        x = 0
        for text, style in _runs(line):
            ink, ground = _colours(style, theme)
            fills[ground].append(_rectangle(x, y, cell_len(text), 0, 8))
            if text[0] in _BLOCKS:
                blocks[ink].append(_rectangle(x, y, len(text), *_BLOCKS[text[0]]))
            elif not text.isspace():
                words.append(_text(text, x, y, ink, style))
            x += cell_len(text)
    paths = [
        f'<path fill="{colour}" d="{"".join(shapes)}"/>'
        for layer in (fills, blocks)
        for colour, shapes in layer.items()
    ]
    size = f'viewBox="0 0 {x * _WIDTH} {(y + 1) * _HEIGHT}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {_FONT}>',
            *('<g shape-rendering="crispEdges">', *paths, "</g>"),
            *(*words, "</svg>\n"),
        ]
    )


def _runs(line: Iterable[Segment]) -> Iterator[tuple[str, Style]]:
    """Words, gaps and rows of one block, each in one style."""
    for text, style, _ in Segment.simplify(line):
        for _kind, run in groupby(escaped(text), lambda one: one in (*_BLOCKS, " ") and one):
            yield "".join(run), style or Style()


def _colours(style: Style, theme: TerminalTheme) -> tuple[str, str]:
    ink = (style.color or Color.default()).get_truecolor(theme)
    ground = (style.bgcolor or Color.default()).get_truecolor(theme, foreground=False)
    if style.reverse:
        ink, ground = ground, ink
    return (blend_rgb(ink, ground, 0.4) if style.dim else ink).hex, ground.hex


def _rectangle(x: int, y: int, cells: int, top: int, bottom: int) -> str:
    eighth, width = _HEIGHT // 8, cells * _WIDTH
    return f"M{x * _WIDTH} {y * _HEIGHT + top * eighth}h{width}v{(bottom - top) * eighth}h-{width}z"


def _text(text: str, x: int, y: int, colour: str, style: Style) -> str:
    looks = ' font-weight="bold"' * bool(style.bold)
    looks += ' text-decoration="underline"' * bool(style.underline)
    place = f'x="{x * _WIDTH}" y="{y * _HEIGHT + _BASELINE}" textLength="{cell_len(text) * _WIDTH}"'
    return f'<text {place} fill="{colour}"{looks}>{escape(text)}</text>'
