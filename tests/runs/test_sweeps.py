import csv
import multiprocessing
import shutil
import statistics

import pytest
from scipy import stats

from pixrex.errors import PixrexError, RunError
from pixrex.runs.catalog import list_runs
from pixrex.runs.process.runner import resume_run, start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.sweeps import Sweep
from pixrex.runs.sweeps.batch import Progress, Trial, batch_folder
from pixrex.runs.sweeps.comparison import estimate
from pixrex.runs.sweeps.local_workers import LocalWorkers
from pixrex.storage import read_json, write_json
from tests.runs.batches import outcomes, write_sweep
from tests.runs.samples import contents, outcome, tiny, write_strokes

GRID = {"max_features": [2, 12]}


@pytest.fixture
def sweep(tmp_path, strokes_csv, workers_here):
    def run(grid=GRID, out="out", data=strokes_csv, observer=lambda event: None, **fixed):
        path = write_sweep(tmp_path, data, grid, **fixed)
        return Sweep.read(str(path)).run(out and tmp_path / out, observer)

    return run


@pytest.mark.parametrize("kind", ["select", "evolve"])
def test_each_run_is_the_run_of_its_settings(sweep, strokes_csv, tmp_path, kind):
    found = sweep({"elite": [0, 3]}, kind=kind, seeds=[7])
    alone = tiny(kind, strokes_csv, elite=3, seed=7, validation_share=0.15)
    alone = alone.changed(grid=None) if kind == "evolve" else alone  # the name is the table's
    start_run(alone, tmp_path / "alone")
    assert outcome(found.folder / "elite=3,seed=7") == outcome(tmp_path / "alone")
    assert [run.status.state for run in list_runs(found.folder)] == ["finished"] * 2


def test_the_ranking_follows_validation_and_never_the_test(sweep, tmp_path):
    sweep({"elite": [0, 1, 2]})
    for elite, (validation, test) in enumerate([(0.5, 0.6), (0.9, 0.1), (0.5, 1.0)]):
        for path in tmp_path.glob(f"out/elite={elite},*/result.json"):
            scores = {"validation_accuracy": validation, "test_accuracy": test}
            write_json(path, read_json(path) | scores)
    ranked = sweep({"elite": [0, 1, 2]})
    assert [row.labels["elite"] for row in ranked.rows] == [1, 0, 2]
    assert ranked.about["best"] == {"elite": 1}


def test_the_files_hold_the_means_of_the_runs(sweep, tmp_path):
    sweep()
    with (tmp_path / "out" / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["max_features"] for row in rows] == ["12", "2"]
    runs = map(read_json, tmp_path.glob("out/max_features=2,*/result.json"))
    assert float(rows[1]["test_accuracy"]) == statistics.mean(r["test_accuracy"] for r in runs)


