"""The colours of images: on a dark ground, on a light one, and from a terminal's own sixteen."""

from typing import NamedTuple


class Paints(NamedTuple):
    """The colours of pixel art. Ink stands out from the ground, and the tints stay near it."""

    ground: str
    ink: str
    matched: tuple[str, str]  # ink; matches take the two in turn
    tints: tuple[str, str]  # matched background
    box: str  # the background in a rule's box
    boxed_ink: str
    empty: str  # where an empty match counts
    greys: tuple[str, ...]  # of pixels too faint to be ink, from the ground up
    tones: tuple[str, ...]  # of an image with nothing marked, from the ground to full ink
    heat: tuple[str, ...]  # from never to always


class Palette(NamedTuple):
    """Paints, and the colours of marker characters."""

    paints: Paints
    faint: str = "bright_black"
    ink: str = "default"
    matches: tuple[str, str] = ("yellow", "magenta")


# Greys are so near to neutral that a terminal of 256 colours takes them from its ramp of greys.
_DARK_PAINTS = Paints(
    ground="#1e1f23",
    ink="#c2c4ca",
    matched=("#ffc83d", "#ff9330"),
    tints=("#54471d", "#5c361b"),
    box="#222d58",
    boxed_ink="#eef2ff",
    empty="#2f7a4a",
    greys=("#1e1f23", "#3b3d44", "#595c65", "#777a84"),
    tones=("#1e1f23", "#3b3d44", "#595c65", "#777a84", "#9b9ea7", "#c2c4ca", "#e7e8ea"),
    heat=("#1e1f23", "#3d3422", "#5f4c22", "#856723", "#ad8427", "#d8a52f", "#ffc83d", "#ffeaa6"),
)
_LIGHT_PAINTS = Paints(
    ground="#ededef",
    ink="#484b54",
    matched=("#ee7a00", "#d95208"),
    tints=("#ffdfa8", "#ffcdbd"),
    box="#c4dafa",
    boxed_ink="#14285a",
    empty="#8fd4a4",
    greys=("#ededef", "#d5d6d9", "#b9bbc1", "#9c9fa7"),
    tones=("#ededef", "#d5d6d9", "#b9bbc1", "#9c9fa7", "#72757e", "#484b54", "#25272c"),
    heat=("#ededef", "#fbe6c4", "#fdd094", "#fbb162", "#f28c33", "#e06000", "#b84400", "#862d00"),
)
_SIXTEEN_PAINTS = Paints(
    ground="black",
    ink="bright_white",
    matched=("bright_yellow", "bright_magenta"),
    tints=("bright_black", "bright_black"),
    box="blue",
    boxed_ink="bright_white",
    empty="green",
    greys=("black", "black", "bright_black", "bright_black"),
    tones=("black", "bright_black", "white", "bright_white"),
    heat=("black", "red", "yellow", "bright_yellow"),
)

ANSI = Palette(_SIXTEEN_PAINTS)  # suits any terminal, light or dark
ANSI_256 = Palette(_DARK_PAINTS)  # likewise, as an image brings its own ground
DARK = Palette(_DARK_PAINTS, "#4a5470", "#d8dee9", ("#ffc83d", "#f783d8"))
LIGHT = Palette(_LIGHT_PAINTS, "#b4bac8", "#4a5060", ("#c05200", "#b0208c"))
