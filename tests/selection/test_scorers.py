from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

from pixrex.selection.genes import Constraints
from tests.selection.oracles import blobs, leave_one_out, prepare, squared_distances

VALUES, LABELS = blobs(spread=1.5)
WEIGHTS = np.array([1, 0.5, 1, 0, 0.25, 0, 1, 0])


def scorer(values=VALUES, labels=LABELS, **options):
    return prepare(values, labels, scaling="none", **options).objective.scorer


@pytest.mark.parametrize("fitness", ["margin", "accuracy"])
@pytest.mark.parametrize("neighbours", [1, 2, 5])
@pytest.mark.parametrize("groups", [None, np.arange(90) % 7])
@pytest.mark.parametrize("votes", ["equal", "weighted"])
def test_accuracy_is_exact_under_ties(fitness, neighbours, groups, votes):
    values, labels = np.round(VALUES), np.where(np.arange(90) < 30, 0, LABELS)
    options = {"fitness": fitness, "neighbours": neighbours, "groups": groups, "votes": votes}
    expected = leave_one_out(values, labels, WEIGHTS**0.5, neighbours, groups, votes == "weighted")
    assert scorer(values, labels, **options).measure(WEIGHTS).accuracy == pytest.approx(expected)


def test_a_sample_is_scored_against_all_rows(monkeypatch):
    monkeypatch.setattr("pixrex.selection.scoring.preparation.MOST_SCORED", 30)
    sampled = scorer(neighbours=1)
    distances = squared_distances(VALUES, VALUES, np.sqrt(WEIGHTS)) + np.diag([np.inf] * 90)
    right = LABELS[distances.argmin(axis=1)] == LABELS
    scored = sampled.rows.numbers[sampled.rows.scored]
    assert len(scored) == 30
    assert sampled.measure(WEIGHTS).accuracy == pytest.approx(right[scored].mean())


def test_a_subsample_is_all_that_the_search_sees():
    assert np.bincount(scorer(subsample=0.5).rows.targets).tolist() == [15, 15, 15]


def test_the_margin_follows_its_formula():
    labels = np.where(np.arange(90) < 30, 0, LABELS)
    distances = squared_distances(VALUES, VALUES, np.sqrt(WEIGHTS)) + np.diag([np.inf] * 90)
    margins = []
    for row, label in zip(distances, labels, strict=True):
        order = np.argsort(row)
        voters = np.append(order[labels[order] == label][:3], order[labels[order] != label][:3])
        votes = (row[voters] + row[voters].mean() / 10) ** -8 / np.bincount(labels)[labels[voters]]
        margins.append(1 / (1 + 2 * (votes[3:].sum() / votes[:3].sum()) ** 2))
    expected = np.mean(np.bincount(labels, margins) / np.bincount(labels))
    assert scorer(VALUES, labels).score(WEIGHTS) == pytest.approx(expected, rel=1e-4)


def test_noise_does_not_pay_on_a_hard_problem():
    values, labels = blobs(rows=300, useful=10, noise=300, classes=10, spread=1.5)
    hard = scorer(values, labels)
    assert hard.score((np.arange(310) < 10) * 1.0) > 1.5 * hard.score(np.ones(310))


def test_a_copied_row_does_not_find_its_copy():
    doubled = scorer(np.tile(VALUES, (2, 1)), np.tile(LABELS, 2), neighbours=1)
    assert doubled.measure(WEIGHTS).accuracy == scorer(neighbours=1).measure(WEIGHTS).accuracy < 1


def test_rows_that_repeat_because_values_are_few_do_find_each_other():
    bits = np.random.default_rng(0).integers(0, 2, (80, 2))
    assert scorer(bits, bits[:, 0] ^ bits[:, 1]).measure(np.ones(2)).accuracy == 1


@pytest.mark.parametrize("groups", [np.arange(90), np.arange(90) % 4])
def test_nearest_centroid_is_cross_validated_exactly(groups):
    right = []
    for row, label, group in zip(VALUES, LABELS, groups, strict=True):
        means = [VALUES[(other == LABELS) & (groups != group)].mean(axis=0) for other in range(3)]
        right.append(np.argmin(np.square(means - row) @ WEIGHTS) == label)
    measured = scorer(classifier="centroid", groups=groups).measure(WEIGHTS)
    assert measured.accuracy == pytest.approx(np.mean(right))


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


@pytest.mark.parametrize("limits", [Constraints(), Constraints([5], [[0, 6], [2, 3]])])
def test_lists_that_hold_every_row_give_exact_margins_and_worths(limits):
    values, labels = blobs(rows=9, classes=2)
    labels[0] = 2
    objective = prepare(values, labels, constraints=limits).objective
    objective.scorer.voters = 9
    genes, lister = objective.genes, objective.cached_scorer
    cache, _ = lister.build_cache(genes.subset(range(len(genes))))

    def exact(chosen):
        return objective.scorer.score(genes.weights(genes.subset(chosen)))

    for chosen in {1}, {0, 2, 3}:
        margins = lister.margins([genes.subset(chosen)], cache)
        assert margins == pytest.approx([exact(chosen)], abs=1e-4)
    worths = [exact(chosen | {gene}) - exact(chosen - {gene}) for gene in range(len(genes))]
    assert lister.importance(genes.subset(chosen), cache) == pytest.approx(worths, abs=1e-4)