def test_intervals_agree_with_scipy():
    values = [0.91, 0.95, 0.9, 0.97]
    assert estimate(values, "share")[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert estimate([1, 1, 0, 1], "rate")[1:] == pytest.approx(
        stats.binomtest(3, 4).proportion_ci(method="wilson")
    )
    assert (estimate([2, None], "count"), estimate([None], "count")) == ((2, None, None), None)


def test_a_sweep_goes_on_at_home_and_can_grow(sweep):
    def interrupt(event):
        if isinstance(event, Progress) and event.done == 2:
            folders.append(event.folder)
            raise KeyboardInterrupt

    folders = []
    with pytest.raises(KeyboardInterrupt):
        sweep(out=None, observer=interrupt)
    written = {path: path.stat().st_mtime_ns for path in folders[0].glob("*/result.json")}
    larger = {"max_features": [2, 6, 12]}
    assert sweep(larger, out=None).folder == folders[0]
    assert len(written) == 2
    assert all(path.stat().st_mtime_ns == then for path, then in written.items())
    assert outcomes(folders[0]) == outcomes(sweep(larger).folder)


def test_a_moved_sweep_needs_no_new_runs(sweep, tmp_path):
    first = sweep(time_limit=1e-9)
    shutil.move(tmp_path / "out", tmp_path / "moved")
    assert sweep(out="moved", time_limit=1e-9).rows == first.rows


def test_failures_are_listed_and_tried_again(sweep, strokes_csv, tmp_path):
    shutil.copy(strokes_csv, tmp_path / "a.csv")
    grid = {"data": ["a.csv", "late.csv"], "neighbours": [1, 5000]}
    found = sweep(grid, seeds=1)
    assert [row.labels for row in found.rows] == [{"data": "a.csv", "neighbours": 1}]
    assert ["fewer neighbours" in error for _, error in found.failures] == [True, False, False]
    assert sorted(run.status.state for run in list_runs(found.folder)) == ["failed", "finished"]
    shutil.copy(strokes_csv, tmp_path / "late.csv")
    assert len(sweep(grid, seeds=1).rows) == 2


def test_a_row_that_lacks_a_seed_ranks_last(sweep, tmp_path):
    sweep()
    (tmp_path / "out" / "max_features=12,seed=0" / "result.json").write_text("{")
    found = sweep()
    assert [(row.labels["max_features"], row.seeds) for row in found.rows] == [(2, 2), (12, 1)]
    assert "damaged" in found.failures[0].error


def test_combinations_that_conflict_are_skipped(sweep):
    found = sweep({"method": ["ga", "sffs"], "weights": [2, 3]}, seeds=1, max_features=2)
    assert (len(found.rows), found.failures) == (3, [])
    assert found.about["skipped"][0]["settings"] == "method = sffs, weights = 3"


@pytest.mark.parametrize("data", ["own.csv", "~/own.csv"])
def test_other_settings_or_data_are_never_mixed_in(sweep, tmp_path, monkeypatch, data):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_strokes(tmp_path / "own.csv")
    before = contents(sweep(data=data, seeds=1).folder)
    with pytest.raises(RunError, match=r"other settings or data \(generations\)"):
        sweep(data=data, generations=9)
    write_strokes(tmp_path / "own.csv", seed=1)
    with pytest.raises(RunError, match=r"has changed .* --out"):
        sweep(data=data)
    assert contents(tmp_path / "out") == before


def test_prunings_of_two_banks_are_never_mixed(sweep, tiny_runs, tmp_path):
    parent = RunFolder(shutil.copytree(tiny_runs["evolve"], tmp_path / "parent"))
    sweep(data=parent.path, seeds=1)
    assert sweep(data=parent.path, seeds=2).failures == []
    before, bank = contents(tmp_path / "out"), parent.result().as_json()["patterns"]
    assert resume_run(parent, 30).as_json()["patterns"] != bank
    with pytest.raises(RunError, match=r"bank of .*parent has changed .* --out"):
        sweep(data=parent.path, seeds=3)
    assert contents(tmp_path / "out") == before


def test_another_sweep_never_replaces_the_table(sweep, tmp_path):
    before = contents(sweep(seeds=1).folder)
    with pytest.raises(RunError, match="holds the results of other runs"):
        sweep({"max_features": [6]}, seeds=1, generations=9)
    assert contents(tmp_path / "out") == before
    at_home = sweep(out=None, seeds=1).folder
    assert sweep({"max_features": [6]}, out=None, seeds=1).folder == at_home


def test_a_run_that_was_extended_or_steered_is_left_out(sweep, tmp_path):
    sweep(seeds=1)
    resume_run(RunFolder.open(tmp_path / "out" / "max_features=2,seed=0"), 6)
    events = []
    found = sweep(seeds=1, observer=events.append)
    assert [row.labels["max_features"] for row in found.rows] == [12]
    assert (events[0].done, "steered or extended" in events[1].latest.error) == (1, True)
    with pytest.raises(RunError, match="Every run failed"):
        sweep(seeds=1, at="2:elite=0")


def test_a_damaged_copy_of_the_rows_fails_its_own_run_only(sweep, tmp_path):
    run = sweep().folder / "max_features=2,seed=0"
    (run / "result.json").unlink()
    values = run / "data" / "train_values.npy"
    values.write_bytes(values.read_bytes()[:-1] + b"\xff")
    assert [name for name, error in sweep().failures if "damaged" in error] == [run.name]


def test_a_sweep_is_not_taken_for_a_run(sweep):
    with pytest.raises(RunError, match="is a sweep or a study, not one run"):
        RunFolder.open(sweep(seeds=1).folder)


def test_a_folder_that_is_busy_or_not_ours_is_refused(sweep, tmp_path):
    with batch_folder(tmp_path / "out", ""), pytest.raises(RunError, match="another process"):
        sweep()
    with pytest.raises(RunError, match="not a sweep or a study"):
        sweep(out=".")


@pytest.mark.parametrize(
    ("grid", "fixed", "message"),
    [
        ({}, {}, "has no grid"),
        ({"populaton": [4]}, {}, "Did you mean population"),
        ({"population": [8, 1]}, {}, "population cannot be 1"),
        ({"population": 8}, {}, "needs a list"),
        ({"max-features": [2], "max_features": [3]}, {}, "in the grid twice"),
        (GRID, {"kind": "evolve"}, 'begin the file with kind = "select"'),
        (GRID, {"elite": [0, 1]}, r"move it under \[grid\]"),
        ({"seed": [1, 2]}, {}, "Put seeds above"),
        (GRID, {"seeds": 0}, "seeds cannot be 0"),
        (GRID, {"seeds": 10**9}, "limit is 10,000"),
        (GRID, {"kind": "selct"}, "no kind of run"),
        (GRID, {"validation_share": 0}, "ranks by validation rows"),
        (GRID, {"limit": 30}, "ranks by validation rows"),
        (GRID, {"data": "absent.csv"}, "is not a file"),
    ],
)
def test_a_bad_sweep_is_refused_and_leaves_nothing(sweep, tmp_path, grid, fixed, message):
    with pytest.raises(PixrexError, match=message):
        sweep(grid, **fixed)
    assert not (tmp_path / "out").exists()


def test_any_values_make_distinct_plain_names(strokes_csv):
    values = ["../a", "../A", "a b", "a-b", "a/b", ["a", "b"], "é", "è", "x" * 300, "x" * 301]
    names = {Trial({"keep": value}, tiny("select", strokes_csv)).name for value in values}
    assert len({name.lower() for name in names}) == len(values)
    assert all("/" not in name and name[0] != "." and len(name) < 140 for name in names)


def test_a_killed_process_fails_its_own_run_only(sweep, monkeypatch):
    class Unlucky(LocalWorkers):
        def submit(self, folder, split, timed):
            task = super().submit(folder, split, timed)
            if folder.name == "max_features=2,seed=0":
                (set(multiprocessing.active_children()) - others).pop().kill()
            return task

    expected = outcomes(sweep(out="here").folder)
    monkeypatch.setattr("pixrex.runs.sweeps.batch.LocalWorkers", Unlucky)
    others = set(multiprocessing.active_children())
    found = sweep(jobs=1)
    assert [run for run, error in found.failures if "killed" in error] == ["max_features=2,seed=0"]
    del expected["max_features=2,seed=0"]
    assert outcomes(found.folder) == expected
    assert set(multiprocessing.active_children()) == others
