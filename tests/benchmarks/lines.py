"""Whole lines beside Tesseract and ssocr, and doubt on junk.

It needs Debian's tesseract-ocr, ssocr, fonts-dseg and fonts-dejavu. $PIXREX_MNIST_RUN may name a
finished default run on MNIST; otherwise one is made.
"""

import os
import string
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, grey_closing

from pixrex import load_model
from pixrex.io.readers import read_source
from pixrex.io.source import Request
from pixrex.runs.process.runner import start_run
from pixrex.settings.evolve import EvolveSettings
from tests.benchmarks.junk import junk
from tests.benchmarks.line_images import digit_line, display_reading, serial_number

SEED = 2027  # of these lines alone
DIGIT_LINES, TRAINING_LINES, TEST_LINES = 1000, 100, 300
TUNING_LINES = 30  # of the training lines, on which each peer's settings are chosen


class Lines:
    """A folder of lines with a table of their texts, and a copy of each with even light."""

    def __init__(self, folder, make, count, rng):
        self.folder, self.texts, self.paths, self.evened = folder, [], [], []
        (folder / "evened").mkdir(parents=True)
        for number in range(count):
            image, text = make(rng)
            self.texts.append(text)
            self.paths.append(folder / f"{number}.png")
            self.evened.append(folder / "evened" / f"e{number}.png")
            image.save(self.paths[-1])
            smooth = gaussian_filter(np.asarray(image, float), 0.8)
            even = smooth / np.maximum(grey_closing(smooth, image.height // 2), 1)
            Image.fromarray(np.uint8(255 * even)).save(self.evened[-1])
        rows = (f"{path.name},{text}" for path, text in zip(self.paths, self.texts, strict=True))
        self.table = folder / "texts.csv"
        self.table.write_text("\n".join(["file,text", *rows]))

    def share_right(self, read):
        return np.mean([text == truth for text, truth in zip(read, self.texts, strict=False)])


def tesseract(alphabet, mode, paths):
    listing = paths[0].with_name("listing")
    listing.write_text("\n".join(map(str, paths)))
    options = ["--psm", str(mode), "-c", f"tessedit_char_whitelist={alphabet}"]
    pages = _output("tesseract", listing, "-", *options).split("\f")
    return ["".join(page.split()) for page in pages]


def ssocr(threshold, shear, paths):
    options = ["-d", "-1", "-c", "decimal", "-t", threshold, "remove_isolated"]
    shearing = ["shear", shear] * bool(shear)
    return [_output("ssocr", *options, *shearing, path).strip() for path in paths]


def _output(*words):
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, env=environment)
    return done.stdout


def peers(alphabet, is_display):
    """Each peer's ways of being run."""
    ways = {"Tesseract": [partial(tesseract, alphabet, mode) for mode in (7, 13)]}
    if is_display:
        ways["ssocr"] = [partial(ssocr, t, shear) for t in (35, 50, 65) for shear in (0, 5, 9)]
    return ways


def compare(name, model, train, test, ways):
    model.read(test.paths[0])
    start = time.perf_counter()
    readings = model.read(test.paths)
    speed = len(readings) / (time.perf_counter() - start)
    right = test.share_right([reading.text for reading in readings])
    line = f"{name:28} pixrex {right:6.1%} at {speed:3.0f} lines/s"
    for peer, readers in ways.items():
        reader, form = max(
            ((reader, form) for reader in readers for form in ("paths", "evened")),
            key=lambda way: train.share_right(way[0](getattr(train, way[1])[:TUNING_LINES])),
        )
        start = time.perf_counter()
        read = reader(getattr(test, form)[:TEST_LINES])
        speed = TEST_LINES / (time.perf_counter() - start)
        line += f"; {peer} {test.share_right(read):.1%} at {speed:.0f}/s"
    print(line, flush=True)


def doubt(model, digits):
    """The share of junk below the probability that 1% of real digits are below."""
    real = model.answer(digits).probabilities
    level = np.quantile(real, 0.01)
    caught = {
        kind: np.mean(~(model.answer(images).probabilities >= level))  # a blank has NaN
        for kind, images in junk(digits, 400, SEED).items()
    }
    kinds = ", ".join(f"{kind} {share:.1%}" for kind, share in caught.items())
    print(f"junk below {level:.3f}: {np.mean(list(caught.values())):.1%} ({kinds})", flush=True)


def handwriting(data, scratch):
    if not (run := os.environ.get("PIXREX_MNIST_RUN")):
        run = start_run(EvolveSettings(data=str(data / "mnist")), scratch / "mnist").run
    model, source = load_model(run), read_source(str(data / "mnist"), Request())
    doubt(model, source.test.images)
    for name, options in {
        "digits apart": {},
        "a third touching": {"touching": 1 / 3},
        "a third overlapping": {"touching": 1 / 3, "overlapping": True},
    }.items():
        train, test = (
            Lines(
                scratch / f"{name} {count}",
                partial(digit_line, rows.images, rows.labels, **options),
                count,
                np.random.default_rng(SEED),
            )
            for rows, count in ((source.rows, TUNING_LINES), (source.test, DIGIT_LINES))
        )
        compare(name, model, train, test, peers(string.digits, is_display=False))


def printed(scratch):
    rng = np.random.default_rng(SEED)
    for make, alphabet in (
        (serial_number, string.ascii_uppercase + string.digits + "-"),
        (display_reading, string.digits + "."),
    ):
        for slanted in (False, True):
            name = f"{make.__name__.replace('_', ' ')}s, {'slanted' if slanted else 'upright'}"
            train, test = (
                Lines(scratch / f"{name} {count}", partial(make, slanted=slanted), count, rng)
                for count in (TRAINING_LINES, TEST_LINES)
            )
            settings = EvolveSettings(
                data=str(train.table), test=str(test.table), lines=True, baselines=False
            )
            model = load_model(start_run(settings, scratch / name).run)
            compare(name, model, train, test, peers(alphabet, make is display_reading))


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        handwriting(data, Path(folder))
        printed(Path(folder))
