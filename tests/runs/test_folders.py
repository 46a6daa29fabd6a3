import json
import os
import shutil

import pytest

from pixrex import load_model
from pixrex.errors import DataError, RegexError, RunError
from pixrex.runs.catalog import delete_run, list_runs
from pixrex.runs.process.launching import create_run
from pixrex.runs.process.runner import resume_run, start_run
from pixrex.runs.process.status import become_writer, read_status
from pixrex.runs.store.folder import RunFolder, runs_home
from tests.runs.breaks import broken_off
from tests.runs.samples import contents, tiny


@pytest.fixture
def settings(strokes_csv):
    return tiny("select", strokes_csv)


@pytest.fixture
def run(tiny_runs, tmp_path):
    return shutil.copytree(tiny_runs["select"], tmp_path / "run")


def test_a_new_run_overwrites_nothing(settings, run, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / ".hidden").write_text("mine")
    (tmp_path / "link").symlink_to(run)
    before = contents(tmp_path)
    refusals = {
        "run": "already holds a run",
        "link": "already holds a run",
        "notes": "not an empty folder",
        "notes/.hidden": "not an empty folder",
        "notes/.hidden/below": "No run can be made",
    }
    for name, message in refusals.items():
        with pytest.raises(RunError, match=message):
            start_run(settings, tmp_path / name)
    assert contents(tmp_path) == before


def test_runs_begun_in_one_second_have_their_own_folders(settings):
    folders = [create_run(settings) for _ in range(3)]
    assert len({folder.path for folder in folders}) == 3
    assert all(RunFolder.open(folder.name) == folder for folder in folders)


def test_a_refused_run_leaves_nothing_behind(settings, strokes_csv, tmp_path):
    (tmp_path / "empty").mkdir()
    for out in None, tmp_path / "new", tmp_path / "empty":
        with pytest.raises(DataError):
            start_run(settings.changed(data="absent.csv"), out)
    with pytest.raises(RegexError):
        start_run(tiny("evolve", strokes_csv, schedule=["2:inject=(1"]), tmp_path / "empty")
    assert list(tmp_path.rglob("*")) == [tmp_path / "empty"]
    assert not list(runs_home().iterdir())


def test_a_second_writer_is_refused(settings, tmp_path):
    folder = broken_off(settings, tmp_path / "run")
    before = contents(folder.path)
    with become_writer(folder):
        for intrude in lambda: resume_run(folder), lambda: delete_run(folder.path):
            with pytest.raises(RunError, match="being written by another process"):
                intrude()
    assert contents(folder.path) == before


@pytest.mark.parametrize(
    ("name", "read"), [("run.json", RunFolder.open), ("model.json", load_model)]
)
def test_a_newer_format_is_named(name, read, run):
    (run / name).write_text(json.dumps({"format": 99, "all else": "is new"}))
    with pytest.raises(RunError, match="format 99, from a newer pixrex"):
        read(run)


def test_a_model_needs_its_two_files_alone(run, tmp_path):
    (tmp_path / "model").mkdir()
    for path in run.glob("model*"):
        shutil.copy(path, tmp_path / "model")
    folder = RunFolder(run)
    predicted = load_model(tmp_path / "model").predict(folder.split().test.values)
    assert predicted.tolist() == folder.predictions().tolist()


def test_an_unfinished_run_has_no_model(settings, tmp_path):
    with pytest.raises(RunError, match=r"no model yet.* pixrex resume '.*my run'"):
        load_model(broken_off(settings, tmp_path / "my run").path)


def test_a_changed_value_in_the_copy_of_the_data_is_noticed(run):
    path = run / "data" / "train_values.npy"
    path.write_bytes(path.read_bytes()[:-1] + b"\xff")
    with pytest.raises(RunError, match="its copy of the data has changed"):
        resume_run(RunFolder.open(run), 6)
    assert "has changed" in read_status(RunFolder(run)).message


def test_the_listing_has_every_run_newest_first(settings, run, tmp_path):
    broken_off(settings, tmp_path / "deep" / "er" / "stopped")
    damaged = shutil.copytree(run, tmp_path / "damaged")
    (damaged / "run.json").write_text("{")
    os.utime(damaged, (0, 0))
    (tmp_path / "foreign").mkdir()
    (tmp_path / "foreign" / "run.json").write_text('{"status": "COMPLETED"}')
    live = create_run(settings, tmp_path / "live")
    with become_writer(live):
        listed = list_runs(tmp_path)
    assert [(each.name, each.status.state, each.generation) for each in listed] == [
        ("live", "starting", None),
        ("stopped", "stopped", 2),
        ("run", "finished", 4),
        ("damaged", "damaged", None),
    ]
    assert listed[2].test_accuracy == RunFolder(run).result().as_json()["test_accuracy"]
    assert "run.json is damaged" in listed[3].status.message
    assert list_runs() == []


def test_a_run_is_deleted_whole_even_if_damaged(run):
    (run / "run.json").write_text("")
    (run / "data" / ".train_values.npy.partial").write_text("")
    assert delete_run(run) == []
    assert not run.exists()


def test_deleting_spares_what_pixrex_did_not_write(run):
    mine = [run / "data" / "train_scans.npy", run / "report.html"]
    for path in mine:
        path.write_text("mine")
    assert delete_run(run) == [run / "data", run / "report.html"]
    assert sorted(contents(run)) == mine


def test_nothing_but_a_run_is_deleted(run, tmp_path):
    (tmp_path / "run.json").write_text('{"format": 1}')
    (tmp_path / "result.json").write_text("mine")
    before = contents(tmp_path)
    for path in tmp_path, run / "data", run / "run.json", tmp_path / "absent":
        with pytest.raises(RunError, match="not a run"):
            delete_run(path)
    assert contents(tmp_path) == before
