"""Themes, and how images are drawn on this terminal."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from rich.cells import cell_len
from rich.segment import Segment
from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from pixrex_app.render.grids import ANSI, Look, Palette
from pixrex_app.views.escapes import escaped

LARGE_SIDE = 16  # images with a longer side are drawn compact, unless zoomed
MOST_DRAWN = (32, 64)  # rows and columns of pixels; larger images are thinned, unless zoomed

DARK = Theme(
    "dark",
    primary="#4cc9f0",
    secondary="#4cc9f0",
    accent="#ffb454",
    warning="#ffb454",
    error="#ff6b7f",
    success="#7fd88f",
    foreground="#d8dee9",
    background="#11141c",
    surface="#11141c",
    panel="#1e2433",
    variables={"border-blurred": "#39425a"},
)
LIGHT = Theme(
    "light",
    primary="#00729c",
    secondary="#00729c",
    accent="#a85400",
    warning="#a85400",
    error="#c4223c",
    success="#1d7a36",
    foreground="#22262e",
    background="#fcfcfa",
    surface="#fcfcfa",
    panel="#e6e9ef",
    dark=False,
    variables={"border-blurred": "#b4bac8"},
)
_ANSI_THEME = BUILTIN_THEMES["ansi-dark"]
TERMINAL = replace(  # the terminal's own 16 colours, on its own background
    _ANSI_THEME,
    name="terminal",
    primary="ansi_cyan",
    accent="ansi_yellow",
    variables=_ANSI_THEME.variables | {"border-blurred": "ansi_bright_black"},
)
THEMES = (DARK, LIGHT, TERMINAL)

_DARK_PALETTE = Palette("#4a5470", "#d8dee9", ("#4cc9f0", "#f783d8"), ("#14465a", "#55254b"))
_LIGHT_PALETTE = Palette("#b4bac8", "#4a5060", ("#00729c", "#b0208c"), ("#aee0f5", "#f7c0e8"))


def named_colours(theme: Theme) -> TerminalTheme:
    """What colour names, such as those of `plots`, stand for under the dark or the light theme."""
    palette = _DARK_PALETTE if theme.dark else _LIGHT_PALETTE
    cyan, magenta = palette.matches
    names = [theme.background, theme.foreground, palette.faint]
    names += [theme.error, theme.success, theme.warning, theme.primary, magenta, cyan]
    ground, text, faint, *hues = (Color.parse(str(name)).rgb for name in names)
    return TerminalTheme(ground, text, [ground, *hues, text], [faint, *hues, text])


@dataclass(frozen=True)
class Appearance:
    """What the terminal can show, and what the user has asked for."""

    ascii: bool = False
    colour: bool = True
    literal: bool = False  # pixels as 0 and 1
    zoomed: bool = False  # large images at full size
    palette: Palette = ANSI

    def under(self, theme: Theme) -> "Appearance":
        own = _DARK_PALETTE if theme.dark else _LIGHT_PALETTE
        return replace(self, palette=ANSI if theme.ansi or not self.colour else own)

    def toggled(self, switch: str) -> "Appearance":
        change: dict[str, Any] = {switch: not getattr(self, switch)}
        return replace(self, **change)

    def look(self, shape: Sequence[int]) -> Look:
        """How to draw images of a shape."""
        if self.literal or self.zoomed:
            return Look("digits" if self.literal else "blocks", self.ascii, self.palette)
        stride = max(math.ceil(side / most) for side, most in zip(shape, MOST_DRAWN, strict=True))
        compact = max(shape) > LARGE_SIDE and not self.ascii
        return Look("compact" if compact else "blocks", self.ascii, self.palette, stride)


class NoControls(LineFilter):
    """Escapes the control characters that Textual's own widgets let through, as in file names."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        if all(segment.text.isprintable() for segment in segments):
            return segments
        line = [segment._replace(text=escaped(segment.text)) for segment in segments]
        return Segment.adjust_line_length(line, Segment.get_line_length(segments))


class AsciiOnly(LineFilter):
    """Replaces every other character, such as those of borders, with the nearest in ASCII."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment
            if segment.text.isascii()
            else segment._replace(text="".join(map(_in_ascii, segment.text)))
            for segment in segments
        ]


_STAND_INS = {"─━═▔▁": "-", "│┃║▏▕▊▎": "|", "▸▶→❯": ">", "◂◀←": "<", "▲↑": "^", "▼↓": "v"}
_STAND_INS |= {"·…": ".", "•●": "*", "×": "x"}


@cache
def _in_ascii(character: str) -> str:
    bare = unicodedata.normalize("NFKD", character)[0]
    listed = [stand_in for group, stand_in in _STAND_INS.items() if character in group]
    drawn = "+" if "─" <= character <= "╿" else "#" if "▀" <= character <= "▟" else "?"
    stand_in = listed[0] if listed else bare if bare.isascii() else drawn
    return stand_in * cell_len(character)
