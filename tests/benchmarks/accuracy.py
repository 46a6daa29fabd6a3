"""The default search beside an SVM on raw pixels and on HOG, on the digits and on other sets."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from skimage.feature import hog
from sklearn.svm import SVC

from pixrex.io.loading import load_split
from pixrex.runs.process.runner import start_run
from pixrex.settings.evolve import EvolveSettings
from tests.benchmarks.synthetic import write_sets


def hog_features(images):
    """Cells of 4x4 pixels, or smaller where an image would have fewer than four a side."""
    cell = min(4, min(images.shape[1:]) // 4)
    return [hog(image, 9, (cell, cell), (2, 2)) for image in images.astype(float)]


def peers(settings):
    """Accuracy of an SVM on the pixels and on HOG: on the run's split, with images as given."""
    split = load_split(settings.changed(crop=False, polarity="keep"))
    train, test = split.train.images, split.test.images
    if settings.thresholds:
        train, test = train > settings.thresholds[0], test > settings.thresholds[0]
    return [
        SVC(C=10).fit(features(train), split.train.labels).score(features(test), split.test.labels)
        for features in (lambda images: images.reshape(len(images), -1), hog_features)
    ]


def compare(name, seeds, **values):
    figures, sizes = [], []
    for seed in range(seeds):
        settings = EvolveSettings.checked(values | {"seed": seed})
        with tempfile.TemporaryDirectory() as scratch:
            result = start_run(settings, scratch).as_json()
        keys = "test_accuracy", "random_accuracy", "baseline_accuracy", "seconds"
        figures.append([*peers(settings), *(result[key] for key in keys)])
        sizes.append(len(result["patterns"]))
    svm, hog_svm, evolved, chance, raw, seconds = np.mean(np.array(figures, float), axis=0)
    print(
        f"{name:38} {evolved:8.2%} {chance:8.2%} {raw:8.2%} {svm:8.2%} {hog_svm:8.2%} "
        f"{(1 - evolved) / (1 - max(svm, hog_svm)):11.2f} {seconds:7.1f}  {sizes}",
        flush=True,
    )


def run(data: Path) -> None:
    print(f"{'':38}  evolved   random      raw  raw SVM  HOG SVM error ratio seconds  patterns")
    compare("digits", 5)
    compare("digits --threshold 8", 5, thresholds=[8])
    compare("digits --threshold 8 --patterns 4", 5, thresholds=[8], patterns=4)
    compare("optdigits", 3, data=str(data / "optdigits.tra"), test=str(data / "optdigits.tes"))
    compare("mfeat-pixels", 3, data=str(data / "mfeat-pixels.csv"), shape="16x15")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(data / "meters.zip", scratch)
        compare("meters", 3, data=f"{scratch}/meters")
        paths = write_sets(Path(scratch))
        for name, path in paths.items():
            compare(name, 1, data=str(path))
        compare("textures --regions image", 1, data=str(paths["textures"]), regions="image")
