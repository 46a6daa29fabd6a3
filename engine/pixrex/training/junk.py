"""Examples of what is not a character, made from training images and from nothing."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.lines.framing import Lettering, centred, extents
from pixrex.preprocessing.filters import blur
from pixrex.preprocessing.ink import INKED

Generator = np.random.Generator


def make_junk(images: Array, lettering: Lettering, count: int, rng: Generator) -> Array:
    """About so many rows: what a wrong cut through a line gives, and what no line holds."""
    shares = {_pairs: 6, _parts: 3, _with_a_part: 4, _turned: 2, _overlaid: 1}
    shares |= {_blots: 2, _strokes: 3, _polygons: 2}
    rows = []
    for make, share in shares.items():
        some = max(2, count * share // sum(shares.values()))
        drawn = lettering.inks(images[rng.integers(len(images), size=2 * some)])
        inks = make(drawn[:some], drawn[some:], rng)
        if len(inks := inks[inks.max(axis=(1, 2)) > INKED]):
            rows.append(lettering.draw(centred(inks), lettering.band))
    return np.concatenate(rows) if rows else np.empty((0, images[0].size))


def _pairs(first: Floats, second: Floats, rng: Generator) -> Floats:
    """Two characters side by side, overlapping a little or apart."""
    count, height, width = first.shape
    gaps = np.round(height * rng.uniform(-0.22, 0.15, count)).astype(np.int64)
    starts = np.clip(extents(first)[:, 3] + gaps - extents(second)[:, 2], 0, width)
    pairs = np.concatenate([first, np.zeros_like(second)], axis=2)
    for start in np.unique(starts):
        which = starts == start
        there = pairs[which, :, start : start + width]
        pairs[which, :, start : start + width] = np.maximum(there, second[which])
    return pairs


def _parts(first: Floats, second: Floats, rng: Generator) -> Floats:
    """The left or the right of a character."""
    return first * _side(
        first, rng.uniform(0.2, 0.65, len(first)), rng.random(len(first)) < 0.5, rng
    )


def _with_a_part(first: Floats, second: Floats, rng: Generator) -> Floats:
    """A character with part of its neighbour."""
    count = len(first)
    is_left, shares = rng.random(count) < 0.5, rng.uniform(0.3, 0.7, count)
    part, follows = second * _side(second, shares, is_left, rng), is_left[:, None, None]
    return _pairs(np.where(follows, first, part), np.where(follows, part, first), rng)


def _turned(first: Floats, second: Floats, rng: Generator) -> Floats:
    """Mirrored, upside down or on its side."""
    ways = [first[:, ::-1], first[:, :, ::-1]]
    if first.shape[1] == first.shape[2]:
        ways += [np.rot90(first, turns, (1, 2)) for turns in (1, 3)]
    return np.stack(ways)[rng.integers(len(ways), size=len(first)), np.arange(len(first))]


def _overlaid(first: Floats, second: Floats, rng: Generator) -> Floats:
    return np.maximum(_turned(first, first, rng), _turned(second, second, rng))


def _blots(first: Floats, second: Floats, rng: Generator) -> Floats:
    """Noise of any grain, as it is, as solid blots, or as their outlines."""
    noise = rng.standard_normal(first.shape, np.float32)
    grains = min(first.shape[1:]) * np.array([0.01, 0.04, 0.08, 0.16, 0.3])
    for place, grain in enumerate(grains):
        noise[place :: len(grains)] = blur(noise[place :: len(grains)], float(grain))
    noise -= noise.mean(axis=(1, 2), keepdims=True)
    noise /= noise.std(axis=(1, 2), keepdims=True) + 1e-9
    levels = rng.uniform(-1, 1, (len(noise), 1, 1))
    ways = np.stack([0.5 + noise / 4, 3 * (noise - levels), 2 - 5 * np.abs(noise - levels)])
    chosen = ways[rng.integers(len(ways), size=len(noise)), np.arange(len(noise))]
    return np.asarray(chosen.clip(0, 1), np.float32)


def _strokes(first: Floats, second: Floats, rng: Generator) -> Floats:
    """Two to five straight strokes, most of them joined end to end."""
    count, places = len(first), _places(first)
    points = (
        rng.uniform(-0.4, 0.4, (count, 10)) + 1j * rng.uniform(-0.4, 0.4, (count, 10))
    ).astype(np.complex64)[:, :, None, None]
    distances, lengths = np.ones(first.shape, np.float32), rng.integers(2, 6, count)
    for stroke in range(5):
        drawn = lengths > stroke
        is_loose = rng.random((count, 1, 1)) < 0.4
        start = np.where(is_loose, points[:, stroke + 5], points[:, stroke - 1])[drawn]
        span = points[drawn, stroke] - start
        along = ((places - start) / span).real.clip(0, 1)
        distances[drawn] = np.minimum(distances[drawn], np.abs(places - start - along * span))
    return _within(distances - rng.uniform(0.025, 0.06, (count, 1, 1)))


def _polygons(first: Floats, second: Floats, rng: Generator) -> Floats:
    """Convex figures of three to eight sides: solid, or if they have corners, also in outline."""
    count, places = len(first), _places(first)
    sides, turns = rng.integers(3, 9, (count, 1, 1)), rng.uniform(0, 7, (count, 1, 1))
    outside = np.full(first.shape, -1, np.float32)
    for side in range(8):
        angles = turns + (side % sides + rng.normal(0, 0.04, sides.shape)) * 2 * np.pi / sides
        outside = np.maximum(outside, (places * np.exp(1j * angles).astype(np.complex64)).real)
    outside -= 0.38 * np.cos(np.pi / sides)
    is_hollow = (sides < 5) & (rng.random(sides.shape) < 0.7)
    edge = np.abs(outside) - rng.uniform(0.025, 0.06, sides.shape)
    return _within(np.where(is_hollow, edge, outside))


def _places(inks: Floats) -> Array:
    """Each pixel's place as a complex number, in a square of side 1 around the middle."""
    down, across = (np.linspace(-0.5, 0.5, side, dtype=np.float32) for side in inks.shape[1:])
    return across + np.complex64(1j) * down[:, None]


def _within(distances: Floats) -> Floats:
    """Ink where a distance is negative, with an edge that is one pixel soft."""
    return np.asarray((0.5 - distances * min(distances.shape[1:])).clip(0, 1), np.float32)


def _side(inks: Floats, shares: Floats, is_left: Array, rng: Generator) -> Array:
    """Marks a share of each glyph's width, on one side of a slanting cut."""
    left, right = extents(inks)[:, 2:].T
    cuts = left + np.where(is_left, shares, 1 - shares) * (right - left)
    down = np.arange(inks.shape[1]) - inks.shape[1] / 2
    cuts = cuts[:, None] + rng.normal(0, 0.2, (len(inks), 1)) * down
    return np.asarray((np.arange(inks.shape[2]) + 0.5 < cuts[:, :, None]) == is_left[:, None, None])
