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


_DARK_PAINTS = Paints(
    ground="#1c1f28",
    ink="#bcc3d2",
    matched=("#ffc83d", "#ff9330"),
    tints=("#574a1c", "#5a3618"),
    box="#22356a",
    boxed_ink="#e2edff",
    empty="#2f7a4a",
    greys=("#1c1f28", "#383d4a", "#565c6c", "#737a8c"),
    tones=("#1c1f28", "#383d4a", "#565c6c", "#737a8c", "#969db0", "#bcc3d2", "#e2e7f2"),
    heat=("#1c1f28", "#3d3422", "#5f4c22", "#856723", "#ad8427", "#d8a52f", "#ffc83d", "#ffeaa6"),
)
_LIGHT_PAINTS = Paints(
    ground="#eceef2",
    ink="#454b5a",
    matched=("#ee7a00", "#d95208"),
    tints=("#ffdfa8", "#ffcdbd"),
    box="#c4dafa",
    boxed_ink="#14285a",
    empty="#8fd4a4",
    greys=("#eceef2", "#d3d6dd", "#b7bbc6", "#999fad"),
    tones=("#eceef2", "#d3d6dd", "#b7bbc6", "#999fad", "#6f7584", "#454b5a", "#22262e"),
    heat=("#eceef2", "#fbe6c4", "#fdd094", "#fbb162", "#f28c33", "#e06000", "#b84400", "#862d00"),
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
