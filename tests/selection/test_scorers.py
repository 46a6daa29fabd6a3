from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis
from scipy.special import expit

from pixrex.selection.genes import Constraints
from pixrex.selection.scoring.margins import Margin
from tests.selection.oracles import blobs, leave_one_out, prepare, squared_distances

VALUES, LABELS = blobs(spread=1.5)
WEIGHTS = np.array([1, 0.5, 1, 0, 0.25, 0, 1, 0])


def scorer(values=VALUES, labels=LABELS, **options):
    return prepare(values, labels, scaling="none", **options).objective.scorer


@pytest.mark.parametrize("fitness", ["margin", "accuracy"])
@pytest.mark.parametrize("neighbours", [1, 2, 5])
@pytest.mark.parametrize("groups", [None, np.arange(90) % 7])
def test_accuracy_is_exact_under_ties(fitness, neighbours, groups):
    values = np.round(VALUES)
    measured = scorer(values, fitness=fitness, neighbours=neighbours, groups=groups).measure(
        WEIGHTS
    )
    assert measured.accuracy == leave_one_out(values, LABELS, np.sqrt(WEIGHTS), neighbours, groups)


def test_a_sample_is_scored_against_all_rows(monkeypatch):
    monkeypatch.setattr("pixrex.selection.scoring.rows.MOST_SCORED", 30)
    sampled = scorer()
    distances = squared_distances(VALUES, VALUES, np.sqrt(WEIGHTS)) + np.diag([np.inf] * 90)
    right = LABELS[distances.argmin(axis=1)] == LABELS
    scored = sampled.rows.numbers[sampled.rows.scored]
    assert len(scored) == 30
    assert sampled.measure(WEIGHTS).accuracy == right[scored].mean()


def test_a_subsample_is_all_that_the_search_sees():
    assert np.bincount(scorer(subsample=0.5).rows.targets).tolist() == [15, 15, 15]


@pytest.mark.parametrize(("rows", "slack"), [(45, 0), (120, 2), (360, 3)])
def test_the_margin_follows_its_formula(rows, slack):
    values, labels = blobs(rows, spread=5)
    distances = squared_distances(values, values, np.sqrt(WEIGHTS)) + np.diag([np.inf] * rows)
    alike = labels[:, None] == labels
    own = np.sort(np.where(alike, distances, np.inf))[:, slack]
    other = np.where(alike, np.inf, distances).min(axis=1)
    expected = expit(15 * (other - own) / (other + own)).mean()
    assert scorer(values, labels).score(WEIGHTS) == pytest.approx(expected)


def test_noise_does_not_pay_on_a_hard_problem():
    values, labels = blobs(rows=300, useful=10, noise=300, classes=10, spread=1.5)
    hard = scorer(values, labels)
    assert hard.score((np.arange(310) < 10) * 1.0) > 1.5 * hard.score(np.ones(310))


def test_a_copied_row_does_not_find_its_copy():
    doubled = scorer(np.tile(VALUES, (2, 1)), np.tile(LABELS, 2))
    assert doubled.measure(WEIGHTS).accuracy == scorer().measure(WEIGHTS).accuracy < 1


def test_rows_that_repeat_because_values_are_few_do_find_each_other():
    bits = np.random.default_rng(0).integers(0, 2, (80, 2))
    assert scorer(bits, bits[:, 0] ^ bits[:, 1]).measure(np.ones(2)).accuracy == 1


@pytest.mark.parametrize("groups", [np.arange(90), np.arange(90) % 4])
def test_nearest_centroid_is_cross_validated_exactly(groups):
    right = []
    for row, label, group in zip(VALUES, LABELS, groups, strict=True):
        means = [VALUES[(other == LABELS) & (groups != group)].mean(axis=0) for other in range(3)]
        right.append(np.argmin(np.square(means - row) @ WEIGHTS) == label)
    assert scorer(classifier="centroid", groups=groups).measure(WEIGHTS).accuracy == np.mean(right)


def test_divergence_comes_from_mahalanobis_distances():
    columns = VALUES[:, WEIGHTS > 0]
    parts = [columns[label == LABELS] for label in range(3)]
    precision = np.linalg.inv(np.mean([np.cov(part.T) for part in parts], axis=0))
    distances = [mahalanobis(a.mean(0), b.mean(0), precision) for a, b in combinations(parts, 2)]
    expected = np.mean(1 - np.exp(-np.square(distances) / 8))
    assert scorer(fitness="divergence").score(WEIGHTS) == pytest.approx(expected, rel=1e-4)


def test_the_error_limit_costs_nothing_at_the_limit_and_a_feature_at_the_margin():
    objective = prepare(VALUES, LABELS, error_limit=0.1).objective
    fitness = objective.fitness(np.array([0.9, 0.89, 0.1, 0.0]), 5)
    assert fitness[:2] == pytest.approx([-5, -6])
    assert -np.inf < fitness[3] < fitness[2]


@pytest.mark.parametrize("neighbours", [1, 3])
@pytest.mark.parametrize("limits", [Constraints(), Constraints([5], [[0, 6], [2, 3]])])
def test_lists_that_hold_every_row_give_exact_margins_and_worths(neighbours, limits, monkeypatch):
    monkeypatch.setattr(
        "pixrex.selection.scoring.preparation.choose_margin", lambda *_: Margin(slack=1)
    )
    values, labels = blobs(rows=9, classes=2)
    labels[0] = 2
    objective = prepare(values, labels, constraints=limits, neighbours=neighbours).objective
    genes, lister = objective.genes, objective.cached_scorer
    cache, _ = lister.build_cache(genes.subset(range(len(genes))))

    def exact(chosen):
        return objective.scorer.score(genes.weights(genes.subset(chosen)))

    for chosen in {1}, {0, 2, 3}:
        margins = lister.margins([genes.subset(chosen)], cache)
        assert margins == pytest.approx([exact(chosen)], abs=1e-4)
    worths = [exact(chosen | {gene}) - exact(chosen - {gene}) for gene in range(len(genes))]
    assert lister.importance(genes.subset(chosen), cache) == pytest.approx(worths, abs=1e-4)
