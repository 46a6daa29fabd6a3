"""Small data to write out in many forms: the digits, and glyphs drawn with Pillow."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits

from pixrex.io.loading import load_dataset, load_split
from pixrex.settings.common import DataSettings

STROKES = {
    "L": [[(0, 0), (0, 1), (0.6, 1)]],
    "T": [[(0, 0), (0.8, 0)], [(0.4, 0), (0.4, 1)]],
    "7": [[(0, 0), (0.7, 0), (0.2, 1)]],
}


@cache
def digits(rows=60):
    values, labels = load_digits(return_X_y=True)
    return values[:rows].astype(np.uint8), labels[:rows]


@cache
def enlarged_digits(rows, side, margin):
    """Black on white, as a stack, with their labels."""
    values, labels = digits(rows)
    small = (
        Image.fromarray(row.reshape(8, 8)).point(lambda ink: min(ink * 20, 255)) for row in values
    )
    large = [
        np.pad(image.resize((side, side), Image.Resampling.BILINEAR), margin) for image in small
    ]
    return 255 - np.stack(large), labels


def dataset_of(path, **settings):
    return load_dataset(DataSettings(data=str(path), **settings))


def split_of(path, test=None, **settings):
    return load_split(DataSettings(data=str(path), test=test and str(test), **settings))


def write_rows(path, rows, delimiter=","):
    path.write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows), "utf-8")
    return path


def glyph(name, canvas=(90, 70), height=40, corner=(15, 12), pen=5):
    """Black ink on white."""
    image = Image.new("L", canvas, 255)
    for stroke in STROKES[name]:
        points = [
            (corner[0] + across * height, corner[1] + down * height) for across, down in stroke
        ]
        ImageDraw.Draw(image).line(points, 0, pen, "curve")
    return image


def write_glyphs(folder, each=5, seed=0):
    """A subfolder a class, with glyphs of many sizes in many places."""
    random = np.random.default_rng(seed)
    for name in STROKES:
        (folder / name).mkdir(parents=True)
        for number in range(each):
            height, left, top, spare = map(int, random.integers([30, 8, 8, 8], [60, 30, 30, 30]))
            canvas = (left + height + spare, top + height + spare)
            image = glyph(name, canvas, height, (left, top), int(random.integers(3, 8)))
            image.save(folder / name / f"{name}{number}.png")
    return folder
