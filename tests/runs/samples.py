"""Tiny data and runs, and what must be the same when two runs are the same."""

import csv
from dataclasses import replace

import numpy as np

from pixrex.runs.store.folder import RunFolder, load_model
from pixrex.settings.kinds import KINDS, with_preset

# Each needs care somewhere: in CSV, in pandas, in terminal markup, in HTML.
LABELS = ['a,"b"', "NA", "[red]<i>é"]
# They would retitle a terminal, clear it, and write backwards.
CONTROL_LABELS = ["a\x1b]0;x\x07", "b\x9b2J\x08", "c\x7f\u202ed"]
ESCAPED_LABELS = [r"a\x1b]0;x\x07", r"b\x9b2J\x08", r"c\x7f\u202ed"]
SIDE = 6

TINY = {
    "evolve": {"population": 12, "generations": 4, "patterns": 3, "grid": 2, "distortions": 1},
    "select": {"population": 8, "generations": 4},
}
TINY_RULES = {"rules": 4, "population": 12, "round_generations": 2, "polish": 3, "distortions": 1}


def strokes(count, seed=0):
    """Noisy level, upright and slanted strokes of 0 to 9, and which of the three each is."""
    generator = np.random.default_rng(seed)
    targets = np.arange(count) % 3
    rows, columns = np.indices((SIDE, SIDE))
    lines = np.stack([rows, columns, rows - columns + 2])[targets]
    ink = lines == generator.integers(1, 5, (count, 1, 1))
    flipped = generator.random(ink.shape) < 0.1
    return (5 * (ink ^ flipped) + generator.integers(0, 5, ink.shape)).astype(np.uint8), targets


def write_table(path, images, labels=None):
    """A table with an ID column, and a label column if there are labels."""
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        pixels = [f"p{pixel}" for pixel in range(images[0].size)]
        table.writerow(["id", *pixels, *["label"] * (labels is not None)])
        for row, image in enumerate(images):
            table.writerow([f"s{row}", *image.ravel(), *([] if labels is None else [labels[row]])])
    return path


def write_strokes(path, count=240, seed=0):
    images, targets = strokes(count, seed)
    return write_table(path, images, np.array(LABELS)[targets])


def tiny(kind, data, **values):
    """The settings of a run that takes a moment."""
    usual = TINY_RULES if kind == "rules" else TINY[kind]
    return with_preset(KINDS[kind], usual | {"data": str(data), "jobs": 1} | values)


def outcome(path):
    """All of a finished run but its place, its times, and how long it once expected to go on."""
    folder = RunFolder.open(path)
    result = folder.result().as_json()
    snapshots = map(folder.history.snapshot, folder.history.snapshot_numbers())
    for key in "run", "seconds", "search_seconds":
        del result[key]
    return {
        "result": result,
        "history": [record._replace(seconds=0, planned=0) for record in folder.history.records()],
        "snapshots": [replace(snapshot, planned=0) for snapshot in snapshots],
        "predictions": folder.predictions().tolist(),
        "scores": load_model(path).predict_with_scores(folder.split().test.values).scores.tolist(),
    }


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}
