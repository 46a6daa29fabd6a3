"""Nothing that format 1 stored is lost in reading it."""

import json
import shutil
from pathlib import Path

import pytest

from pixrex import PixrexError, load_model
from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, table

STORED = Path(__file__).parent / "fixtures" / "format-1"
each_kind = pytest.mark.parametrize("kind", ["evolve", "select"])


def stored(kind, name):
    return json.loads((STORED / kind / name).read_text())


@each_kind
def test_the_result_keeps_every_key(kind):
    result = RunFolder(STORED / kind).result().as_json()
    for pattern in result.get("patterns", []):
        assert pattern.pop("plane") == "grey"
    assert stored(kind, "result.json").items() <= result.items()


@each_kind
def test_every_member_keeps_its_lineage(kind):
    history = RunFolder(STORED / kind).history
    for number in history.snapshot_numbers():
        (island,) = stored(kind, f"generations/{number:06}.json")["islands"]
        for written, member in zip(island, history.snapshot(number).islands[0], strict=True):
            genome, fitness, origin, parents = written
            assert (genome, fitness, parents) == (member.genome, member.fitness, member.parents)
            assert origin.startswith(member.origin)
            assert [edit.action for edit in member.edits] == origin.split("mutation: ")[1:]


def test_renamed_fields_keep_their_values():
    written, model = stored("evolve", "model.json"), load_model(STORED / "evolve")
    assert model.features.feature_map == RunFolder(STORED / "evolve").feature_map()
    assert model.features.feature_map.background == written["features"]["feature_map"]["paper"]
    assert model.schema == RunFolder(STORED / "evolve").split().train.schema


@each_kind
def test_a_model_gains_probabilities_by_being_trained_again(kind, tmp_path):
    run, data = shutil.copytree(STORED / kind, tmp_path / kind), STORED / "strokes.csv"
    assert {row["probability"] for row in table("predict", run, data)} == {""}
    with pytest.raises(PixrexError, match="has no probabilities"):
        load_model(run).predict_proba(data)
    (run / "result.json").unlink()
    output("resume", run)
    assert all(1 / 3 < float(row["probability"]) <= 1 for row in table("predict", run, data))
