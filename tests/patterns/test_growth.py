"""The bank's size, and the held-out fit that decides it."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.kernel_ridge import KernelRidge

from pixrex.evolution.generation import generations
from pixrex.evolution.loop import Evolution
from pixrex.patterns.diverse_bank import FEWEST, INTERVAL, UNFINISHED_SIZE
from pixrex.patterns.kernel_fit import KernelFit
from pixrex.patterns.search import RegexProblem
from tests.cli.calling import output
from tests.patterns.test_search import bank_of, evolution

RNG = np.random.default_rng(0)
TARGETS = np.arange(60) % 3
FEATURES = (RNG.normal(size=(8, 60)) + np.eye(8, 3)[:, TARGETS] * 2).astype(np.float32)
FEATURES -= FEATURES.mean(axis=1, keepdims=True)
FREE = {"patterns": None, "generations": None}


def test_the_kernel_fit_leaves_each_image_out():
    points, one_hot = FEATURES.T / np.sqrt(FEATURES.var(axis=1).sum()), np.eye(3)[TARGETS] - 1 / 3
    expected = []
    for row in range(len(points)):
        others = np.arange(len(points)) != row
        ridge = KernelRidge(0.02, kernel="rbf", gamma=0.5).fit(points[others], one_hot[others])
        expected.append(np.square(ridge.predict(points[[row]]) - one_hot[row]).sum())
    assert KernelFit(FEATURES, TARGETS).errors == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("signal", [0, 3])
def test_the_gradient_foretells_what_a_faint_pattern_saves(signal):
    rng = np.random.default_rng(1)
    added = 0.01 * (rng.normal(size=(3, 60)) + signal * np.eye(3)[:, TARGETS]).astype(np.float32)
    added -= added.mean(axis=1, keepdims=True)
    before, after = (KernelFit(each, TARGETS) for each in (FEATURES, np.vstack([FEATURES, added])))
    saved = 1 - after.errors.sum() / before.errors.sum()
    assert before.gradient().gains(added[None]) == pytest.approx([saved], rel=0.1)


def test_the_bank_grows_only_as_far_as_the_task_needs():
    digits = load_digits()
    easy = np.flatnonzero(digits.target < 2)[:200]
    sizes = [
        len(bank_of(evolution(digits.images[rows], digits.target[rows], **FREE, thresholds=[8])))
        for rows in (easy, np.arange(400))
    ]
    assert FEWEST == sizes[0] < sizes[1] <= 16


def test_growth_and_trials_go_on_alike_after_any_break():
    digits = load_digits()
    data = digits.images[:100], digits.target[:100]
    values = FREE | {"population": 10, "thresholds": [8], "grid": 2, "straighten": False}
    search, sizes = evolution(*data, **values), []
    for expected in generations(evolution(*data, **values)):
        assert search.step() == expected
        sizes.append(len(expected.details["bank"]))
        search.restore(json.loads(json.dumps(search.state())))
    assert search.stop_reason == "generations"
    assert sizes[-1] < max(sizes)


def test_a_bank_that_is_still_empty_goes_on_alike_after_a_break():
    values = FREE | {"genome": "tokens", "tokens": 64, "population": 2, "thresholds": [8]}
    search, whole = evolution(**values), list(generations(evolution(**values)))
    for expected in whole:
        assert search.step() == expected
        state = json.loads(json.dumps(search.state()))
        search = Evolution(RegexProblem(search.problem.sample, search.settings), search.settings)
        search.restore(state)
    assert not whole[2 * INTERVAL].details["bank"]


def test_filling_a_bank_of_a_given_size_is_progress_while_the_error_falls():
    search, judged = evolution(patterns=5, generations=4 * INTERVAL, thresholds=[8]), []
    for _ in generations(search):
        if (progress := search.problem.progress) is not None:
            judged.append(np.exp(-progress) - search.problem.bank.residual_model.held_out_error)
    assert judged == pytest.approx([judged[0]] * 4)


def test_a_run_that_ends_early_says_how_many_patterns_evolved(strokes_csv):
    summary = output(
        "evolve", strokes_csv, "--generations", 6, "--population", 12, "--no-baselines"
    )
    assert f"2 of the {UNFINISHED_SIZE} patterns evolved" in summary


def test_a_large_runs_baselines_train_on_a_sample_and_so_does_its_bank(strokes_csv, monkeypatch):
    monkeypatch.setattr("pixrex.training.patterns.BASELINE_VALUES", 1000)
    monkeypatch.setattr("pixrex.training.patterns.FINAL_ROWS", 9)
    words = "evolve", strokes_csv, "--patterns", 2, "--generations", 6, "--population", 12, "--json"
    sampled, whole = (json.loads(output(*words, *more)) for more in ([], ["--baselines"]))
    assert (sampled["baseline_rows"], whole["baseline_rows"]) == (9, None)
    assert sampled["sample_accuracy"] < sampled["test_accuracy"] == whole["test_accuracy"]
    assert sampled["baseline_accuracy"] < whole["baseline_accuracy"]
    assert "raw pixels (9 rows)" in output("report", sampled["run"])
