"""Image sets that are not digits: letters from the installed fonts, shapes, and textures."""

import re
import string
import subprocess

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter

SIDE = 24
CANVAS = 96


def letters(rng):
    """Lower-case letters, turned and shifted a little. Test fonts are of other families."""
    listing = ["fc-list", "--format", "%{family[0]}\t%{file}\n", ":lang=en:outline=true"]
    lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()
    fonts = [line.split("\t") for line in sorted(lines) if line.endswith((".ttf", ".otf"))]
    fonts = [(family, file) for family, file in fonts if not re.search("Symbol|D050", family)]
    families = sorted({family for family, _ in fonts})
    parts = {"train": ([], []), "test": ([], [])}
    for family, file in fonts:
        images, labels = parts["test" if families.index(family) % 3 == 0 else "train"]
        for letter in string.ascii_lowercase:
            canvas = Image.new("L", (CANVAS, CANVAS))
            font = ImageFont.truetype(file, int(rng.integers(56, 76)))
            ImageDraw.Draw(canvas).text((CANVAS / 2,) * 2, letter, 255, font, anchor="mm")
            images.append(shrink(canvas, rng, turn=15))
            labels.append(letter)
    return parts


def shapes(rng):
    """Polygons of 3 to 6 corners and ellipses, filled or outlined, at any angle."""

    def draw(label):
        corners, filled = [3, 4, 5, 6, 40][label // 2], label % 2
        angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.uniform(0, 2 * np.pi)
        points = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(28, 40, 2)
        canvas = Image.new("L", (CANVAS, CANVAS))
        outline = (points + CANVAS / 2).ravel().tolist()
        ImageDraw.Draw(canvas).polygon(outline, 255 * filled, 255, int(rng.integers(4, 9)))
        return shrink(canvas, rng, turn=180)

    return generate(draw, classes=10)


def textures(rng):
    """Noise, smoothed by different amounts down and across."""
    widths = [(down, across) for down in (0.6, 0.9, 1.4) for across in (0.6, 0.9, 1.4)]

    def draw(label):
        field = gaussian_filter(rng.normal(size=(SIDE, SIDE)), widths[label], mode="wrap")
        return np.clip(128 + 60 * field / field.std(), 0, 255).astype(np.uint8)

    return generate(draw, classes=len(widths))


def generate(draw, classes):
    labels = {"train": np.arange(2000) % classes, "test": np.arange(2000) % classes}
    return {part: ([draw(int(label)) for label in each], each) for part, each in labels.items()}


def shrink(canvas, rng, turn):
    shift = tuple(rng.integers(-6, 7, 2).tolist())
    turned = canvas.rotate(rng.uniform(-turn, turn), Image.Resampling.BILINEAR, translate=shift)
    return np.asarray(turned.resize((SIDE, SIDE), Image.Resampling.LANCZOS))


def write_sets(folder, seed=0):
    """Write each set as an .npz file with its own split, and return their paths by name."""
    paths = {}
    for make in (letters, shapes, textures):
        arrays = {}
        for part, (images, labels) in make(np.random.default_rng(seed)).items():
            arrays |= {f"x_{part}": np.stack(images), f"y_{part}": np.asarray(labels)}
        paths[make.__name__] = folder / f"{make.__name__}.npz"
        np.savez(paths[make.__name__], **arrays)
    return paths
