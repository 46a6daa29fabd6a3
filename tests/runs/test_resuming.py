import shutil
from dataclasses import replace

import numpy as np
import pytest

from pixrex import load_model
from pixrex.errors import RunError, SettingsError
from pixrex.runs.process import checkpointing
from pixrex.runs.process.commands import STOP, Stopped, pending_commands, send
from pixrex.runs.process.launching import create_run
from pixrex.runs.process.pace import Pace, Throttle
from pixrex.runs.process.runner import resume_run, start_run
from pixrex.runs.process.status import Status, read_status
from pixrex.runs.store import history
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.history import History, Record
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import with_preset
from pixrex.storage import write_document
from tests.cli.calling import output, refusal
from tests.runs.breaks import broken_off, interrupt_after
from tests.runs.samples import TINY, contents, outcome, tiny, write_strokes

_ISLANDS = {"islands": 2, "migration_interval": 2, "similarity_penalty": 0.3}
_ACTIONS = ["1:inject=10+1", "2:adopt=0{2}1@columns", "3:length_penalty=0.05", "4:population=9"]
_RULE_ACTIONS = ["1:inject=1{3}", "3:adopt=111@columns:0-5,1-4", "5:polish=4", "9:adopt=01+$"]
VARIETIES = {
    "actions": ("evolve", {"schedule": _ACTIONS, "classifier": "knn", **_ISLANDS}),
    "rules": ("rules", {"schedule": _RULE_ACTIONS, **_ISLANDS}),
    "entropy": ("evolve", {"fitness": "entropy", "classifier": "linear", "parents": "roulette"}),
    "stagnation": ("select", {"stagnation": 2, "generations": 30}),
    "weights": ("select", {"weights": "continuous", "schedule": ["2:elite=0"], **_ISLANDS}),
    "frequency": ("select", {"weights": "frequency", "validation_share": 0.2}),
    "paper": ("select", {"preset": "paper"}),
    "sffs": ("select", {"method": "sffs", "max_features": 3}),
    "random": ("select", {"method": "random"}),
}


