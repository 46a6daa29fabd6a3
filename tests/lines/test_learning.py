import json
import shutil

import numpy as np
import pytest
from PIL import Image

from pixrex import load_model
from pixrex.io.lines import split_line_files
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.rows import fingerprint
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.lines import load_line_split
from tests.cli.calling import output, refusal
from tests.lines.samples import drawn, photographed, reading, write_lines

QUICKLY = ("--lines", "--population", 30, "--no-baselines")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Of the training lines, one has a wrong digit in its text, and one shows two lines."""
    place, rng = tmp_path_factory.mktemp("lines"), np.random.default_rng(0)
    train = write_lines(place / "train", ["222.22", *(reading(rng) for _ in range(23))], rng)
    train.write_text(train.read_text().replace("\n0.png,222.22", "\n0.png,227.22"))
    Image.fromarray(np.vstack([drawn("237"), drawn("237")])).save(place / "train" / "1.png")
    return train, write_lines(place / "test", [reading(rng) for _ in range(6)], rng)


@pytest.fixture(scope="module")
def learnt(data):
    out = data[0].parent.parent / "run"
    search = ("--patterns", 4, "--generations", 4, "--distortions", 1)
    return out, output("evolve", data[0], "--test", data[1], *QUICKLY, *search, "--out", out)


def test_texts_are_learnt_with_their_zeros_marks_and_spaces(learnt):
    texts, rng = ["007.30", "0-7 230", "3.3"], np.random.default_rng(1)
    readings = load_model(learnt[0]).read([photographed(drawn(text), rng) for text in texts])
    assert [each.text for each in readings] == texts


def test_the_result_is_by_line_and_lists_what_was_not_aligned(learnt):
    run, summary = learnt
    assert RunFolder.open(run).result().as_json()["lines"] == {
        "n_train": 24,
        "n_test": 6,
        "accuracy": 1,
        "character_error_rate": 0,
        "unaligned": ["0.png", "1.png"],
        "mistakes": [],
    }
    assert "Whole lines right: 100.0% of 6 test lines" in summary
    assert "2 of the 24 training lines: 0.png, 1.png" in summary


def test_a_run_is_finished_again_from_its_own_copy(learnt, data, tmp_path):
    run = shutil.copytree(learnt[0], tmp_path / "run")
    (run / "result.json").unlink()
    moved = data[0].rename(data[0].with_suffix(".moved"))
    try:
        again = json.loads(output("resume", run, "--json"))
    finally:
        moved.rename(data[0])
    assert again["lines"] == RunFolder.open(learnt[0]).result().as_json()["lines"]
    assert (run / "model.json").read_text() == (learnt[0] / "model.json").read_text()


def test_a_scorecard_reads_lines_too(data, tmp_path):
    search = ("--rules", 6, "--round-generations", 3, "--polish", 0)
    words = ("evolve", data[0], "--test", data[1], *QUICKLY, *search, "--json")
    assert json.loads(output(*words, "--out", tmp_path))["lines"]["accuracy"] > 0.8


def test_the_training_rows_depend_on_neither_the_test_lines_nor_the_jobs(learnt, data, tmp_path):
    other = write_lines(tmp_path, ["99X"], np.random.default_rng(0))
    split = load_line_split(EvolveSettings(data=str(data[0]), test=str(other), lines=True), 2)
    stored = RunFolder.open(learnt[0]).split()
    own_test = {"test": stored.test, "test_lines": stored.test_lines}
    assert fingerprint(type(split)(**vars(split) | own_test)) == fingerprint(stored)


@pytest.mark.parametrize("header", ["file,text", "image,value", ""])
def test_lines_are_split_whole_and_numbers_stay_text(tmp_path, header):
    texts = ["007.50", "7.5", "1.0", "0010", "3e2", "-0"]
    listed = write_lines(tmp_path, texts, np.random.default_rng(0), header)
    train, test, *_ = split_line_files(EvolveSettings(data=str(listed), lines=True))
    assert (len(train), len(test)) == (4, 2)
    found = dict(zip([*train.ids, *test.ids], [*train.labels, *test.labels], strict=True))
    assert found == {f"{number}.png": text for number, text in enumerate(texts)}


def test_mistakes_in_the_data_are_named(tmp_path, strokes_csv):
    listed = write_lines(tmp_path, ["20", "37", "72", "30"], np.random.default_rng(0))
    assert "add --lines" in refusal("evolve", listed)
    assert "--lines is for pixrex evolve" in refusal("select", listed, "--lines")
    assert "names no image files" in refusal("evolve", strokes_csv, "--lines")
    assert "crop has no effect" in refusal("evolve", listed, "--lines", "--crop")
    listed.write_text("file,a,b\n" + "".join(f"{number}.png,1,2\n" for number in range(4)))
    assert "Say which with --label" in refusal("evolve", listed, "--lines")
    listed.write_text("".join(f"{number}.png,{'1234' * 20}\n" for number in range(4)))
    assert "No line" in refusal("evolve", listed, "--lines")
