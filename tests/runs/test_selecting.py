import json
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.neighbors import KNeighborsClassifier

from pixrex import GeneticSelector, PixrexError, load_model
from pixrex.runs.process.resizing import resize_run
from pixrex.runs.process.runner import resume_run, start_run
from pixrex.runs.store.folder import RunFolder, source_run
from pixrex.runs.store.history import Record
from pixrex.selection.packing import unpack_weights
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings
from pixrex_app.cli import pixrex
from tests.selection.oracles import blobs

NAMES = ["[red]", "b", "c", "d", "e", "f,g", "h", "i"]
SMALL = {"population": 12, "generations": 4}


def write_table(path, seed, rows=120):
    values, labels = blobs(rows, seed=seed, spread=2)
    frame = pd.DataFrame(values * np.logspace(0, 4, 8), columns=NAMES)
    frame.assign(label=np.array(["one", "two", "three"])[labels]).to_csv(path, index=False)
    return str(path)


def select(data, out, observer=lambda event: None, **settings):
    return start_run(
        SelectSettings.checked({"data": str(data)} | SMALL | settings), out, observer
    ).as_json()


def lasting(result):
    return {key: value for key, value in result.items() if key != "run" and "seconds" not in key}


def stop_at(generation):
    def observe(event):
        if isinstance(event, Record) and event.generation == generation:
            raise KeyboardInterrupt

    return observe


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "train.csv", 0)


@pytest.fixture(scope="module")
def regex_run(tmp_path_factory):
    settings = {"limit": 300, "patterns": 9, "population": 20, "baselines": False}
    out = tmp_path_factory.mktemp("regex") / "run"
    start_run(EvolveSettings.checked(settings | {"classifier": "knn", "distortions": 0}), out)
    return RunFolder.open(out)


@pytest.mark.parametrize("neighbours", [1, 3])
def test_the_selector_then_knn_gives_the_runs_predictions(table, tmp_path, neighbours):
    result = select(table, tmp_path / "run", weights=5, neighbours=neighbours, votes="equal")
    folder = RunFolder.open(result["run"])
    train, test = folder.split().train, folder.split().test
    selector = GeneticSelector(weights=5, n_neighbors=neighbours, random_state=0, **SMALL)
    columns = selector.fit_transform(train.values, train.labels)
    knn = KNeighborsClassifier(neighbours)
    predicted = knn.fit(columns, train.labels).predict(selector.transform(test.values))
    assert result["weights"] == selector.weights_.tolist()
    assert np.array_equal(predicted, folder.predictions())
    model = load_model(folder.path)
    assert np.array_equal(model.predict(test.values), predicted)
    assert model.get_feature_names_out() == result["selected"]
    assert {item.name for item in model.explain(test.values[0]).evidence} == {*result["selected"]}
    ranges = train.values.std(axis=0)
    knn.fit(train.values / ranges, train.labels)
    assert result["baseline_accuracy"] == knn.score(test.values / ranges, test.labels)


def test_the_test_rows_influence_nothing(table, tmp_path):
    first, second = (
        select(table, tmp_path / f"run{seed}", test=write_table(tmp_path / f"{seed}.csv", seed))
        for seed in (1, 2)
    )
    assert first["per_class"] != second["per_class"]
    assert all(first[key] == second[key] for key in ("weights", "scales", "front"))


def test_validation_rows_are_kept_from_the_search_and_scored(tmp_path):
    data = write_table(tmp_path / "big.csv", 0, rows=400)
    result = select(
        data, tmp_path / "run", validation_share=0.25, weights="binary", neighbours=1, votes="equal"
    )
    folder = RunFolder.open(result["run"])
    train, held = folder.split().train, folder.split().validation
    assert result["scored_rows"] == (~held).sum()
    for point in result["front"]:
        columns = (train.values * result["scales"])[:, point["selected_indices"]]
        knn = KNeighborsClassifier(1).fit(columns[~held], train.labels[~held])
        assert point["validation_accuracy"] == knn.score(columns[held], train.labels[held])
    assert all(record.validation for record in folder.history.records())
    details = folder.history.snapshot(4).details
    assert unpack_weights(details["weights"]).sum() == details["size"]


@pytest.mark.parametrize("method", ["ga", "sffs"])
def test_a_stopped_run_resumes_to_the_same_result(table, tmp_path, method):
    with pytest.raises(KeyboardInterrupt):
        select(table, tmp_path / "stopped", stop_at(2), method=method)
    resumed = resume_run(RunFolder.open(tmp_path / "stopped")).as_json()
    assert lasting(resumed) == lasting(select(table, tmp_path / "whole", method=method))


def test_a_size_from_the_front_becomes_a_run_of_its_own(table, tmp_path):
    result = select(table, tmp_path / "run")
    resized = resize_run(RunFolder.open(result["run"]), 2, tmp_path / "two").as_json()
    assert resized["selected_indices"] == result["front"][1]["selected_indices"]
    assert load_model(tmp_path / "two").transform(table).shape == (120, 2)
    assert lasting(resized) == lasting(select(table, tmp_path / "replayed", size=2))
    assert RunFolder.open(result["run"]).result().as_json() == result


