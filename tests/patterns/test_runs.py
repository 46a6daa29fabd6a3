"""The default search from data to result."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from pixrex import load_model
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings

DIGITS = load_digits()
SHORT = {"patterns": 4, "population": 20, "generations": 8}
QUICK = SHORT | {"distortions": 2}


def test_four_patterns_on_one_binarization_reach_95_percent():
    result = start_run(EvolveSettings(thresholds=(8,), patterns=4, baselines=False)).as_json()
    assert result["test_accuracy"] > 0.95
    assert result["test_interval"][0] < result["test_accuracy"] < result["test_interval"][1]


def test_the_test_rows_change_only_the_reported_scores(tmp_path):
    np.savez(tmp_path / "train.npz", X=DIGITS.images[:300], y=DIGITS.target[:300])
    images, labels = DIGITS.images[300:400], DIGITS.target[300:400]
    tests = {
        "true": (images, labels),
        "wrong": (images, labels[::-1]),
        "other": (9 * images, labels),
    }
    results = {}
    for name, (X, y) in tests.items():
        np.savez(tmp_path / f"{name}.npz", X=X, y=y)
        data = {"data": str(tmp_path / "train.npz"), "test": str(tmp_path / f"{name}.npz")}
        results[name] = start_run(
            EvolveSettings(**data, **QUICK, stagnation=5), tmp_path / name
        ).as_json()
    scores = {"test_accuracy", "test_interval", "balanced_accuracy", "per_class"}
    scores |= {"baseline_balanced_accuracy", "majority_accuracy"}
    scores |= {"baseline_accuracy", "random_accuracy", "run", "seconds", "search_seconds"}
    for name in ("wrong", "other"):
        assert {
            key for key, value in results[name].items() if value != results["true"][key]
        } <= scores
        for file in ("model.json", "setup.json"):
            assert (tmp_path / name / file).read_bytes() == (tmp_path / "true" / file).read_bytes()
    assert results["wrong"]["test_accuracy"] < 0.3 < 0.8 < results["true"]["test_accuracy"]


@pytest.mark.parametrize("classifier", ["kernel-ridge", "svm", "linear", "knn"])
def test_the_saved_model_repeats_the_runs_predictions(classifier):
    result = start_run(
        EvolveSettings(classifier=classifier, limit=300, baselines=False, **QUICK)
    ).as_json()
    folder, model = RunFolder.open(result["run"]), load_model(result["run"])
    test = folder.split().test
    assert np.array_equal(model.predict(test.images), folder.predictions())
    assert [model.predict(image)[0] for image in test.images[:20]] == [*folder.predictions()[:20]]
    assert np.mean(folder.predictions() == test.labels) == result["test_accuracy"] > 0.85


def test_five_images_a_class_are_enough(tmp_path):
    np.savez(tmp_path / "few.npz", X=DIGITS.images[:50], y=DIGITS.target[:50])
    result = start_run(EvolveSettings(data=str(tmp_path / "few.npz"), **SHORT)).as_json()
    assert result["test_accuracy"] > 0.7


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-60, 0), (1e200, 0), (1 / 16, -1)])
def test_any_range_of_values(scale, offset, tmp_path):
    np.savez(tmp_path / "odd.npz", X=DIGITS.images[:200] * scale + offset, y=DIGITS.target[:200])
    result = start_run(EvolveSettings(data=str(tmp_path / "odd.npz"), **QUICK)).as_json()
    assert min(result["test_accuracy"], result["baseline_accuracy"]) > 0.9
