"""Themes, and how images are drawn on this terminal."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from rich.cells import cell_len
from rich.segment import Segment
from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

from pixrex_app.render import palettes
from pixrex_app.render.grids import LARGE_SIDE, Look
from pixrex_app.views.escapes import escaped

MOST_ZOOM = 6  # columns to a pixel
LEAST_SIDE = 14  # pixels, to which an image may be scaled down so that more fit
MOST_DRAWN = (32, 64)  # rows and columns of pixels; larger images are scaled down, unless zoomed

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
    panel="#23262e",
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
    panel="#e7e8eb",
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


def named_colours(theme: Theme) -> TerminalTheme:
    """What colour names, such as those of `plots`, stand for under the dark or the light theme."""
    palette = palettes.DARK if theme.dark else palettes.LIGHT
    magenta, cyan = palette.matches[1], theme.primary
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
    palette: palettes.Palette = palettes.ANSI

    def under(self, theme: Theme) -> "Appearance":
        own = palettes.DARK if theme.dark else palettes.LIGHT
        return replace(self, palette=palettes.ANSI if theme.ansi or not self.colour else own)

    def toggled(self, switch: str) -> "Appearance":
        change: dict[str, Any] = {switch: not getattr(self, switch)}
        return replace(self, **change)

    def look(self, shape: Sequence[int]) -> Look:
        """How to draw images of a shape."""
        is_art, is_large = self.colour and not self.ascii, max(shape) > LARGE_SIDE
        look = Look("art" if is_art else "blocks", self.ascii, self.palette, zoom=2)
        if self.literal:
            return replace(look, pixels="digits")
        if self.zoomed or not is_large:
            return look
        stride = max(math.ceil(side / most) for side, most in zip(shape, MOST_DRAWN, strict=True))
        return replace(self._halved(look), stride=stride)

    def fitting(
        self, shape: Sequence[int], room: tuple[int, int], count: int, captions: int = 1
    ) -> Look:
        """The largest look in which so many images fit some columns and lines, or else the most.

        Each has some lines of caption. Where the user has asked for every pixel, that is kept to.
        """
        return _fitting(self, tuple(shape), room, count, captions)

    def looks(self, shape: Sequence[int]) -> list[Look]:
        """All the ways to draw images of a shape, the largest first."""
        usual = self.look(shape)
        if self.literal or self.zoomed:
            return [usual]
        halved = self._halved(usual)
        larger = [replace(usual, zoom=zoom) for zoom in range(MOST_ZOOM, 1, -1)]
        sides = range(math.ceil(max(shape) / usual.stride) - 1, LEAST_SIDE - 1, -1)
        smaller = [replace(halved, stride=max(shape) / side) for side in sides]
        return [*larger * (usual.pixels == "art"), usual, halved, *smaller]

    def _halved(self, look: Look) -> Look:
        if look.pixels == "art":
            return replace(look, zoom=1)
        return look if self.ascii else replace(look, pixels="compact")


@lru_cache(maxsize=64)
def _fitting(
    appearance: Appearance, shape: tuple[int, ...], room: tuple[int, int], count: int, captions: int
) -> Look:
    def shown(look: Look) -> int:
        return min(count, math.prod(look.capacity(shape, room, captions)))

    best = max(appearance.looks(shape), key=shown)
    return best if shown(best) else appearance.look(shape)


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
