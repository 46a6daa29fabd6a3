"""Telling ink from background in a grey image, and measuring it."""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Bools, Floats

INKED = 0.25  # of full ink: fainter pixels do not count towards a glyph's extent
SPECK = 0.03  # of the largest blot: smaller ones are dust. The dot of an i is over 0.1
SHADOWED_SIDE = 48  # in smaller images, a shadow cannot be told from a stroke
_NEIGHBOURS = np.ones((3, 3), np.bool_)


class Extent(NamedTuple):
    """The rectangle that holds a glyph."""

    rows: slice
    columns: slice

    @property
    def size(self) -> Array:
        """Its height and width."""
        return np.array([side.stop - side.start for side in self])

    @property
    def middle(self) -> Array:
        """Its centre, measured from the image's corner."""
        return np.array([(side.start + side.stop) / 2 for side in self])


def border_of(image: Array) -> Array:
    """The outermost pixels."""
    return np.concatenate([image[0], image[-1], image[1:-1, 0], image[1:-1, -1]])


def border_ink(levels: Floats, dark_ink: bool) -> Floats:
    """For each image of a stack, the mean of its border: 0 for background, and 1 for full ink."""
    means = border_of(np.moveaxis(levels, 0, -1)).mean(axis=0)
    return np.asarray(1 - means if dark_ink else means)


def ink_evidence(grey: Floats) -> tuple[float, float]:
    """By how much over half of the border is light, and of the image. Both suggest dark ink.

    Neither need hold for a bold glyph that was cropped tightly.
    """
    light = grey > (grey.min() + grey.max()) / 2
    edge = border_of(light)
    return (
        float(np.count_nonzero(edge) / edge.size - 0.5),
        float(np.count_nonzero(light) / light.size - 0.5),
    )


def lift_ink(grey: Floats, dark_ink: bool) -> Floats:
    """The ink alone, from 0 to 1, without the background's tone, shading and grain."""
    ink = grey.max() - grey if dark_ink else grey - grey.min()
    if _has_clean_background(ink):
        return _at_full_strength(ink)
    lifted = _without_grain(ink - _background(ink))
    corners = ink[[0, 0, -1, -1], [0, -1, 0, -1]]
    may_be_shadowed = min(ink.shape) >= SHADOWED_SIDE and corners.max() > INKED * ink.max()
    if may_be_shadowed and (border_of(lifted) > INKED).any():
        unshadowed = _without_shadows(ink)
        return lifted if unshadowed is None else unshadowed
    return lifted


def plainness(grey: Floats) -> float:
    """The share of the border that is bare or, if more, of the image that is in two tones."""
    ink = grey.max() - grey if sum(ink_evidence(grey)) > 0 else grey - grey.min()
    above_background = ink if _has_clean_background(ink) else ink - _background(ink)
    near = 0.1 * above_background.max()
    is_background, is_ink = (
        np.abs(above_background) <= near,
        above_background >= above_background.max() - near,
    )
    return float(max(border_of(is_background).mean(), (is_background | is_ink).mean()))


def extent_of(ink: Floats) -> Extent | None:
    """Where the glyph is, leaving out specks. None if the image is blank."""
    from scipy import ndimage  # slow to import, and most tables never get here

    blots, count = ndimage.label(ink > INKED, _NEIGHBOURS)
    if not count:
        return None
    if count > 1:
        areas = np.bincount(blots.ravel())
        areas[0] = 0
        blots = (areas >= SPECK * areas.max())[blots]
    rows, columns = np.flatnonzero(blots.any(axis=1)), np.flatnonzero(blots.any(axis=0))
    return Extent(slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))


def centre_of_mass(ink: Floats) -> Array:
    """The centre of an image's ink, or of each in a stack, measured from the corner."""
    profiles = ink.sum(axis=-1), ink.sum(axis=-2)
    moments = [(sums * (np.arange(sums.shape[-1]) + 0.5)).sum(axis=-1) for sums in profiles]
    masses = [np.maximum(sums.sum(axis=-1), 1e-9) for sums in profiles]
    return np.asarray(np.stack(moments, axis=-1) / np.stack(masses, axis=-1))


def offset_of(ink: Floats, extent: Extent, centre: str) -> Array:
    """How far down and right of the image's middle a glyph's centre is."""
    place = centre_of_mass(ink) if centre == "mass" else extent.middle
    return np.asarray(place - np.array(ink.shape) / 2)


def stroke_width(ink: Floats) -> float:
    """The usual width of a stroke in pixels: twice its area over the length of its outline."""
    solid: Bools = np.zeros((ink.shape[0] + 2, ink.shape[1] + 2), np.bool_)
    solid[1:-1, 1:-1] = ink > 0.5
    steps = np.count_nonzero(solid[1:] != solid[:-1])
    steps += np.count_nonzero(solid[:, 1:] != solid[:, :-1])
    outline = steps * np.pi / 4  # a staircase is longer than the slope that it follows
    return float(2 * np.count_nonzero(solid) / max(outline, 1))


def _at_full_strength(ink: Floats) -> Floats:
    return np.asarray(ink / (ink.max() or 1), np.float32)


def _without_grain(ink: Floats) -> Floats:
    border = border_of(ink)
    grain = float(np.median(np.abs(border[border <= max(ink.max() / 2, border.min())])))
    return _at_full_strength(np.maximum(ink - min(4 * grain, float(ink.max()) / 2), 0))


def _without_shadows(ink: Floats) -> Floats | None:
    """The ink, without what reaches in from an edge, such as a shadow or a desk.

    None unless that leaves a glyph which stands free, as it may be the glyph that is at the edge.
    """
    from scipy.ndimage import grey_opening

    reach = min(ink.shape) // 3
    # Drawn out past the edge, even a thin strip is broader than any stroke.
    shadows = grey_opening(np.pad(ink, reach, "edge"), reach)[reach:-reach, reach:-reach]
    rest = ink - shadows
    rest -= np.median(rest)
    glyph = _without_grain(rest)
    extent = extent_of(glyph)
    if extent is None or rest.max() < 0.2 * ink.max():
        return None
    around = tuple(slice(max(side.start - 2, 0), side.stop + 2) for side in extent)
    inked = ink[glyph > 0.75]
    return glyph if border_of(ink[around]).max() < np.median(inked) - rest.max() / 4 else None


def _has_clean_background(ink: Floats) -> bool:
    """Whether the background is one value: on the border or, if ink covers much of that, inside."""
    border = border_of(ink)
    if np.count_nonzero(border == 0) >= border.size / 3:
        return True
    return bool(np.mean(border > ink.max() / 2) > 0.1 and np.mean(ink == 0) > 0.1)


def _background(ink: Floats) -> Floats:
    """Its level at each pixel: a plane through the part of the border that has no ink."""
    down = np.linspace(-1, 1, ink.shape[0], dtype=np.float32)[:, None]
    across = np.linspace(-1, 1, ink.shape[1], dtype=np.float32)[None]
    terms = np.stack(
        [border_of(np.broadcast_to(term, ink.shape)) for term in (1.0, down, across)], axis=1
    )
    border = border_of(ink)
    pale = border <= max(ink.max() / 2, border.min())
    terms, border = terms[pale], border[pale]
    plane = np.array([np.median(border), 0, 0])
    for _ in range(2):
        misfit = np.abs(border - terms @ plane)
        bare = misfit <= 2.5 * np.median(misfit)
        plane = np.linalg.lstsq(terms[bare], border[bare])[0]
    return np.asarray(plane[0] + plane[1] * down + plane[2] * across, np.float32)
