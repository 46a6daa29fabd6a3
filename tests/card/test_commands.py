"""A scorecard through the command line."""

import json
import re
import runpy
import shutil

import pytest

from pixrex import load_model
from tests.cli.calling import output, refusal, table
from tests.cli.test_report import Page
from tests.rules.oracles import re_answer
from tests.runs.samples import LABELS, strokes


def test_a_report_has_the_card_its_sentences_and_a_portrait_of_each_class(rule_run, tmp_path):
    model, report = load_model(rule_run.path), json.loads(output("report", rule_run.path, "--json"))
    rules = [line.rule for line in rule_run.result().findings.rules]
    assert [portrait["label"] for portrait in report["portraits"]] == sorted(LABELS)
    for portrait in report["portraits"]:
        assert portrait["for"] or portrait["against"]
        for side, answer in ("for", True), ("against", False):
            drawn = (rules[trait["rule"] - 1] for trait in portrait[side])
            assert all(re_answer(rule, portrait["image"]) == answer for rule in drawn)

    text = output("report", rule_run.path)
    for part in model.describe().split("\n\n")[:1] + [f"Class {label}\n+--" for label in LABELS]:
        assert part in text
    assert all(sentence in text for sentence in report["sentences"])

    page, traits = Page(rule_run.path, tmp_path), model.card().portraits()[0]
    assert {*report["sentences"], *LABELS, *(rule.regex for rule in rules)} <= set(page.texts)
    assert all(trait.caption in page.texts for trait in traits.has + traits.lacks)


def test_a_colour_terminal_gets_portraits_as_pixel_art(rule_run, monkeypatch):
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)
    classes = output("report", rule_run.path, colour="1").split("The classes")[1]
    assert "▀" in classes
    assert "+--" not in classes


def test_explaining_gives_a_sum_that_adds_up_to_the_prediction(rule_run, strokes_csv):
    model, only = load_model(rule_run.path), [f"--only=s{row}" for row in range(4)]
    predictions = table("predict", rule_run.path, strokes_csv, *only)
    sums = output("predict", rule_run.path, strokes_csv, "--explain", *only).split("\n\ns")
    images = model.card().prepare(strokes(240)[0][:4])
    for text, row, image in zip(sums, predictions, images, strict=True):
        assert f": {row['prediction']}, with {row['score']} point" in text
        lines = re.findall(r"^ *(start|total|\d+)((?: +(?:[-+]?\d+|\.)){3})", text, re.M)
        *added, total = ([int(each.replace(".", "0")) for each in f.split()] for _, f in lines)
        assert list(map(sum, zip(*added, strict=True))) == total
        yeses = [str(n) for n, rule in enumerate(model.card().rules, 1) if re_answer(rule, image)]
        assert [name for name, _ in lines] == ["start", *yeses, "total"]


def test_an_exported_run_answers_as_the_run_did(rule_run, tmp_path):
    assert "Wrote 4 rules" in output("export", rule_run.path, tmp_path / "card.py")
    predict = runpy.run_path(tmp_path / "card.py")["predict"]
    assert list(map(predict, rule_run.split().test.images)) == rule_run.predictions().tolist()


@pytest.mark.parametrize(
    "rule",
    [
        None,
        ['1"', "rows", [0, 1, 0, 1], 9],
        ["1", "flat", [0, 1, 0, 1], 9],
        ["1", "rows", [0, 6, 0, 1], 9],
    ],
)
def test_a_damaged_card_is_not_exported(rule, rule_run, tmp_path):
    path = shutil.copytree(rule_run.path, tmp_path / "run") / "model.json"
    stored = json.loads(path.read_text())
    stored["features"]["rules"][:1] = [rule] if rule else []
    path.write_text(json.dumps(stored))
    assert "model.json is damaged" in refusal("export", path.parent, tmp_path / "card.py")


def test_exporting_another_kind_of_model_says_how_to_get_a_card(tiny_runs, tmp_path):
    assert "pixrex evolve DATA --rules" in refusal("export", tiny_runs["evolve"], tmp_path / "a.c")
    assert not list(tmp_path.iterdir())