def test_features_are_kept_and_joined_by_name_or_number(table, tmp_path):
    result = select(table, tmp_path / "run", keep=["f,g", "7"], together=["b, i"])
    assert {"f,g", "h"} <= set(result["selected"])
    assert result["weights"][1] == result["weights"][7]
    with pytest.raises(PixrexError, match=r"no feature '9'.* from 1 to 8"):
        select(table, tmp_path / "refused", keep="9")
    assert not (tmp_path / "refused").exists()


def test_pruning_keeps_a_third_of_the_patterns_and_takes_images(regex_run, tmp_path):
    result = select(regex_run.path, tmp_path / "pruned")
    whole, pruned = load_model(regex_run.path), load_model(tmp_path / "pruned")
    kept = [whole.features.patterns[index] for index in result["selected_indices"]]
    assert list(pruned.features.patterns) == kept
    assert [pattern["regex"] for pattern in result["patterns"]] == [one.regex for one in kept]
    assert 1 <= len(kept) <= 3
    test = regex_run.split().test
    assert np.mean(pruned.predict(test.images) == test.labels) == result["test_accuracy"] > 0.9
    assert result["baseline_accuracy"] == regex_run.result().as_json()["test_accuracy"]
    assert (
        len(resize_run(RunFolder.open(result["run"]), 1, tmp_path / "one").as_json()["patterns"])
        == 1
    )


def test_pruning_does_not_resume_without_its_bank(regex_run, tmp_path):
    shutil.copytree(regex_run.path, tmp_path / "parent")
    with pytest.raises(KeyboardInterrupt):
        select(tmp_path / "parent", tmp_path / "pruned", stop_at(2))
    shutil.rmtree(tmp_path / "parent")
    with pytest.raises(PixrexError, match="changed or gone"):
        resume_run(RunFolder.open(tmp_path / "pruned"))


@pytest.mark.parametrize(
    ("settings", "message"), [({"limit": 50}, "Leave out limit"), ({"weights": 3}, "binary")]
)
def test_what_pruning_cannot_do_is_refused(regex_run, tmp_path, settings, message):
    with pytest.raises(PixrexError, match=message):
        select(regex_run.path, tmp_path / "pruned", **settings)


def test_the_command_selects_and_then_resizes(table, tmp_path, monkeypatch):
    monkeypatch.setenv("PIXREX_HOME", str(tmp_path))

    def run(*words):
        return CliRunner().invoke(pixrex, ["select", *words])

    first = run(table, "--generations", "25", "--max-features", "3", "--json")
    result = json.loads(first.stdout)
    assert result["selected"] == NAMES[:3]
    smaller = run(result["run"], "--size", "2")
    assert "2 selected" in smaller.stdout
    assert "Selected: [red], b, c" in run(result["run"], "--size", "3").stdout
    for words, message in ((), "--size N"), (("--size", "2", "--seed", "1"), "Leave out seed"):
        refused = run(result["run"], *words)
        assert refused.exit_code == 2
        assert message in refused.stderr


def test_a_run_to_prune_may_be_named_from_home(regex_run, monkeypatch):
    monkeypatch.setenv("HOME", str(regex_run.path.parent))
    assert source_run(SelectSettings(data="~/run")).path == regex_run.path


@pytest.mark.parametrize("method", ["predict", "predict_with_scores", "transform"])
def test_a_warning_about_scale_points_at_the_caller(regex_run, method):
    with pytest.warns(UserWarning, match="scale") as caught:
        getattr(load_model(regex_run.path), method)(regex_run.split().test.values / 16)
    assert caught[0].filename == __file__


def test_a_rare_class_is_predicted_and_reported_and_has_honest_probabilities(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": random.normal(size=1500), "ward": random.choice([*"abc"], 1500)})
    risk = frame.dose + 1.5 * (frame.ward == "a") + random.normal(size=1500)
    frame["outcome"] = np.where(risk > risk.quantile(0.9), "ill", "well")
    frame.to_csv(tmp_path / "rare.csv", index=False)
    result = select(tmp_path / "rare.csv", tmp_path / "run", generations=15)
    assert result["selected"] == ["dose", "ward"]
    assert result["balanced_accuracy"] > 0.75
    guess = {"label": "well", "accuracy": pytest.approx(0.9, abs=0.01), "balanced_accuracy": 0.5}
    assert result["majority"] == guess
    chances = load_model(tmp_path / "run").predict_proba(frame[["dose", "ward"]])
    assert chances[:, 0].mean() == pytest.approx(0.1, abs=0.03)
    report = CliRunner().invoke(pixrex, ["report", result["run"]]).stdout
    assert report.index("balanced accuracy") < report.index("test accuracy")
    assert "guessing the majority" in report
