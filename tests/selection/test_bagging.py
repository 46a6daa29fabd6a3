import numpy as np
import pytest

from pixrex.selection.bags import Bags
from pixrex.selection.consensus import Sharpness, consensus
from pixrex.selection.genes import Constraints, Genes
from pixrex.settings.select import SelectSettings
from tests.selection.oracles import blobs, finish, prepare


def test_two_bags_share_out_the_rows_and_split_no_group():
    values, labels = blobs(rows=240)
    rows = prepare(values, labels, groups=np.arange(240) // 4).rows
    bags = Bags(rows, seed=0)
    first, second = bags[3].rows, bags[4].rows
    assert sorted([*first, *second]) == list(range(240))
    assert not set(rows.folds[first]) & set(rows.folds[second])
    assert set(first) not in ({*bags[1].rows}, {*bags[2].rows})
    assert len(bags[0].rows) == 240


@pytest.mark.parametrize(
    ("sharpness", "settings", "expected"),
    [
        (Sharpness(1, 0), {}, [1, 0.5, 0.25, 0.25, 0.25]),
        (Sharpness(2, 0.1), {}, [1, 0.25, 0, 0, 0]),
        (Sharpness(0, 0.01), {}, [1, 1, 1, 1, 0]),
        (Sharpness(1, 0.01), {"max_features": 3}, [1, 0.5, 0, 0.25, 0]),
        (Sharpness(1, 0.01), {"threshold": 0.4}, [1, 0.5, 0, 0, 0]),
        (Sharpness(1, 0.9), {"min_features": 2}, [1, 0.5, 0, 0, 0]),
    ],
)
def test_weights_follow_the_votes(sharpness, settings, expected):
    settings = SelectSettings(**settings)
    genes = Genes(np.ones(5, bool), Constraints(), settings).graded()
    genome = consensus([[0, 1], [0, 1, 2], [3, 0], [0]], sharpness, genes, settings)
    assert genes.weights(genome) == pytest.approx(expected, abs=1e-4)


def test_on_noise_the_out_of_bag_score_is_that_of_a_guess():
    figures = []
    for seed in range(3):
        result, _ = finish(prepare(*blobs(60, 0, 300, 2, seed), generations=60, max_features=10))
        figures.append((result.best.accuracy, result.out_of_bag.tuning.accuracy))
    training, out_of_bag = np.mean(figures, axis=0)
    assert out_of_bag < min(0.6, training - 0.05)


def test_a_rare_class_is_found_from_real_features_and_not_from_coin_flips():
    random = np.random.default_rng(0)
    real, coins = random.normal(size=(1000, 3)), random.integers(2, size=(1000, 6))
    risk = real.sum(axis=1) + random.normal(0, 1.5, 1000)
    labels = risk > np.quantile(risk, 0.92)
    result, _ = finish(prepare(np.hstack([real, coins]), labels, max_features=3, generations=40))
    assert np.flatnonzero(result.best.weights).tolist() == [0, 1, 2]
    assert result.neighbours > 10
    assert result.out_of_bag.tuning.accuracy > 0.75


def test_past_a_limit_only_the_commonest_classes_lose_rows(monkeypatch):
    monkeypatch.setattr("pixrex.selection.scoring.preparation.MOST_REFERENCES", 70)
    values, labels = blobs(rows=200)[0], np.repeat([0, 1, 2], [100, 90, 10])
    assert np.bincount(prepare(values, labels).rows.targets).tolist() == [30, 30, 10]
    assert len(prepare(values, labels, votes="equal").rows) == 200


def test_on_many_rows_the_result_is_the_best_bargain_on_the_front(monkeypatch):
    monkeypatch.setattr("pixrex.selection.search.MOST_SCORED", 100)
    result, _ = finish(prepare(*blobs(rows=200, useful=8, noise=0, classes=2, spread=6)))
    assert (result.best.size, result.best.accuracy) == (1, 1)
    assert result.out_of_bag_score is None
