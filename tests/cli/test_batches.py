import json
import os
import signal

import pytest

from pixrex.runs.catalog import list_runs
from pixrex.runs.sweeps.comparison import Estimate
from pixrex_app.render.intervals import interval_plot
from tests.cli.calling import call, output, refusal, spawn, table
from tests.runs.batches import outcomes, write_sweep
from tests.runs.breaks import hears_ctrl_c, wait_until

pytestmark = pytest.mark.usefixtures("workers_here")


def test_a_study_prints_a_table_and_a_plot_or_json_or_csv(strokes_csv):
    words = "study", "irrelevant", strokes_csv, "--seeds", 2, "--points", "0,9", "--generations", 1
    called, rows = call(*words), json.loads(output(*words, "--json"))["rows"]
    assert "note: The label is column 38" in called.stderr
    text = called.stdout
    assert f"{rows[-1]['test_accuracy']:.2%} ±" in text
    assert text.count("●") == len(rows) == 6
    written = table(*words, "--csv")
    assert [float(row["kept_high"]) for row in written] == [row["kept_high"] for row in rows]
    assert output(*words, charset="ascii").isascii()


def test_a_sweep_with_a_failure_prints_the_rest_and_exits_1(strokes_csv, tmp_path):
    called = call("sweep", write_sweep(tmp_path, strokes_csv, {"keep": ["p1", "[red]x"]}))
    assert called.exit_code == 1
    assert "\np1 " in called.stdout
    assert "There is no feature '[red]x'" in called.stderr


def test_notes_on_the_data_outlast_the_runs(strokes_csv, tmp_path):
    path = write_sweep(tmp_path, strokes_csv, {"elite": [1]}, seeds=1, test=str(strokes_csv))
    for called in call("sweep", path), call("sweep", path, "--json"):
        assert called.stderr.count("in the training data too") == 1
    assert any("in the training data too" in note for note in json.loads(called.stdout)["notes"])


def test_bad_usage_is_refused(tmp_path):
    assert "cannot be read" in refusal("sweep", tmp_path / "absent.toml")
    assert "optimality" in refusal("study", "optimal")
    assert "whole numbers" in refusal("study", "levels", "--points", "2.5")
    assert "--json or --csv" in refusal("study", "levels", "--json", "--csv")
    assert "jobs cannot be" in refusal("study", "levels", "--jobs", "many")


def test_a_killed_sweep_leaves_no_worker_and_goes_on_mid_run(strokes_csv, tmp_path):
    path = write_sweep(tmp_path, strokes_csv, {"generations": [150]}, seeds=1)
    process = spawn("sweep", path, "--out", tmp_path / "broken")
    wait_until(lambda: list(tmp_path.glob("broken/*/checkpoint.json")))
    process.kill()
    process.communicate(timeout=60)  # which waits for all processes that hold the pipes
    assert [run.status.state for run in list_runs(tmp_path / "broken")] == ["interrupted"]
    for name in "broken", "whole":
        output("sweep", path, "--out", tmp_path / name)
    assert outcomes(tmp_path / "broken") == outcomes(tmp_path / "whole")


def test_ctrl_c_while_the_workers_start_is_quiet(strokes_csv, tmp_path):
    path = write_sweep(tmp_path, strokes_csv, {"generations": [10**6]}, seeds=1)
    process = spawn("sweep", path, start_new_session=True, preexec_fn=hears_ctrl_c)
    next(line for line in process.stderr if line.startswith("note:"))
    os.killpg(process.pid, signal.SIGINT)  # a terminal sends it to the workers too
    said = process.stderr.read()
    assert (process.wait(60), "Traceback" in said) == (130, False)
    assert said.endswith("The same command goes on from here.\n")


def test_a_cause_of_failure_is_given_once(tmp_path):
    said = refusal("sweep", write_sweep(tmp_path, "absent.csv", {"elite": [0, 1]}))
    assert (said.count("failed: absent.csv"), said.count("failed likewise")) == (1, 3)


def test_intervals_share_an_axis_that_stops_at_its_limits():
    rows = [(["a"], Estimate(2, -5, 4)), (["bb"], Estimate(10, None, None))]
    plot = interval_plot(rows, 15, ascii=True, limits=(0, 100))
    assert plot.plain.split("\n") == [
        "a  |--o--",
        "bb |          o",
        "   +-----------",
        "    0        10",
    ]
