import json
import re

import pytest
from sklearn.datasets import load_digits

from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, refusal
from tests.runs.samples import LABELS

DIGITS = load_digits()


def count(regex, lines):
    return sum(len(re.findall(regex, "".join("01"[int(ink)] for ink in line))) for line in lines)


@pytest.mark.parametrize(
    ("words", "lines_of"),
    [
        (["10+1"], lambda image: [image.ravel() > 8]),
        (["0*", "--scan", "rows", "--threshold", "3"], lambda image: image > 3),
        (["^0+1@columns"], lambda image: image.T > 8),
    ],
)
def test_counts_by_class_are_those_of_re(words, lines_of):
    expected = [0] * 10
    for image, digit in zip(DIGITS.images, DIGITS.target, strict=True):
        expected[digit] += count(words[0].partition("@")[0], lines_of(image))
    counted = json.loads(output("match", *words, "--json"))
    assert [row["matches"] for row in counted["by_class"]] == expected


def test_matches_are_marked_without_colour():
    printed = output("match", "1[0]+1@rows", "--class", "0", "--images", "1", "--digits")
    lines = printed.splitlines()
    assert lines[0].startswith("1[0]+1@rows, ink above 8")
    for line, row in zip(lines[4:12], DIGITS.images[0] > 8, strict=True):
        text = "".join("01"[int(ink)] for ink in row)
        matched = [place for hit in re.finditer("10+1", text) for place in range(*hit.span())]
        assert line[::2] == text
        assert [place for place, mark in enumerate(line[1::2]) if mark != " "] == matched


def test_a_run_is_matched_on_its_training_rows(tiny_runs):
    for run in tiny_runs.values():
        counted = json.loads(output("match", "11", run, "--json"))
        assert counted["images"] == RunFolder.open(run).result().as_json()["n_train"]
        assert all(label in output("match", "11", run) for label in LABELS)


def test_an_ascii_terminal_gets_ascii(strokes_csv):
    assert "##" in output("match", "11", strokes_csv, "--shape", "4x9", charset="ascii")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["(1"], "position"),
        (["1", "--scan", "spiral"], "no scan named 'spiral'"),
        (["1@rows", "--scan", "rows"], "not both"),
        (["1", "--class", "x"], "no class x"),
        (["1", "--threshold", "nan"], "must be a number"),
        (["1", "--shape", "big"], "HEIGHTxWIDTH"),
    ],
)
def test_bad_input_is_named(words, message):
    assert message in refusal("match", *words)
