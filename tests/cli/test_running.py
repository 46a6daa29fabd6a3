import json
import shlex
import shutil

import pytest

from pixrex.runs.process.commands import send
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.history import Record
from pixrex.settings.kinds import as_command, as_toml
from pixrex_app.cli import COMMANDS
from tests.cli.calling import call, output, refusal
from tests.runs.samples import TINY, outcome, tiny

SHARED_KEYS = {"run", "seed", "n_train", "n_test", "n_features", "generations", "evaluations"}
SHARED_KEYS |= {"seconds", "test_accuracy", "baseline_accuracy"}
KEYS = {
    "evolve": SHARED_KEYS | {"patterns"},
    "select": SHARED_KEYS | {"selected", "selected_indices", "weights", "train_score"},
}


def words_of(settings):
    return shlex.split(as_command(settings))[1:]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert f"Usage: pixrex {name}" in output(name, "--help")


@pytest.mark.parametrize("kind", TINY)
def test_json_is_all_that_goes_to_standard_output(kind, strokes_csv, pixrex_home):
    called = call(*words_of(tiny(kind, strokes_csv)), "--json")
    result = json.loads(called.stdout)
    assert KEYS[kind] <= result.keys()
    assert "generation 4/4" in called.stderr
    assert "\x1b" not in called.stderr
    (run,) = (pixrex_home / "runs").iterdir()
    assert json.loads(output("resume", run.name, "--json")) == result


@pytest.mark.parametrize("kind", TINY)
def test_a_pipe_gets_whole_lines(kind, tiny_runs, tmp_path):
    run = shutil.copytree(tiny_runs[kind], tmp_path / ("long " * 30 + "name"))
    for command in "resume", "report", "runs":
        lines = output(command, run).splitlines()
        assert any(str(run) in line for line in lines)
        assert all(line == line.rstrip() for line in lines)


@pytest.mark.parametrize("kind", TINY)
def test_the_command_and_the_file_replay_a_steered_run(kind, strokes_csv, tmp_path):
    folder = RunFolder(tmp_path / "steered")
    commands = [("population", "10"), ("stagnation", "50"), ("stagnation", ""), ("finish", "")]
    commands[:0] = [("inject", "1{2,}(0|10)$"), ("adopt", "0+1@columns")] * (kind == "evolve")

    def steer(event):
        if isinstance(event, Record):
            send(folder, *commands[event.generation])

    start_run(
        tiny(kind, strokes_csv, generations=20, islands=2, stratify=False), folder.path, steer
    )
    settings, config = folder.settings(), tmp_path / "replay.toml"
    assert len(settings.schedule) == len(commands)
    config.write_text(as_toml(settings))
    output(*words_of(settings), "--out", tmp_path / "by command")
    output(kind, "--config", config, "--out", tmp_path / "by file")
    assert outcome(tmp_path / "by command") == outcome(tmp_path / "by file") == outcome(folder.path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["evolve", "--population", "1"], "whole number from 2 to 100,000"),
        (["evolve", "--mutation-rate", "nan"], "number from 0 to 1"),
        (["evolve", "--preset", "blag"], "blog-rows"),
        (["evolve", "--at", "soon"], "GENERATION:NAME=VALUE"),
        (["evolve", "--config", "absent.toml"], "absent.toml cannot be read"),
        (["evolve", "absent.csv"], "absent.csv is not a file"),
        (["resume", "absent"], "absent is not a run"),
        (["stop", "."], "has no run.json"),
        (["runs", "absent"], "absent is not a folder"),
        (["runs", "--delete"], "Name the runs"),
    ],
)
def test_bad_input_is_named(words, message):
    assert message in refusal(*words)


def test_runs_lists_and_deletes_by_name(tiny_runs, pixrex_home):
    assert "no runs" in call("runs").stderr
    assert json.loads(output("runs", "--json")) == []
    for kind, run in tiny_runs.items():
        shutil.copytree(run, pixrex_home / "runs" / f"[bold]{kind}")
    lines = output("runs").splitlines()
    assert lines[1].split()[:5] == ["[bold]select", "select", "strokes.csv", "finished", "4/4"]
    output("runs", "--delete", "[bold]select")
    (listed,) = json.loads(output("runs", "--json"))
    assert (listed["kind"], listed["state"]) == ("evolve", "finished")
    assert (
        listed["test_accuracy"] == RunFolder.open(listed["run"]).result().as_json()["test_accuracy"]
    )
