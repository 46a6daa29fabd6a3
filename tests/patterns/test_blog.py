"""The figures of Allen Guo's post, and of its follow-up."""

import re

import pytest
from scipy.stats import entropy
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from pixrex.runs.process.runner import start_run
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import with_preset
from tests.matching.regexes import as_text

THE_POSTS_TEN = [
    "()?110011(00)?",
    "()?110011(()?)?",
    "000000100001",
    "000000000000",
    "(10)*00100001",
    "(11)*00100001",
    "(1)*000000000",
    "(1)?000000000",
    "()?0000000000",
    "1(101)?100()?1",
]


def percent(share):
    return round(100 * share, 1)


def test_the_post():
    result = start_run(with_preset(EvolveSettings, {"preset": "blog"})).as_json()
    assert [pattern["regex"] for pattern in result["patterns"][:10]] == THE_POSTS_TEN
    assert percent(result["test_accuracy"]) == 63.5
    assert percent(result["baseline_accuracy"]) == 94.8
    assert percent(result["top_half_accuracy"]) == 79.1

    pixels, labels = load_digits(return_X_y=True)
    pixels, _, labels, _ = train_test_split(pixels > 8, labels, test_size=0.33, random_state=0)
    for pattern in result["patterns"][:3]:
        counts = [1] * 10
        for image, label in zip(pixels, labels, strict=True):
            counts[label] += len(re.findall(pattern["regex"], as_text(image)))
        assert pattern["fitness"] == pytest.approx(-entropy(counts))


def test_the_follow_up_by_rows():
    result = start_run(
        with_preset(EvolveSettings, {"preset": "blog-rows", "baselines": False})
    ).as_json()
    assert percent(result["test_accuracy"]) == 88.7
    assert sorted(p["scan"] for p in result["patterns"]) == [f"row{n // 8}" for n in range(64)]
