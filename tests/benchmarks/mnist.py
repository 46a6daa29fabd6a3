"""`pixrex evolve` on MNIST, through the command line, beside an SVM on binarized pixels."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from sklearn.svm import SVC

from pixrex import load_model
from pixrex.io.loading import load_split
from pixrex.settings.common import DataSettings
from tests.benchmarks import rules
from tests.benchmarks.rules import evolve

FIGURES = "test_accuracy", "sample_accuracy", "random_accuracy", "baseline_accuracy"


def report(data, scratch, flags, seeds=3):
    runs = [
        evolve(data, scratch / f"{''.join(flags)}{seed}", *flags, f"--seed={seed}")
        for seed in range(seeds)
    ]
    results, seconds, memory = zip(*runs, strict=True)
    print(
        f"{' '.join(flags) or 'default'}: {[len(each['patterns']) for each in results]} patterns, "
        f"{np.mean(seconds):.1f} s, {max(memory):.2f} GB"
    )
    for key in FIGURES:
        if shares := [each[key] for each in results if each.get(key)]:
            print(f"  {key:18} {np.mean(shares):.3%}", *(f"{s:.2%}" for s in shares), flush=True)
    return np.mean(seconds)


def beside_svm(mnist, scratch):
    """Returns the SVM's seconds."""
    report(mnist, scratch, ["--limit=10000"])
    report(mnist, scratch, ["--patterns=8"])
    ours = report(mnist, scratch, [])
    model = load_model(scratch / "0")
    split = load_split(DataSettings(data=str(mnist)))
    model.predict(split.test.images[:1])
    start = time.perf_counter()
    model.predict(split.test.images)
    predicting = time.perf_counter() - start
    for images in split.test.images, split.train.images:
        tracemalloc.start()
        model.predict(images)
        print(
            f"predicting {len(images):,} images: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
        )
        tracemalloc.stop()

    start = time.perf_counter()
    svm = SVC(C=10).fit(split.train.values > 127, split.train.labels)
    fitted = time.perf_counter()
    accuracy = svm.score(split.test.values > 127, split.test.labels)
    theirs, scoring = time.perf_counter() - start, time.perf_counter() - fitted
    print(
        f"SVC(C=10)       {accuracy:.3%}, {theirs:.1f} s; pixrex takes {ours / theirs:.2f} of that"
    )
    print(
        f"images a second: pixrex {len(split.test) / predicting:,.0f}, "
        f"SVC {len(split.test) / scoring:,.0f}: {scoring / predicting:.0f}x"
    )
    return theirs


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        mnist, scratch = data / "mnist", Path(folder)
        rules.speed(mnist, scratch, beside_svm(mnist, scratch), kernel_run=scratch / "0")
