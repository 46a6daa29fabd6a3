"""Whatever happens to any file of a run, each command works as before or names the damage."""

import json
import shutil
from pathlib import Path

import pytest

from pixrex.runs.store.folder import RunFolder
from pixrex.storage import write_json
from tests.cli.calling import call, output
from tests.runs.samples import TINY, outcome, write_strokes

DAMAGE = {
    "missing": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "zeroed": lambda path: path.write_bytes(b"\0" * 50 + b"\n"),
    "other JSON": lambda path: path.write_text("{}\n"),
}


def answers(run, data):
    """What each command says, less what depends on the clock; None for a refusal."""
    found = {}
    for name, *rest in ["predict", data], ["report", "--json"], ["resume", "--json"]:
        called = call(name, run, *rest)
        if called.exit_code:
            assert (called.exit_code, called.stdout) == (2, "")
            assert str(run) in called.stderr.splitlines()[-1]
        elif name == "predict":
            found[name] = called.stdout
        else:
            printed = json.loads(called.stdout)
            found[name] = printed["test_accuracy"], printed.get("patterns", printed.get("weights"))
    output("runs", run)
    return found


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("kind", TINY)
def test_every_file(kind, finished, tiny_runs, tmp_path):
    original = shutil.copytree(tiny_runs[kind], tmp_path / "original")
    data = write_strokes(tmp_path / "few.csv", count=6)
    expected = answers(original, data)
    files = [path.relative_to(original) for path in sorted(original.rglob("*.*"))]
    files = [name for name in files if name.stem not in ("000000", "000001", "000002", "000003")]
    if not finished:
        (original / "result.json").unlink()
        files.remove(Path("result.json"))
    # Each file meets each damage in one of the four cases.
    offset = 2 * finished + list(TINY).index(kind)
    for number, name in enumerate(files):
        damage = list(DAMAGE)[(number + offset) % len(DAMAGE)]
        run = shutil.copytree(original, tmp_path / str(number))
        DAMAGE[damage](run / name)
        found = answers(run, data)
        if not (finished and (run / "result.json").exists() and name.name != "result.json"):
            found.pop("report", None)
        assert found == {command: expected[command] for command in found}, (name, damage)


@pytest.mark.parametrize("lost", [["model.json"], ["checkpoint.json", "setup.json"], ["data"]])
def test_what_is_deleted_is_made_again(lost, tiny_runs, tmp_path):
    run = shutil.copytree(tiny_runs["evolve"], tmp_path / "run")
    for name in ["result.json", *lost]:
        (run / name).rename(tmp_path / name)
    output("resume", run)
    assert outcome(run) == outcome(tiny_runs["evolve"])


def test_a_run_from_a_newer_pixrex(tiny_runs, tmp_path):
    run = shutil.copytree(tiny_runs["evolve"], tmp_path / "run")
    write_json(run / "run.json", RunFolder(run).manifest() | {"format": 99})
    for words in ["resume"], ["report"], ["stop"], ["match", "1"], ["select"]:
        called = call(*words, run)
        assert (called.exit_code, "Upgrade pixrex" in called.stderr) == (2, True)
    assert "Upgrade pixrex" in output("runs", tmp_path)
