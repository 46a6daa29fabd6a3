import json
import pickle
import random
from itertools import product

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine

from pixrex.errors import DataError, SettingsError
from pixrex.evolution.generation import generations
from pixrex.selection.genes import Constraints
from pixrex.selection.methods import exhaustive
from pixrex.selection.packing import pack_weights, unpack_weights
from pixrex.settings.select import SelectSettings
from tests.selection.oracles import blobs, finish, leave_one_out, prepare

VALUES, LABELS = blobs()
PAPER = SelectSettings.presets["paper"] | {"generations": 8}
METHODS = ["ga", "exhaustive", "sffs", "sbfs", "random"]
VARIANTS = {
    "default": {},
    "one search": {"weights": "binary"},
    "paper": PAPER,
    "paper, weighted": PAPER | {"weights": "continuous", "threshold": 0.3},
    "levels": {"weights": 5, "neighbours": 3},
    "frequency": {"weights": "frequency"},
    "islands": {"islands": 2, "migration_interval": 2, "similarity_penalty": 0.2},
    "scheduled": PAPER | {"schedule": ["3:gene_rate=0.4", "5:population=10"]},
    "error limit": {"error_limit": 0.15},
    "divergence": {"fitness": "divergence"},
    **{method: {"method": method} for method in METHODS[1:]},
}


def summary(result):
    return [(choice.weights.tolist(), *choice[1:]) for choice in (result.best, *result.front)]


@pytest.mark.parametrize("name", VARIANTS)
def test_every_accuracy_is_exact_and_the_useful_columns_are_found(name):
    selection = prepare(VALUES, LABELS, **VARIANTS[name])
    result, last = finish(selection)
    shown = [(unpack_weights(last.details["weights"]), last.details["accuracy"])]
    shown += [(choice.weights, choice.accuracy) for choice in (result.best, *result.front)]
    weighted = selection.settings.votes == "weighted"
    for place, (weights, accuracy) in enumerate(shown):
        factors, k = (
            selection.scales * np.sqrt(weights),
            result.neighbours if place else selection.neighbours,
        )
        assert accuracy == pytest.approx(leave_one_out(VALUES, LABELS, factors, k, None, weighted))
    assert np.count_nonzero(result.best.weights[:3]) >= 2
    assert all(choice.size == np.count_nonzero(choice.weights) for choice in result.front)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_checkpoint_at_any_generation_changes_nothing(name, monkeypatch):
    monkeypatch.setattr(exhaustive, "_HIGH_GENES", 0)
    settings = VARIANTS[name] | {"generations": 7, "max_features": 6}
    unbroken = prepare(VALUES, LABELS, **settings)
    resumed = prepare(VALUES, LABELS, **settings)
    for expected in generations(unbroken.search):
        assert resumed.search.step() == expected
        checkpoint = json.dumps(resumed.search.state(), allow_nan=False)
        resumed = prepare(VALUES, LABELS, **settings)
        resumed.search.restore(json.loads(checkpoint))
    assert resumed.search.stop_reason == unbroken.search.stop_reason
    assert summary(resumed.result()) == summary(unbroken.result())


@pytest.mark.parametrize(
    ("scored", "settings"), [(1200, {}), (500, {}), (1200, PAPER | {"generations": 1})]
)
def test_jobs_change_nothing(scored, settings, monkeypatch):
    monkeypatch.setattr("pixrex.selection.scoring.preparation.MOST_SCORED", scored)
    values, labels = blobs(rows=1200, noise=9)
    one, three = (finish(prepare(values, labels, jobs=jobs, **settings)) for jobs in (1, 3))
    assert summary(one[0]) == summary(three[0])
    assert one[1] == three[1]


def test_taking_the_outcome_leaves_the_search_and_the_global_generator_alone():
    before = random.getstate()
    selection = prepare(VALUES, LABELS)
    selection.search.step()
    selection.result()
    assert finish(selection)[1] == finish(prepare(VALUES, LABELS))[1]
    assert random.getstate() == before