@pytest.fixture
def checkpoint_always(monkeypatch):
    monkeypatch.setattr(checkpointing, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(checkpointing, "CHECKPOINT_SHARE", 1)


def assert_survives_breaks(settings, tmp_path):
    last = start_run(settings, tmp_path / "unbroken").as_json()["generations"]
    folder = broken_off(settings, tmp_path / "broken", 0)
    for generation in range(1, last + 1, 1 + last // 6):
        with pytest.raises(KeyboardInterrupt):
            resume_run(folder, observer=interrupt_after(generation))
    assert read_status(folder).state == "stopped"
    resume_run(folder)
    assert outcome(folder.path) == outcome(tmp_path / "unbroken")


@pytest.mark.usefixtures("checkpoint_always")
@pytest.mark.parametrize("variety", VARIETIES)
def test_break_after_break_changes_nothing(variety, strokes_csv, tmp_path):
    kind, values = VARIETIES[variety]
    assert_survives_breaks(tiny(kind, strokes_csv, **values), tmp_path)


@pytest.mark.usefixtures("checkpoint_always")
@pytest.mark.parametrize("preset", ["blog", "blog-rows"])
def test_the_blog_presets_survive_breaks(preset, tmp_path):
    values = {"preset": preset, "limit": 200, "population": 48, "baselines": False}
    assert_survives_breaks(with_preset(EvolveSettings, values), tmp_path)


@pytest.mark.usefixtures("checkpoint_always")
def test_pruning_survives_breaks(tiny_runs, tmp_path):
    assert_survives_breaks(tiny("select", tiny_runs["evolve"], max_features=2), tmp_path)


@pytest.mark.parametrize("kind", TINY)
def test_a_time_limit_is_recorded_where_it_fell(kind, strokes_csv, tmp_path):
    settings = tiny(kind, strokes_csv, generations=9, schedule=["3:time_limit=1e-9"])

    def interrupt_at_the_end(event):
        if getattr(event, "state", None) == "finishing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        start_run(settings, tmp_path / "run", interrupt_at_the_end)
    folder = RunFolder.open(tmp_path / "run")
    result = resume_run(folder).as_json()
    assert (result["generations"], result["stop_reason"]) == (2, "time limit")

    # On a machine so slow that the limit would fall at once, the replay is still the same.
    start_run(folder.settings().changed(time_limit=1e-9), tmp_path / "replay")
    assert outcome(tmp_path / "replay") == outcome(folder.path)

    assert resume_run(folder, 5).as_json()["generations"] == 5
    assert "time_limit" not in str(folder.settings().non_defaults())


def test_time_spent_before_a_break_counts_toward_the_limit(strokes_csv, tmp_path):
    folder = broken_off(tiny("select", strokes_csv, time_limit=1000), tmp_path / "run")
    checkpoint = folder.checkpoint()
    write_document(folder.path / "checkpoint.json", checkpoint | {"seconds": 1000})
    assert resume_run(folder).as_json()["stop_reason"] == "time limit"


@pytest.mark.parametrize("kind", TINY)
def test_an_extended_run_is_a_longer_run(kind, tiny_runs, strokes_csv, tmp_path):
    folder = RunFolder.open(shutil.copytree(tiny_runs[kind], tmp_path / "extended"))
    resume_run(folder, 7)
    start_run(tiny(kind, strokes_csv, generations=7), tmp_path / "longer")
    extended, longer = outcome(folder.path), outcome(tmp_path / "longer")
    assert extended["result"] == longer["result"]
    assert extended["scores"] == longer["scores"]
    assert len(list(folder.path.glob("model-*.npz"))) == 1

    start_run(folder.settings(), tmp_path / "replay")
    assert outcome(tmp_path / "replay") == extended


def test_extending_lifts_the_rule_that_ended_the_run(strokes_csv, tmp_path):
    settings = tiny("select", strokes_csv, generations=100, stagnation=1)
    result = start_run(settings, tmp_path / "run").as_json()
    assert result["stop_reason"] == "stagnation"
    total = result["generations"] + 4
    assert resume_run(RunFolder.open(tmp_path / "run"), total).as_json()["generations"] == total


def test_a_finished_run_is_left_alone_unless_there_is_more_to_do(tiny_runs, tmp_path):
    folder = RunFolder.open(shutil.copytree(tiny_runs["select"], tmp_path / "run"))
    before, result = contents(folder.path), folder.result().as_json()
    assert resume_run(folder).as_json() == resume_run(folder, 4).as_json() == result
    assert contents(folder.path) == before
    with pytest.raises(SettingsError, match="bred 4 generations already"):
        resume_run(folder, 3)
    assert (folder.result().as_json(), read_status(folder).state) == (result, "finished")


@pytest.mark.parametrize("moment", ["loading", "running", "finishing"])
def test_a_stop_ends_one_process_only(moment, tiny_runs, strokes_csv, tmp_path):
    folder = RunFolder(tmp_path / "run")

    def stop(event):
        if getattr(event, "state", None) == moment:
            send(folder, STOP)

    with pytest.raises(Stopped):
        start_run(tiny("evolve", strokes_csv), folder.path, stop)
    assert read_status(folder).state == "stopped"
    resume_run(folder)
    assert outcome(folder.path) == outcome(tiny_runs["evolve"])


def test_a_pause_lasts_as_long_as_its_holder(tiny_runs, strokes_csv, tmp_path):
    folder = create_run(tiny("select", strokes_csv), tmp_path / "run")
    throttle, held_after = Throttle(folder, Pace(hold_at=2)), []

    def step_once_and_leave(event):
        if getattr(event, "state", None) == "paused":
            held_after.append(folder.history.latest().generation)
            throttle.set(Pace(hold_at=3))
            if len(held_after) == 2:
                throttle.close()

    resume_run(folder, observer=step_once_and_leave)
    assert held_after == [1, 2]
    assert outcome(folder.path) == outcome(tiny_runs["select"])


def test_a_command_that_cannot_be_applied_is_reported_and_dropped(tiny_runs, strokes_csv, tmp_path):
    folder = broken_off(tiny("evolve", strokes_csv), tmp_path / "run")
    with pytest.raises(SettingsError, match="seed cannot change mid-run"):
        send(folder, "seed", "1")
    send(folder, "inject", r"(1)\1")
    events = []
    resume_run(folder, observer=events.append)
    assert any(isinstance(each, Status) and "Not applied" in each.message for each in events)
    assert not pending_commands(folder)
    assert outcome(folder.path) == outcome(tiny_runs["evolve"])


@pytest.mark.parametrize("ending", [("finish", "user"), ("time_limit", "1e-9")])
def test_a_finish_waits_for_the_change_before_it(ending, strokes_csv, tmp_path):
    folder = broken_off(tiny("evolve", strokes_csv, baselines=False), tmp_path / "run", 1)
    send(folder, "adopt", "0{2}1@columns")
    send(folder, *ending)
    result = resume_run(folder).as_json()
    assert "0{2}1" in [pattern["regex"] for pattern in result["patterns"]]
    assert "adopt=0{2}1@columns" in folder.history.latest().changes


def test_a_change_after_the_last_generation_is_refused(strokes_csv, tmp_path):
    def send_late(event):
        if isinstance(event, Record) and event.generation == 4:
            send(folder, "elite", "1")
        events.append(event)

    folder, events = RunFolder(tmp_path / "run"), []
    start_run(tiny("select", strokes_csv), folder.path, send_late)
    assert any("after the last generation" in getattr(each, "message", "") for each in events)
    assert folder.settings().schedule == ()


@pytest.mark.parametrize("kind", TINY)
def test_changed_data_is_noticed_and_moved_data_is_not_needed(kind, tiny_runs, tmp_path):
    data = write_strokes(tmp_path / "strokes.csv")
    folder = broken_off(tiny(kind, data), tmp_path / "run")
    original = data.read_text(encoding="utf-8")
    for changed in original.replace(",NA\n", ",NB\n", 1), original.replace(",1,", ",2,", 1), "":
        data.write_text(changed, encoding="utf-8")
        with pytest.raises(RunError, match="has changed since the run began"):
            resume_run(folder)
    data.unlink()
    resume_run(folder)
    assert outcome(folder.path)["scores"] == outcome(tiny_runs[kind])["scores"]


def test_a_run_resumes_from_another_place_and_working_folder(tiny_runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_strokes(tmp_path / "strokes.csv")
    moved = broken_off(tiny("select", "strokes.csv"), "run").path.rename(tmp_path / "moved")
    monkeypatch.chdir(moved)
    assert resume_run(RunFolder.open(".")).as_json()["data"] == str(tmp_path / "strokes.csv")
    assert outcome(moved)["scores"] == outcome(tiny_runs["select"])["scores"]


@pytest.mark.parametrize("classifier", ["svm", "linear", "knn"])
def test_a_loaded_model_predicts_what_the_run_scored(classifier, strokes_csv, tmp_path):
    result = start_run(
        tiny("evolve", strokes_csv, classifier=classifier), tmp_path / "run"
    ).as_json()
    folder, model = RunFolder.open(tmp_path / "run"), load_model(tmp_path / "run")
    test = folder.split().test
    assert model.predict(test.images).tolist() == folder.predictions().tolist()
    assert [model.predict(image)[0] for image in test.images] == folder.predictions().tolist()
    assert np.mean(model.predict(test.values) == test.labels) == result["test_accuracy"]


def test_snapshots_stay_bounded_and_spread(tiny_runs, tmp_path, monkeypatch):
    monkeypatch.setattr(history, "RECENT_SNAPSHOTS", 10)
    monkeypatch.setattr(history, "OLDER_SNAPSHOTS", 8)
    source, kept = History(tiny_runs["select"]), History(tmp_path)
    record, snapshot = source.latest(), source.snapshot(0)
    for number in range(500):
        kept.append(record._replace(generation=number), replace(snapshot, number=number))
        assert len(kept.snapshot_numbers()) <= 10 + 8 + history.THINNING_INTERVAL
    numbers = kept.snapshot_numbers()
    assert numbers[:3] == [0, 64, 128]
    assert numbers[-10:] == list(range(490, 500))
    assert len(kept.records()) == 500
    assert kept.latest().generation == 499


def test_a_half_written_line_is_not_history(tiny_runs, tmp_path):
    folder = RunFolder(shutil.copytree(tiny_runs["select"], tmp_path / "run"))
    records, offset = folder.history.records_from(0)
    with (folder.path / "history.jsonl").open("a") as file:
        file.write('{"generation": 5, "pla')
    assert folder.history.records_from(offset) == ([], offset)
    assert isinstance(folder.history.latest(), Record)
    assert folder.history.latest() == records[-1]
    folder.history.cut_back(5)
    assert folder.history.size() == offset


def test_a_run_is_resumed_on_other_jobs_to_the_same_result(tiny_runs, strokes_csv, tmp_path):
    folder = broken_off(tiny("evolve", strokes_csv), tmp_path / "run")
    assert "jobs cannot be 'many'" in refusal("resume", folder.path, "--jobs", "many")
    output("resume", folder.path, "--jobs", 2)
    assert folder.settings().jobs == 2
    assert outcome(folder.path) == outcome(tiny_runs["evolve"])
