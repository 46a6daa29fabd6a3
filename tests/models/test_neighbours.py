import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from pixrex.models.neighbours import Neighbours
from tests.selection.oracles import blobs, classify, squared_distances

VALUES, LABELS = blobs(rows=700, classes=4, spread=1)
TRAIN, TEST = slice(400), slice(400, None)


@pytest.mark.parametrize("count", [1, 2, 7, 150])
def test_predictions_are_those_of_scikit_learn(count):
    decision = Neighbours.fit(VALUES[TRAIN], LABELS[TRAIN], count).decide(VALUES[TEST])
    expected = KNeighborsClassifier(count).fit(VALUES[TRAIN], LABELS[TRAIN]).predict(VALUES[TEST])
    assert np.array_equal(decision.targets, expected)
    assert decision.scores.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("count", [1, 3])
def test_a_tie_goes_to_the_earlier_row(count):
    values = np.round(VALUES[:, :2])
    decision = Neighbours.fit(values[TRAIN], LABELS[TRAIN], count).decide(values[TEST])
    distances = squared_distances(values[TEST], values[TRAIN], 1)
    assert np.array_equal(decision.targets, classify(distances, LABELS[TRAIN], count))
    assert np.isfinite(decision.scores).all()


def test_the_score_falls_smoothly_toward_the_other_class():
    classifier = Neighbours.fit(np.array([[0.0], [1.0]]), np.array([0, 1]))
    scores = classifier.decide(np.linspace(0, 1, 11)[:, None]).scores[:, 0]
    assert scores[[0, 5, 10]].tolist() == [1, 0.5, 0]
    assert (np.diff(scores) < 0).all()


def test_centroids_classify_as_in_scikit_learn():
    decision = Neighbours.of_centroids(VALUES[TRAIN], LABELS[TRAIN]).decide(VALUES[TEST])
    expected = NearestCentroid().fit(VALUES[TRAIN], LABELS[TRAIN]).predict(VALUES[TEST])
    assert np.array_equal(decision.targets, expected)
