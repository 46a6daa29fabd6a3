from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier

from pixrex.errors import PixrexError, RunError
from pixrex.runs.process.runner import resume_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import with_preset
from pixrex.studies.catalog import STUDIES
from pixrex.studies.study import Replicate

QUICK = {"population": 8, "generations": 3}
REAL = 5

pytestmark = pytest.mark.usefixtures("workers_here")


@pytest.fixture(scope="module")
def blobs(tmp_path_factory):
    """Three overlapping classes in continuous columns, so that no distances tie."""
    generator, labels = np.random.default_rng(0), np.arange(150) % 3
    values = generator.normal(size=(3, REAL))[labels] + generator.normal(size=(150, REAL))
    path = tmp_path_factory.mktemp("data") / "blobs.npz"
    np.savez(path, x=values, y=np.array(["a", "b", "c"])[labels], writer=np.arange(150) // 10)
    return str(path)


def runs(comparison):
    return comparison.as_json()["runs"]


def test_levels_counts_removed_features_and_repeats_no_run(blobs):
    found = STUDIES["levels"].run(QUICK | {"data": blobs}, seeds=1, points=[2, 11])
    cells = [(run["levels"], run["threshold"]) for run in runs(found)]
    assert cells == [(2, 0), (11, 0), (11, 0.3), ("continuous", 0), ("continuous", 0.3)]
    for run in runs(found):
        weights = np.array(RunFolder.open(run["run"]).result().as_json()["weights"])
        assert run["removed"] == np.sum(weights == 0)
        assert weights[weights > 0].min() >= run["threshold"]


@pytest.mark.parametrize("name", ["irrelevant", "redundant"])
def test_added_columns_leave_the_real_ones_and_the_split_alone(blobs, name):
    found = STUDIES[name].run(QUICK | {"data": blobs, "groups": "writer"}, seeds=1, points=[0, 7])
    assert [run["method"] for run in runs(found)] == ["plain", "selection", "weighting"] * 2
    plain, selection, weighting = runs(found)[3:]
    bare, padded = (RunFolder.open(run["run"]).split() for run in (runs(found)[0], plain))
    assert np.array_equal(padded.test.values[:, :REAL], bare.test.values)
    assert np.array_equal(padded.train.values[:, :REAL], bare.train.values)
    assert len(np.unique(padded.train.groups)) == 10

    train, test = padded.train, padded.test
    is_copy = [(new == train.values[:, :REAL].T).all(1).any() for new in train.values[:, REAL:].T]
    assert is_copy == [name == "redundant"] * 7
    peer = KNeighborsClassifier(1).fit(train.values, train.labels)
    assert plain["test_accuracy"] == peer.score(test.values, test.labels)
    assert weighting["versus_selection"] == weighting["test_accuracy"] - selection["test_accuracy"]
    weights = RunFolder.open(selection["run"]).result().as_json()["weights"]
    assert (plain["added_kept"], selection["added_kept"]) == (7, sum(weights[REAL:]))


def test_a_studys_run_is_an_ordinary_run(blobs):
    found = STUDIES["irrelevant"].run(QUICK | {"data": blobs}, seeds=1, points=[2])
    assert resume_run(RunFolder.open(runs(found)[1]["run"]), 5).as_json()["generations"] == 5


def test_generalization_varies_the_training_rows(blobs):
    found = STUDIES["generalization"].run(QUICK | {"data": blobs}, seeds=1)
    searched = [run for run in runs(found) if run["method"] != "plain"]
    results = [RunFolder.open(run["run"]).result().as_json() for run in searched]
    assert [result["n_train"] for result in results] == [50, 50, 100, 100]
    gaps = [result["train_score"] - result["test_accuracy"] for result in results]
    assert [run["gap"] for run in searched] == gaps


def test_optimality_is_measured_against_brute_force(blobs):
    found = STUDIES["optimality"].run({"data": blobs, "population": 2, "generations": 1}, seeds=2)
    for run in runs(found):
        folder = RunFolder.open(run["run"])
        train = folder.split().train

        def accuracy(columns, train=train):
            distances = pairwise_distances(train.values[:, columns]) + 1e9 * np.eye(len(train))
            return np.mean(train.labels[distances.argmin(axis=1)] == train.labels)

        subsets = [
            list(each) for size in range(REAL) for each in combinations(range(REAL), size + 1)
        ]
        shortfall = max(map(accuracy, subsets)) - accuracy(
            folder.result().as_json()["selected_indices"]
        )
        assert (run["shortfall"], run["found"]) == (pytest.approx(shortfall), shortfall == 0)
        assert run["cost"] == folder.result().as_json()["evaluations"] / len(subsets)
    assert {run["found"] for run in runs(found)} == {True, False}


def test_scaling_gives_the_generation_of_the_last_gain(blobs):
    found = STUDIES["scaling"].run({"data": blobs, "population": 4, "stagnation": 3}, seeds=1)
    assert [run["features"] for run in runs(found)] == [2, REAL]
    for run in runs(found):
        result = RunFolder.open(run["run"]).result().as_json()
        assert result["n_features"] == run["features"]
        assert run["generations_to_best"] == result["generations"] - 3
        assert run["cpu_seconds"] is not None


def test_regex_steps_lead_from_the_post_to_the_default(tmp_path):
    study = STUDIES["regex"]
    base = with_preset(EvolveSettings, study.defaults)
    steps = [trial.settings for trial in study.plan(Replicate(base, tmp_path, []))]
    assert steps[0] == with_preset(EvolveSettings, {"preset": "blog", "baselines": False})
    split = {"stratify": False, "group_copies": False, "validation_share": 0}
    assert steps[-1] == EvolveSettings(**split, baselines=False)
    assert len(set(steps)) == len(steps)


def test_evolution_and_blind_search_get_the_same_evaluations(strokes_csv):
    values = {"data": str(strokes_csv), "limit": 60, "population": 12, "polish": 0, "sample": 64}
    found = runs(STUDIES["rules"].run(values, seeds=1, points=[2]))
    assert [run["against"] for run in found] == ["rules"] * 2 + ["evaluations"] * 8
    for blind, evolved in zip(found[::2], found[1::2], strict=True):
        assert (blind["method"], evolved["method"]) == ("blind", "evolution")
        assert blind["evaluations"] == evolved["evaluations"]
        ratio = (1 - evolved["test_accuracy"]) / (1 - blind["test_accuracy"])
        assert evolved["errors"] == pytest.approx(ratio)


def test_regex_gains_add_up(strokes_csv):
    values = {"data": str(strokes_csv), "limit": 30, "time_limit": 1e-9, "grid": 2}
    steps = runs(STUDIES["regex"].run(values, seeds=1))
    total = steps[-1]["test_accuracy"] - steps[0]["test_accuracy"]
    assert sum(step["gain"] for step in steps[1:]) == pytest.approx(total)


def test_a_run_is_not_taken_for_data(tiny_runs):
    with pytest.raises(PixrexError, match=r"is a run, .*strokes\.csv"):
        STUDIES["levels"].run({"data": str(tiny_runs["evolve"])})


def test_more_seeds_add_to_a_study_and_other_settings_do_not(blobs, tmp_path):
    study, values = STUDIES["redundant"], QUICK | {"data": blobs}
    first = study.run(values, seeds=1, points=[1])
    more = study.run(values, seeds=2, points=[1])
    assert (more.folder, runs(more)[:3]) == (first.folder, runs(first))
    with pytest.raises(RunError, match="other settings"):
        study.run(values | {"limit": 40}, seeds=1, points=[1], out=first.folder)


@pytest.mark.parametrize(
    ("name", "values", "points", "message"),
    [
        ("levels", {"weights": 3}, [], "sets weights itself"),
        ("levels", {"seeds": 3}, [], "Give it as --seeds"),
        ("levels", {}, [1], "at least 2 levels. Change --points"),
        ("regex", {}, [3], "fixed steps"),
        ("optimality", {}, [21], "at most 20"),
        ("scaling", {}, [2, 9], "9 features cannot be drawn"),
        ("generalization", {}, [500], "100 training rows"),
        ("irrelevant", {}, [10**9], "limit"),
    ],
)
def test_a_bad_study_is_refused_and_leaves_nothing(blobs, tmp_path, name, values, points, message):
    with pytest.raises(PixrexError, match=message):
        STUDIES[name].run(values | {"data": blobs}, points=points, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
