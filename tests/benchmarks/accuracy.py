"""The default search beside an SVM on raw pixels, on the digits and on other sets."""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.svm import SVC

from pixrex.io.loading import load_split
from pixrex.runs.process.runner import start_run
from pixrex.settings.evolve import EvolveSettings
from tests.benchmarks.synthetic import write_sets


def raw_svm(settings):
    split = load_split(settings)
    train, test = split.train.values, split.test.values
    if settings.thresholds:
        train, test = train > settings.thresholds[0], test > settings.thresholds[0]
    return SVC(C=10).fit(train, split.train.labels).score(test, split.test.labels)


def compare(name, seeds, **values):
    figures = []
    for seed in range(seeds):
        settings = EvolveSettings.checked(values | {"seed": seed})
        with tempfile.TemporaryDirectory() as scratch:
            result = start_run(settings, scratch).as_json()
        keys = "test_accuracy", "random_accuracy", "baseline_accuracy", "seconds"
        figures.append([raw_svm(settings), *(result[key] for key in keys)])
    svm, evolved, chance, raw, seconds = np.mean(figures, axis=0)
    print(
        f"{name:38} {evolved:8.2%} {chance:8.2%} {raw:8.2%} {svm:8.2%} "
        f"{(1 - evolved) / (1 - svm):11.2f} {seconds:7.1f}",
        flush=True,
    )


def run(data: Path) -> None:
    print(f"{'':38}  evolved   random      raw  raw SVM error ratio seconds")
    compare("digits", 5)
    compare("digits --threshold 8", 5, thresholds=[8])
    compare("digits --threshold 8 --patterns 4", 5, thresholds=[8], patterns=4)
    compare("optdigits", 3, data=str(data / "optdigits.tra"), test=str(data / "optdigits.tes"))
    compare("mfeat-pixels", 3, data=str(data / "mfeat-pixels.csv"), shape="16x15")
    with tempfile.TemporaryDirectory() as scratch:
        for name, path in write_sets(Path(scratch)).items():
            compare(name, 1, data=str(path))
