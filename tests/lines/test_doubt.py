from dataclasses import replace

import numpy as np
import pytest

from tests.cli.calling import call, table
from tests.lines.samples import ALPHABET, drawn

REAL = [drawn(character, size) for character in ALPHABET for size in (25, 50)]
NOISE = np.random.default_rng(0).integers(256, size=(4, 28, 28))
JUNK = [drawn(text) for text in ("@", "X", "#", "W", "23", "70")]


def test_junk_is_less_probable_than_any_real_character(model):
    junk = np.append(model.answer(JUNK).probabilities, model.answer(NOISE).probabilities)
    assert np.nanmax(junk) < 0.8 < model.answer(REAL).probabilities.min()


def test_doubt_changes_neither_labels_nor_the_order_of_classes(model):
    images, trusting = REAL + JUNK, replace(model, detector=None)
    doubted, plain = model.predict_proba(images), trusting.predict_proba(images)
    assert doubted.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(doubted.argsort(axis=1), plain.argsort(axis=1))
    assert model.answer(images).probabilities == pytest.approx(doubted.max(axis=1))
    assert np.array_equal(model.answer(images).labels, trusting.predict(images))


def test_a_close_call_between_columns_is_not_junk(model):
    two_classes = replace(model, classes=model.classes[:2])
    assert (two_classes.doubtful_below, replace(two_classes, detector=None).doubtful_below) == (
        0.75,
        0.5,
    )


def test_predict_counts_the_doubtful_and_can_leave_them_unanswered(run, tmp_path):
    for name, image in {"a": REAL[0], "b": JUNK[0], "c": JUNK[1]}.items():
        image.save(tmp_path / f"{name}.png")
    assert all(row["prediction"] for row in table("predict", run, tmp_path))
    assert "2 of 3 inputs are doubtful" in call("predict", run, tmp_path).stderr
    rows = table("predict", run, tmp_path, "--reject", 0.8)
    assert [row["prediction"] for row in rows] == ["0", "", ""]
    assert all(row["probability"] for row in rows)
    assert "doubtful" not in call("predict", run, tmp_path / "a.png").stderr
