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
# The commands that need a file, and so must name its damage: in a finished run, and in another.
NEEDED_BY = {
    "run.json": ("report resume", "report resume"),
    "result.json": ("report resume", ""),
    "model*": ("predict", "predict"),
    "predictions.npy": ("report", ""),
    "data/*": ("report", "report resume"),
    "history.jsonl": ("report", "report resume"),
    "setup.json": ("", "report resume"),
    "checkpoint.json": ("", "resume"),
    "generations/*": ("", "report"),
    "ancestors.jsonl": ("", ""),
    "choices.json": ("", ""),
    "status.json": ("", ""),
    "writer.lock": ("", ""),
}
# A crash can leave a run without these, so every command goes on from what there is.
MAY_BE_MISSING = {"result.json", "history.jsonl", "setup.json", "checkpoint.json", "000004.json"}


def refusals_due(name, damage, finished):
    """The commands that must refuse, each with the words that must be in its error."""
    (commands,) = (each[not finished] for files, each in NEEDED_BY.items() if name.match(files))
    due = dict.fromkeys(commands.split(), name.name)
    match damage, name.name:
        case "missing", "split.json":  # an unfinished run reads its source again
            return {"report": "copy of the data is missing"} if finished else {}
        case "missing", "model.json" if not finished:
            return {"predict": "no model yet"}
        case "missing", lost if lost in MAY_BE_MISSING:
            return {}
        case "cut short", "history.jsonl":
            return {}
    return due


def answers(run, data):
    """What each command says, less what depends on the clock; and the errors of the others."""
    found, errors = {}, {}
    for name, *rest in ["predict", data], ["report", "--json"], ["resume", "--json"]:
        called = call(name, run, *rest)
        if called.exit_code:
            assert (called.exit_code, called.stdout) == (2, "")
            errors[name] = called.stderr.splitlines()[-1]
        elif name == "predict":
            found[name] = called.stdout
        else:
            printed = json.loads(called.stdout)
            found[name] = printed["test_accuracy"], printed.get("patterns", printed.get("weights"))
    output("runs", run)
    return found, errors


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("kind", TINY)
def test_every_file(kind, finished, tiny_runs, tmp_path):
    original = shutil.copytree(tiny_runs[kind], tmp_path / "original")
    data = write_strokes(tmp_path / "few.csv", count=6)
    expected, errors = answers(original, data)
    assert not errors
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
        found, errors = answers(run, data)
        due = refusals_due(name, damage, finished)
        assert errors.keys() == due.keys(), (name, damage, errors)
        for command, words in due.items():
            assert words in errors[command] and str(run) in errors[command]
        if not finished or name.name == "result.json":  # it then reports on the search so far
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