@pytest.mark.parametrize("settings", [{}, {"classifier": "centroid"}, {"fitness": "divergence"}])
def test_a_scorer_can_be_sent_to_another_process(settings):
    problem = prepare(VALUES, LABELS, **settings).search.problem
    genomes = [problem.objective.genes.subset(range(size)) for size in (2, 5)]
    scorer, context = pickle.loads(pickle.dumps((problem.objective, problem.context)))
    assert scorer(genomes, context) == problem.objective(genomes, problem.context)


@pytest.mark.parametrize(
    "settings",
    [{}, {"votes": "equal"}, {"fitness": "accuracy", "neighbours": 1}, PAPER | {"neighbours": 3}],
)
@pytest.mark.parametrize("limits", [Constraints(), Constraints([7], [[0, 4]])])
def test_exhaustive_search_scores_every_subset_as_the_others_would(settings, limits, monkeypatch):
    monkeypatch.setattr(exhaustive, "_LOW_GENES", 3)
    monkeypatch.setattr(exhaustive, "_HIGH_GENES", 2)
    values, labels = np.round(VALUES[:40]) / 10, np.append(LABELS[:39], 3)
    objective = prepare(values, labels, None, limits, method="exhaustive", **settings).objective
    search, scored = exhaustive.ExhaustiveSearch(objective), {}
    while search.steps_left:
        scored |= search.advance(None)
    genomes = [*map(objective.genes.genome, product((0, 1), repeat=len(objective.genes)))]
    genomes = genomes if limits.keep else genomes[1:]
    assert scored == pytest.approx(
        dict(zip(genomes, objective(genomes, None), strict=True)), abs=1e-6
    )


def test_the_ga_and_floating_search_reach_the_optimum_in_fewer_evaluations():
    values, labels = load_wine(return_X_y=True)
    optimum, last = finish(prepare(values, labels, method="exhaustive"))
    assert last.evaluations == 2**13 - 1
    for method in "ga", "sffs", "sbfs":
        result, last = finish(
            prepare(values, labels, method=method, weights="binary", generations=30)
        )
        assert result.best.fitness == pytest.approx(optimum.best.fitness, abs=0.003)
        assert last.evaluations < 800


def test_floating_search_takes_back_a_feature_that_two_others_replace():
    random = np.random.default_rng(0)
    pair = random.uniform(-1, 1, (200, 2))
    labels = (pair.sum(axis=1) > 0).astype(int)
    values = np.column_stack([pair.sum(axis=1) + random.normal(0, 0.4, 200), pair, pair[::-1]])
    result, _ = finish(prepare(values, labels, method="sffs", max_features=3))
    assert [np.flatnonzero(choice.weights).tolist() for choice in result.front[:2]] == [
        [0],
        [1, 2],
    ]


def test_exhaustive_search_past_its_limit_is_refused_with_the_cost():
    values, labels = blobs(noise=5000)
    with pytest.raises(SettingsError, match=r"e\+1506 subsets.* years.*1,048,576"):
        prepare(values, labels, method="exhaustive")
    _, last = finish(prepare(values[:, :24], labels, method="exhaustive", max_features=2))
    assert last.evaluations == 24 + 276


@pytest.mark.parametrize("name", VARIANTS)
def test_limits_hold_for_every_result(name):
    limits = Constraints(keep=[7], together=[[0, 5], [3, 4], [4, 6]])
    result, _ = finish(
        prepare(VALUES, LABELS, None, limits, min_features=3, max_features=4, **VARIANTS[name])
    )
    for choice in result.best, *result.front:
        weights = choice.weights
        assert 3 <= np.count_nonzero(weights) <= 4
        assert weights[7] == 1
        assert weights[0] == weights[5]
        assert weights[3] == weights[4] == weights[6]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("keep", [[], [0]])
def test_one_column_is_enough(method, keep):
    result, _ = finish(prepare(VALUES[:, :1], LABELS, None, Constraints(keep), method=method))
    assert result.best.weights.tolist() == [1]


def test_backward_search_that_is_stopped_early_keeps_to_the_limit():
    result, _ = finish(
        prepare(VALUES, LABELS, method="sbfs", max_features=2, schedule=["1:finish="])
    )
    assert result.best.size <= 2


