"""Reading tables beside pandas, and folders of images beside Pillow: CPU time and memory."""

import gzip
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from openpyxl import Workbook
from PIL import Image

from pixrex.io.loading import load_dataset, load_split
from pixrex.settings.common import DataSettings


def peak_megabytes():
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def _measure(read, path):
    memory, start = peak_megabytes(), time.process_time()
    read(path)
    return time.process_time() - start, peak_megabytes() - memory


def measure(read, path):
    """Seconds, and the rise in peak memory, in a process that has read nothing yet."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_measure, read, path).result()


def ours(path):
    return load_dataset(DataSettings(data=str(path)))


def only_resize(folder):
    return np.stack([np.asarray(Image.open(path).resize((28, 28))) for path in folder.glob("*/*")])


def write_pixels(path, mnist):
    written = np.array([str(value) for value in range(256)], object)
    opener = partial(gzip.open, compresslevel=1) if path.suffix == ".gz" else open
    with opener(path, "wt") as file:
        print("label", *mnist.schema.columns, sep=",", file=file)
        for label, row in zip(mnist.labels, mnist.values, strict=True):
            print(label, ",".join(written[row]), sep=",", file=file)
    return path


def write_measures(path, rows, columns, marks=".,"):
    random = np.random.default_rng(0)
    line = ",".join(["%.4f"] * columns) + ",%d\n"
    table = np.c_[random.normal(size=(rows, columns)), random.integers(0, 3, rows)]
    text = "".join(f"x{column}," for column in range(columns)) + "class\n"
    text += "".join(line % tuple(row) for row in table.tolist())
    path.write_text(text.translate(str.maketrans(".,", marks)))
    return path


def write_people(path, rows):
    """An ID, names with commas in them, categories and gaps, as in a sample."""
    random = np.random.default_rng(0)
    ages = random.integers(18, 90, rows)
    table = {
        "id": np.arange(rows),
        "name": [f"Surname{row}, Given" for row in range(rows)],
        "age": np.where(random.random(rows) < 0.1, np.nan, ages),
        "job": random.choice(["clerk", "cook", "nurse", "farmer", "none of these"], rows),
        "sex": random.choice(["F", "M"], rows),
        "income": random.normal(3e4, 5e3, rows).round(2),
        "town": random.choice(["Ayr", "Ely", "Rye", ""], rows),
        "label": random.choice(["yes", "no"], rows),
    }
    pd.DataFrame(table).to_csv(path, index=False)
    return path


def write_gaps(path, rows, columns):
    """The label first, and a gap in one cell of twenty."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
    table = table.mask(random.random(table.shape) < 0.05)
    table.insert(0, "label", random.integers(0, 3, rows))
    table.to_csv(path, index=False)
    return path


def write_long_cell(path):
    rows = write_measures(path, 200_000, 3).read_text().splitlines()
    rows[0], rows[5] = f"comment,{rows[0]}", f"{'word ' * 20_000},{rows[5]}"
    path.write_text("\n".join(row if at in (0, 5) else f",{row}" for at, row in enumerate(rows)))
    return path


def write_workbook(path, mnist):
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["label", *mnist.schema.columns])
    for row in np.c_[mnist.labels, mnist.values].tolist():
        sheet.append(row)
    book.save(path)
    return path


def write_images(folder, images, labels):
    for number, (image, label) in enumerate(zip(images, labels, strict=False)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        image.save(folder / str(label) / f"{number}.png", compress_level=1)
    return folder


def on_pages(images):
    """Each digit in dark ink, enlarged, somewhere on a page."""
    random = np.random.default_rng(0)
    for image in images:
        page = Image.new("L", (128, 128), 255)
        corner = tuple(random.integers(0, 44, 2).tolist())
        page.paste(Image.fromarray(255 - image).resize((84, 84)), corner)
        yield page


def cases(scratch, mnist):
    """Each title, file and peer."""
    yield "CSV, 60,000 x 785", write_pixels(scratch / "a.csv", mnist), pd.read_csv
    yield "the same in gzip", write_pixels(scratch / "a.csv.gz", mnist), pd.read_csv
    yield "CSV, 200 x 16,001", write_measures(scratch / "wide.csv", 200, 16_000), pd.read_csv
    yield "CSV, 300,000 x 11", write_measures(scratch / "tall.csv", 300_000, 10), pd.read_csv
    yield "CSV, 1,000,000 x 4", write_measures(scratch / "thin.csv", 10**6, 3), pd.read_csv
    yield "text and gaps, 200,000 x 8", write_people(scratch / "people.csv", 200_000), pd.read_csv
    yield "gaps, 200,000 x 7", write_gaps(scratch / "gaps.csv", 200_000, 6), pd.read_csv
    yield "gaps, 200 x 8,001", write_gaps(scratch / "genes.csv", 200, 8000), pd.read_csv
    yield "one long cell, 200,000 x 5", write_long_cell(scratch / "long.csv"), pd.read_csv
    commas = write_measures(scratch / "commas.csv", 10_000, 200, ",;")
    yield "decimal commas, 10,000 x 201", commas, partial(pd.read_csv, sep=";", decimal=",")
    book = write_workbook(scratch / "a.xlsx", mnist.take(slice(300)))
    yield "xlsx, 300 x 785", book, pd.read_excel
    small = map(Image.fromarray, mnist.images[:20_000])
    yield "20,000 PNGs of 28x28", write_images(scratch / "small", small, mnist.labels), only_resize
    pages = write_images(scratch / "pages", on_pages(mnist.images[:2000]), mnist.labels)
    yield "2,000 PNGs of 128x128", pages, only_resize


def run(data: Path) -> None:
    get_context("forkserver").set_forkserver_preload([__name__])
    settings = DataSettings(data=str(data / "mnist"))
    seconds, megabytes = measure(load_split, settings)
    print(f"IDX folder, 70,000 images, split: {seconds:.2f} s, {megabytes:.0f} MB")
    print("Beside pandas' read_csv or read_excel, and beside Pillow opening and resizing only:")
    with tempfile.TemporaryDirectory() as scratch:
        for title, path, peer in cases(Path(scratch), load_dataset(settings)):
            (seconds, megabytes), (theirs, their_memory) = measure(ours, path), measure(peer, path)
            print(
                f"{title}: {seconds:.2f} s, {seconds / theirs:.2f} times the peer's "
                f"{theirs:.2f} s; {megabytes:.0f} MB against {their_memory:.0f}"
            )
