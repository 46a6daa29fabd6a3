"""Whether stated probabilities come true on test rows."""

import tempfile
import zipfile
from pathlib import Path

import numpy as np

from pixrex import load_model
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings

BINS = 10


def calibration_error(stated, right):
    """The expected calibration error: the mean gap between the two, in bins of equal width."""
    bins = np.minimum(stated * BINS, BINS - 1).astype(int)
    return np.abs(np.bincount(bins, stated - right)).sum() / len(stated)


def answers(run):
    """For each test row, the probability that was stated, and whether the label was right."""
    test = RunFolder(run).split().test
    labels, _, stated = load_model(run).answer(test)
    is_answered = ~np.isnan(stated)  # a blank has no probability
    return stated[is_answered], (labels == test.labels)[is_answered]


def report(name, runs):
    """The floor is the error of a perfect model: one whose rows are right as often as it says."""
    stated, right = map(np.concatenate, zip(*map(answers, runs), strict=True))
    draws = np.random.default_rng(0).random((200, len(stated))) < stated
    floor = np.mean([calibration_error(stated, draw) for draw in draws])
    near = np.abs(stated - 0.9) < 0.05
    print(
        f"{name:14} {len(stated):6,} rows, {right.mean():.2%} right, {stated.mean():.2%} stated; "
        f"error {calibration_error(stated, right):.2%}, floor {floor:.2%}; "
        f"of {near.sum():,} at 85 to 95%, {right[near].mean():.1%} right",
        flush=True,
    )


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        zipfile.ZipFile(data / "meters.zip").extractall(scratch)
        for name, kind, source, seeds in (
            ("mfeat-zernike", SelectSettings, data / "mfeat-zernike.csv", 5),
            ("meters", EvolveSettings, scratch / "meters", 5),
            ("MNIST", EvolveSettings, data / "mnist", 1),
        ):
            runs = [scratch / f"{name}-{seed}" for seed in range(seeds)]
            for seed, out in enumerate(runs):
                start_run(kind(data=str(source), seed=seed), out)
            report(name, runs)
