"""Lines of text for the benchmark, each with its text."""

import string
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy.ndimage import maximum_filter

FONTS = Path("/usr/share/fonts/truetype")


def digit_line(images, labels, rng, touching=0.0, overlapping=False):
    """Six digits. Some slide left until their strokes touch the last, or even share a pixel."""
    chosen = rng.integers(len(images), size=6)
    canvas, end = np.zeros((40, 220), np.uint8), 0
    for place, image in enumerate(images[chosen]):
        glyph, top = image[:, image.any(axis=0)], 6 + rng.integers(-2, 3)
        rows, width, start = canvas[top : top + 28], glyph.shape[1], end + rng.integers(2, 8)
        if place and rng.random() < touching:
            reached = rows if overlapping else maximum_filter(rows, 3)
            while start > max(end - width, 0):
                if (np.minimum(reached[:, start : start + width], glyph) > 127).any():
                    break
                start -= 1
        np.maximum(rows[:, start : start + width], glyph, out=rows[:, start : start + width])
        end = max(end, start + width)
    return Image.fromarray(255 - canvas[:, : end + 6]), "".join(map(str, labels[chosen]))


def serial_number(rng, slanted=False):
    """Such as KX-40917B, in DejaVu Sans."""
    letters, digits = rng.choice(list(string.ascii_uppercase), 3), rng.integers(10, size=5)
    text = f"{letters[0]}{letters[1]}-{''.join(map(str, digits))}{letters[2]}"
    font = FONTS / "dejavu" / f"DejaVuSans{'-Oblique' * slanted}.ttf"
    return photographed(text, ImageFont.truetype(font, rng.integers(28, 44)), rng), text


def display_reading(rng, slanted=False):
    """Such as 047.25, in seven segments."""
    digits = "".join(map(str, rng.integers(10, size=rng.integers(4, 7))))
    point = rng.integers(1, len(digits))
    text = f"{digits[:point]}.{digits[point:]}"
    font = FONTS / "dseg" / f"DSEG7Classic-{'Italic' if slanted else 'Regular'}.ttf"
    return photographed(text, ImageFont.truetype(font, rng.integers(32, 52)), rng, slanted), text


def photographed(text, font, rng, leans=False):
    """Dark text with blur, noise, uneven light and a slight tilt."""
    left, top, right, bottom = font.getbbox(text)
    margins = rng.integers(8, 18, 4)
    size = (right - left + margins[0] + margins[1], bottom - top + margins[2] + margins[3])
    mask = Image.new("L", tuple(map(int, size)))
    ImageDraw.Draw(mask).text((margins[0] - left, margins[2] - top), text, 255, font)
    if leans:  # a display's italics lean by only five degrees
        shear = rng.uniform(0, 0.12)
        terms = (1, shear, -shear * mask.height / 2, 0, 1, 0)
        mask = mask.transform(mask.size, Image.Transform.AFFINE, terms, Image.Resampling.BICUBIC)
    mask = mask.rotate(rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC)
    ink = np.asarray(mask.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1.3)))) / 255
    down, across = np.indices(ink.shape) / np.reshape(ink.shape, (2, 1, 1)) - 0.5
    light = 0.75 + rng.uniform(-0.35, 0.35) * across + rng.uniform(-0.15, 0.15) * down
    grey = 255 * light * (1 - rng.uniform(0.6, 0.9) * ink)
    grey += rng.normal(0, rng.uniform(3, 10), ink.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))
