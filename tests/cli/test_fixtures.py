"""Runs that an earlier pixrex wrote stay usable. scripts/make_fixtures.py makes them."""

import json
import shutil
from pathlib import Path

import pytest

from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, table
from tests.runs.samples import contents

FIXTURES = Path(__file__).parents[1] / "fixtures"
RUNS = sorted(path.parent for path in FIXTURES.glob("format-*/*/run.json"))


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_a_stored_run_opens_predicts_reports_and_resumes(run, tmp_path):
    stored, kind = run.parent, run.name
    assert all(str(FIXTURES).encode() not in each for each in contents(stored).values())
    folder = RunFolder.open(shutil.copytree(stored / kind, tmp_path / kind))
    result, scored = folder.result().as_json(), folder.predictions().tolist()

    rows = {row["id"]: row for row in table("predict", folder.path, stored / "strokes.csv")}
    assert [rows[name]["prediction"] for name in folder.split().test.ids] == scored
    assert f"{result['test_accuracy']:.1%}" in output("report", folder.path)
    output("report", folder.path, "--html", tmp_path / "page.html")

    (folder.path / "result.json").unlink()
    resumed = json.loads(output("resume", folder.path, "--json"))
    assert resumed["generations"] == 4
    if (stored.name, kind) == ("format-1", "select"):  # whose front is traced by a new margin
        assert resumed["train_score"] >= result["train_score"] - 0.05
    else:
        assert folder.predictions().tolist() == scored
    output("resume", folder.path, "--generations", 6)
    assert [record.generation for record in folder.history.records()] == list(range(7))
