"""Loading MNIST from IDX files, from a CSV file beside pandas, and from PNG files beside Pillow."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from pixrex.data.loading import load_dataset, load_split
from pixrex.settings.common import DataSettings

FILES = 2000


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def write_csv(path, dataset):
    written = np.array([str(value) for value in range(256)], object)
    with path.open("w") as file:
        print("label", *dataset.reading.columns, sep=",", file=file)
        for label, row in zip(dataset.labels, dataset.values, strict=True):
            print(label, ",".join(written[row]), sep=",", file=file)


def write_pages(folder, dataset):
    """Each digit in dark ink, enlarged, somewhere on a page."""
    corners = np.random.default_rng(0).integers(0, 44, (FILES, 2)).tolist()
    for number, corner in enumerate(corners):
        page = Image.new("L", (128, 128), 255)
        page.paste(Image.fromarray(255 - dataset.images[number]).resize((84, 84)), tuple(corner))
        path = folder / str(dataset.labels[number]) / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        page.save(path, compress_level=1)


def only_resize(folder):
    return [np.asarray(Image.open(path).resize((28, 28))) for path in folder.glob("*/*")]


def run(data: Path) -> None:
    settings = DataSettings(data=str(data / "mnist"))
    print(f"IDX folder, 70,000 images, split: {seconds(load_split, settings):.2f} s")
    mnist = load_dataset(settings)
    with tempfile.TemporaryDirectory() as scratch:
        table, folder = Path(scratch, "mnist.csv"), Path(scratch, "pages")
        write_csv(table, mnist)
        write_pages(folder, mnist)
        for title, path, peer, peer_name in (
            ("CSV, 60,000 x 785", table, pd.read_csv, "pandas.read_csv"),
            (f"{FILES:,} PNG files of 128x128", folder, only_resize, "Pillow, resizing only"),
        ):
            ours, theirs = seconds(load_dataset, DataSettings(data=str(path))), seconds(peer, path)
            print(f"{title}: {ours:.2f} s, {ours / theirs:.2f} times {peer_name} ({theirs:.2f} s)")