@pytest.mark.parametrize("operators", ["guided", "simple"])
def test_weights_keep_to_their_levels_and_threshold(operators):
    _, last = finish(prepare(VALUES, LABELS, weights=5, threshold=0.4, operators=operators))
    seen = {weight for member in last.islands[0] for weight in unpack_weights(member.genome)}
    assert {0, 0.5} < seen <= {0, 0.5, 0.75, 1}


def test_a_few_useful_columns_are_found_among_thousands():
    values, labels = blobs(rows=150, useful=4, noise=3000, classes=4, spread=3)
    result, _ = finish(prepare(values, labels, max_features=4, population=50, generations=20))
    found = set(np.flatnonzero(result.best.weights).tolist())
    assert found <= {0, 1, 2, 3} and len(found) >= 3  # the fourth depends on the seed


def test_digits_lose_their_noise_and_their_constant_columns():
    values, labels = load_digits(return_X_y=True)
    values, labels = values[:800], labels[:800]
    noisy = np.hstack([values, np.random.default_rng(0).uniform(0, 16, values.shape)])
    selection = prepare(noisy, labels, population=50, generations=15)
    result, _ = finish(selection)
    assert not result.best.weights[[0, 32, 39, *range(64, 128)]].any()
    assert result.best.accuracy > leave_one_out(values, labels, 1) - 0.01
    assert (selection.scales == 1).all()


def test_columns_in_unlike_units_are_standardized_but_for_those_of_two_values():
    values, labels = load_wine(return_X_y=True)
    flagged = np.column_stack([values, 5 * (np.arange(178) < 3)])
    assert prepare(flagged, labels).scales == pytest.approx(1 / np.append(values.std(axis=0), 5))


def test_a_minimum_is_reached_with_sets_that_fit_only_one_way():
    limits = Constraints(together=[[0, 1, 2], [3, 4], [5, 6]])
    result, _ = finish(prepare(VALUES[:, :7], LABELS, None, limits, min_features=4, max_features=4))
    assert np.flatnonzero(result.best.weights).tolist() == [3, 4, 5, 6]


def test_the_columns_of_one_feature_go_together_and_count_once():
    owners = np.array([0, 0, 0, 1, 1, 2, 3, 4])
    result, _ = finish(prepare(VALUES, LABELS, None, Constraints(owners=owners), max_features=1))
    assert (result.best.size, result.best.weights.tolist()) == (1, [1, 1, 1, 0, 0, 0, 0, 0])


def test_a_class_of_one_row_counts_as_one_error():
    values, labels = blobs(spread=20)
    labels[0], values[0, :3] = 3, -20
    assert finish(prepare(values, labels, votes="equal"))[0].best.accuracy == 89 / 90


@pytest.mark.parametrize(
    ("values", "labels", "options", "message"),
    [
        (VALUES, LABELS * 0, {}, "one class only"),
        (VALUES * 0, LABELS, {}, "Every column is constant"),
        (VALUES, LABELS, {"groups": LABELS * 0}, "one group"),
        (VALUES, LABELS, {"neighbours": 90}, "fewer neighbours"),
        (VALUES, LABELS, {"max_features": 1, "constraints": Constraints([0, 1])}, "must be kept"),
        (VALUES, LABELS, {"max_features": 7, "constraints": Constraints((), [range(8)])}, "has 8"),
        (VALUES, LABELS, {"min_features": 9}, "at most 8 features"),
        (VALUES, LABELS, {"min_features": 3, "max_features": 2}, "above max_features"),
        (VALUES, LABELS, {"weights": "bagged", "method": "sffs"}, "needs method = ga"),
        (VALUES, LABELS, {"weights": "1"}, "number of levels"),
        (VALUES, LABELS, {"weights": 3, "method": "sffs"}, "weights = binary"),
    ],
)
def test_what_cannot_be_searched_is_named(values, labels, options, message):
    with pytest.raises((DataError, SettingsError), match=message):
        prepare(values, labels, **options)


@pytest.mark.parametrize("levels", [2, 5, 256, 2**16])
def test_packed_weights_come_back_exactly(levels):
    weights = np.random.default_rng(0).integers(0, levels, 77) / (levels - 1)
    assert np.array_equal(unpack_weights(pack_weights(weights, levels)), weights)
