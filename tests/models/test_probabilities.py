import numpy as np
import pytest
from scipy.special import softmax

from pixrex.models.linear import Linear
from pixrex.models.neighbours import Neighbours
from pixrex.models.parts import Decision
from pixrex.models.probabilities import Calibration
from pixrex.settings.common import RunSettings
from pixrex.training.calibration import calibrate


def test_the_probabilities_that_drew_the_labels_are_found():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(5000, 4))
    targets = (scores / 0.5 + rng.gumbel(size=scores.shape)).argmax(axis=1)
    stated = Calibration.fit(scores, targets).probabilities(scores)
    assert stated == pytest.approx(softmax(scores / 0.5, axis=1), abs=0.06)
    assert np.array_equal(stated.argsort(axis=1), scores.argsort(axis=1))


def test_a_few_right_answers_do_not_make_for_certainty():
    scores = np.eye(2)[[0, 1] * 4]
    calibration = Calibration.fit(scores, scores.argmax(axis=1))
    assert calibration.probabilities(scores).max(axis=1) == pytest.approx(9 / 10, abs=1e-3)


def test_the_class_that_won_a_vote_is_the_most_probable():
    decision = Decision(np.array([2, 0]), np.array([[0.1, 0.3, 0.2], [0.5, 0.1, 0.2]]))
    assert decision.consistent_scores().argmax(axis=1).tolist() == [2, 0]


@pytest.mark.parametrize("fit", [Linear.fit, Neighbours.fit])
def test_stated_probabilities_come_true_on_new_rows(fit):
    rng = np.random.default_rng(0)
    targets = np.arange(6000) % 3
    points = 1.5 * np.eye(3)[targets] + rng.normal(size=(6000, 3))
    train, new = slice(1200), slice(1200, None)
    calibration = calibrate(fit, points[train], targets[train], None, RunSettings())
    decision = fit(points[train], targets[train]).decide(points[new])
    stated = calibration.probabilities(decision.scores).max(axis=1)
    right = decision.targets == targets[new]
    for some in np.array_split(np.argsort(stated), 3):
        assert stated[some].mean() == pytest.approx(right[some].mean(), abs=0.06)


def test_a_row_is_never_scored_by_its_own_group():
    rng = np.random.default_rng(0)
    groups = np.arange(60).repeat(5)
    points, targets = rng.normal(size=(60, 4))[groups], groups % 2  # labels that mean nothing
    calibration = calibrate(Neighbours.fit, points, targets, groups, RunSettings())
    assert calibration.probabilities(np.array([[1.0, 0.0]])).max() < 0.7


@pytest.mark.parametrize("groups_a_class", [0, 1])
def test_groups_that_cannot_be_held_out_still_give_true_probabilities(groups_a_class):
    rng, targets = np.random.default_rng(0), np.arange(900) % 3
    points = rng.normal(size=(900, 3)) + 3 * np.eye(3)[targets]
    known = points[:300], targets[:300]
    calibration = calibrate(Linear.fit, *known, groups_a_class * known[1], RunSettings())
    stated = calibration.probabilities(Linear.fit(*known).decide(points[300:]).scores)
    right = stated.argmax(axis=1) == targets[300:]
    assert stated.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.03)


def test_a_win_counts_for_less_where_two_classes_cannot_be_told_apart():
    rng = np.random.default_rng(0)
    targets = np.arange(4000) % 4
    alike = np.where(targets < 2, targets, rng.integers(2, 4, 4000))
    scores = 0.7 * np.eye(4)[alike] + 0.3 * np.eye(4)[alike ^ 1]
    stated = Calibration.fit(scores, targets).probabilities(scores).max(axis=1)
    assert stated[targets < 2].min() > 0.95
    assert stated[targets >= 2] == pytest.approx(0.5, abs=0.06)
