"""Learning from training images how other images must be framed to look like them."""

from dataclasses import dataclass

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.data.dataset import Framing, Glyphs, Placement, Size
from pixrex.data.framing import offset_of
from pixrex.data.ink import extent_of, guess_dark_ink, lift_ink, plainness, stroke_width
from pixrex.data.pictures import read_grey

SAMPLE = 200  # images looked at
USUAL_SIDE = 28
KEPT_SIDE = 32  # files that all have one size up to this keep it
PLAIN = 0.6  # of the border is bare paper, in the median image of a set of glyphs
FINEST_STROKE = 1.5  # pixels


@dataclass(frozen=True)
class _Sighting:
    """What one training image shows."""

    shape: tuple[int, ...]
    plainness: float
    dark_ink: bool | None  # None where it is in doubt
    size: Array  # of the ink
    offsets: dict[str, Array]  # of the ink from the middle, by either kind of centre
    stroke: float


def survey_files(paths: Array, shape: Size | None) -> tuple[Size, Framing]:
    """The size that image files are brought to, unless it is given, and how they are framed."""
    seen = [_sight(read_grey(path), usually_dark=True) for path in _sample(paths)]
    shapes = np.array([sighting.shape for sighting in seen])
    uniform = bool((shapes == shapes[0]).all())
    if shape is None and uniform and shapes.max() <= KEPT_SIDE:
        shape = (int(shapes[0, 0]), int(shapes[0, 1]))
    inked = [sighting for sighting in seen if sighting.size.all()]
    if not _are_glyphs(inked):
        return shape or _shape_for(shapes), Framing()

    dark_ink = _usually_dark(inked, unless_clear=True)
    tight = _are_tight(inked, dark_ink)
    if shape is not None and uniform and shape == seen[0].shape and _are_aligned(inked):
        glyphs = _glyphs_like(inked).model_copy(update={"dark_ink": dark_ink, "tight": tight})
        return shape, Framing(glyphs=glyphs)
    if shape is None:
        shape = _shape_for(np.array([sighting.size for sighting in inked]))
        if max(shape) < 2 * min(shape) or shape[0] > shape[1]:  # only words need a wide frame
            shape = (USUAL_SIDE, USUAL_SIDE)
    margins = 2 * (min(shape) // 14)
    box = (shape[0] - margins, shape[1] - margins)
    stroke = FINEST_STROKE * min(1, min(shape) / USUAL_SIDE)
    return shape, Framing(glyphs=Glyphs(box=box, stroke=stroke, dark_ink=dark_ink, tight=tight))


def survey_images(images: Array) -> Framing:
    """The value range, polarity and placing of training images that came as numbers."""
    low, high = float(images.min()), float(images.max())
    sample = _sample(images).astype(np.float64)
    whole = bool((sample == sample.round()).all())
    greys = ((sample - low) / (high - low or 1)).astype(np.float32)
    seen = [_sight(grey, usually_dark=False) for grey in greys]
    inked = [sighting for sighting in seen if sighting.size.all()]
    if not _are_glyphs(inked):
        return Framing(paper=low, ink=high, whole=whole)
    if _usually_dark(inked, unless_clear=False):
        low, high = high, low
    return Framing(paper=low, ink=high, whole=whole, glyphs=_glyphs_like(inked))


def _sample(rows: Array) -> Array:
    return rows[np.random.default_rng(0).permutation(len(rows))[:SAMPLE]]


def _sight(grey: Floats, usually_dark: bool) -> _Sighting:
    guess, sure = guess_dark_ink(grey)
    dark_ink = guess if sure else None
    ink = lift_ink(grey, guess if sure else usually_dark)
    extent = extent_of(ink)
    if extent is None:
        return _Sighting(grey.shape, 1, dark_ink, np.zeros(2), {}, 0)
    offsets = {centre: offset_of(ink, extent, centre) for centre in ("box", "mass")}
    return _Sighting(grey.shape, plainness(grey), dark_ink, extent.size, offsets, stroke_width(ink))


def _are_glyphs(seen: list[_Sighting]) -> bool:
    return bool(seen) and bool(np.median([sighting.plainness for sighting in seen]) >= PLAIN)


def _usually_dark(seen: list[_Sighting], unless_clear: bool) -> bool:
    """Whether ink is dark in most images. Those in doubt side with custom."""
    votes = [unless_clear if sighting.dark_ink is None else sighting.dark_ink for sighting in seen]
    return sum(votes) > len(votes) / 2


def _are_tight(seen: list[_Sighting], dark_ink: bool) -> bool:
    """Whether glyphs reach all four edges, and so few seem inverted that those are misjudged."""
    fill_frame = np.mean(
        [(sighting.size >= np.array(sighting.shape) - 1).all() for sighting in seen]
    )
    inverted = np.mean([sighting.dark_ink is (not dark_ink) for sighting in seen])
    return bool(fill_frame > 0.5 and inverted < 0.2)


def _are_aligned(seen: list[_Sighting]) -> bool:
    """Whether glyphs were centred and scaled already, so that doing it again would only blur."""
    lengths = np.array([sighting.size.max() for sighting in seen])
    scatter = min(_scatter(seen, "box"), _scatter(seen, "mass"))
    fills_frame = lengths.mean() >= 0.6 * min(seen[0].shape)
    return bool(scatter <= 0.8 and lengths.std() <= 0.06 * lengths.mean() and fills_frame)


def _scatter(seen: list[_Sighting], centre: str) -> float:
    return float(np.sqrt(np.mean([sighting.offsets[centre] ** 2 for sighting in seen])))


def _glyphs_like(seen: list[_Sighting]) -> Glyphs:
    """The framing that makes a glyph as large, as bold and as centred as these."""
    sizes = np.array([sighting.size for sighting in seen])
    frame = np.array(seen[0].shape)
    height, width = np.maximum(frame * np.median((sizes / frame).max(axis=1)), 1).round()
    fills = (sizes / (height, width)).max(axis=1)
    by_mass = _scatter(seen, "mass") < _scatter(seen, "box")
    offsets = [sighting.offsets["mass" if by_mass else "box"] for sighting in seen]
    return Glyphs(
        box=(int(height), int(width)),
        stroke=float(np.median([sighting.stroke for sighting in seen])),
        centre="mass" if by_mass else "box",
        placement=Placement(drift=np.abs(offsets).max(), smallest=fills.min(), largest=fills.max()),
    )


def _shape_for(sizes: Array) -> Size:
    """A frame of the usual area with the median aspect of these heights and widths."""
    stretch = np.sqrt(np.clip(np.median(sizes[:, 0] / sizes[:, 1]), 1 / 8, 8))
    return round(USUAL_SIDE * stretch), round(USUAL_SIDE / stretch)
