"""Images that are no digit, drawn without any of the code that makes junk for training."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONTS = Path("/usr/share/fonts/truetype/dejavu")
LETTERS = "AEFHKMNRWXYkmnwx@#%&"
SIDE = 84


def _blank():
    image = Image.new("L", (SIDE, SIDE))
    return image, ImageDraw.Draw(image)


def shape(rng, digits):
    image, pen = _blank()
    width, kind, radius = int(rng.integers(4, 9)), rng.integers(6), rng.uniform(22, 34)
    corners = {0: 3, 1: 4, 2: 10, 3: 24, 4: 4, 5: 6}[kind]
    angles = rng.uniform(0, 7) + np.arange(corners) * 2 * np.pi / corners
    radii = radius * np.where((kind == 2) & (np.arange(corners) % 2 == 1), 0.4, 1)
    points = [(42 + r * np.cos(a), 42 + r * np.sin(a)) for r, a in zip(radii, angles, strict=True)]
    if kind >= 4:  # a cross, or an asterisk
        for point in points:
            pen.line([(42, 42), point], 255, width)
    elif kind == 3 or rng.random() < 0.5:  # a ring would be a 0
        pen.polygon(points, 255)
    else:
        pen.line([*points, points[0]], 255, width, joint="curve")
    return image


def texture(rng, digits):
    y, x = np.indices((28, 28))
    angle, period = rng.uniform(0, np.pi), rng.uniform(3, 9)
    waves = [
        np.sin((x * np.cos(turn) + y * np.sin(turn)) * 2 * np.pi / period)
        for turn in (angle, angle + np.pi / 2)
    ]
    pattern = [waves[0], waves[0] * waves[1], np.minimum(*waves)][rng.integers(3)]
    return Image.fromarray(np.uint8(255 * np.clip(0.5 + 2 * pattern, 0, 1)))


def noise(rng, digits):
    side = rng.choice([7, 14, 28])
    values = rng.random((side, side))
    values = values > rng.uniform(0.5, 0.9) if rng.random() < 0.5 else values
    return Image.fromarray(np.uint8(255 * values)).resize((28, 28), Image.Resampling.BILINEAR)


def pair(rng, digits):
    first, second = (digit[:, digit.any(axis=0)] for digit in rng.choice(digits, 2))
    gap = np.zeros((28, rng.integers(4)), np.uint8)
    return Image.fromarray(np.pad(np.hstack([first, gap, second]), 4))


def letter(rng, digits):
    image, pen = _blank()
    font = ImageFont.truetype(rng.choice(sorted(FONTS.glob("DejaVuS*.ttf"))), 56)
    pen.text((42, 42), rng.choice(list(LETTERS)), 255, font, anchor="mm")
    return image.rotate(rng.uniform(-8, 8), Image.Resampling.BILINEAR)


def junk(digits, count, seed):
    """So many images of each kind, by its name."""
    rng = np.random.default_rng(seed)
    kinds = (shape, texture, noise, pair, letter)
    return {kind.__name__: [kind(rng, digits) for _ in range(count)] for kind in kinds}
