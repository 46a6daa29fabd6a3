"""Cards as commands and the estimator make them."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from PIL import Image
from sklearn.utils.estimator_checks import parametrize_with_checks

from pixrex import PixrexError, RuleClassifier, load_model
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.sweeps import Sweep
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import as_command, with_preset
from pixrex.training.rules import RuleRecipe
from tests.cli.calling import output, refusal
from tests.rules.oracles import re_answer
from tests.runs.samples import SIDE, TINY_RULES, outcome, strokes, tiny

QUICK = {"round_generations": 2, "polish": 3, "distortions": 1}


@pytest.fixture(scope="module")
def run(strokes_csv, tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "rules"
    start_run(tiny("rules", strokes_csv, baselines=True), path)
    return RunFolder.open(path)


def quick(n_rules=4, **parameters):
    return RuleClassifier(n_rules, population=12, settings=QUICK, random_state=0, **parameters)


def label_by_hand(card, prepared):
    """From the printed JSON alone."""
    totals = list(card["start"])
    for line in card["rules"]:
        box = [line["box"][edge] for edge in ("top", "bottom", "left", "right")]
        rule = type("Rule", (), line | {"box": box})
        if re_answer(rule, prepared):
            totals = [total + points for total, points in zip(totals, line["points"], strict=True)]
    return card["classes"][totals.index(max(totals))]


def test_the_printed_card_and_re_give_the_models_answer_on_any_image(run):
    card, model = run.result().as_json(), load_model(run.path)
    assert np.abs([card["start"], *(line["points"] for line in card["rules"])]).max() <= 7

    @settings(derandomize=True, deadline=None, max_examples=60, database=None)
    @given(arrays(np.uint8, (SIDE, SIDE), elements={"max_value": 9}).filter(np.ptp))
    def check(image):
        (prepared,) = model.features.preparation(image[None])
        assert label_by_hand(card, prepared) == model.predict(image[None])[0]

    check()


def test_every_accuracy_is_that_of_the_printed_card(run):
    card, split = run.result().as_json(), run.split()
    prepare, held = load_model(run.path).features.preparation, split.validation
    for key, images, labels in (
        ("test_accuracy", split.test.images, split.test.labels),
        ("validation_accuracy", split.train.images[held], split.train.labels[held]),
    ):
        by_hand = [label_by_hand(card, image) for image in prepare(images)]
        assert card[key] == np.mean(by_hand == labels) > 0.5
    assert [size["rules"] for size in card["by_size"]] == [1, 2, 3, 4]
    assert card["baseline_accuracy"] > 0.35


def test_the_estimator_and_more_threads_make_the_same_card(run, strokes_csv, tmp_path):
    split = run.split()
    classifier = quick(n_jobs=2).fit(split.train.images, split.train.labels)
    assert classifier.findings_ == run.result().findings
    start_run(tiny("rules", strokes_csv, baselines=True, jobs=3), tmp_path)
    assert outcome(tmp_path) == outcome(run.path)


def test_the_command_of_a_run_makes_it_again(run, tmp_path):
    _, *words = as_command(run.settings()).split()
    again = json.loads(output(*words, "--out", tmp_path, "--json"))
    assert again["rules"] == run.result().as_json()["rules"]


def test_a_smaller_card_is_cut_from_a_finished_one(run, tmp_path):
    words = "evolve", run.path, "--rules", 2, "--polish", 0, "--population", 12, "--json"
    smaller, larger = json.loads(output(*words, "--out", tmp_path)), run.result().as_json()
    assert len(smaller["rules"]) == 2 and smaller["n_test"] == larger["n_test"]
    regexes = [{line["regex"] for line in card["rules"]} for card in (smaller, larger)]
    assert regexes[0] <= regexes[1]


def test_a_warm_start_goes_on_from_the_last_card():
    images, targets = strokes(150)
    classifier = quick(warm_start=True).fit(images, targets)
    before = {(rule.regex, rule.scan) for rule in classifier.rules_}
    classifier.set_params(n_rules=2, random_state=1, settings={"polish": 0}).fit(images, targets)
    assert {(rule.regex, rule.scan) for rule in classifier.rules_} < before


def test_a_warm_start_validates_on_no_row_that_the_last_card_was_found_on(monkeypatch):
    held = []

    def recipe(settings, rows, setup):
        held.append(rows.held.tolist())
        return RuleRecipe(settings, rows, setup=setup)

    monkeypatch.setattr("pixrex.estimators.rule_classifier.RuleRecipe", recipe)
    classifier = quick(2, warm_start=True).fit(*strokes(300))
    classifier.set_params(random_state=1).fit(*strokes(300))
    assert held[0] and held[0] == held[1]


def on_paper(side):
    """Dark glyphs with a margin, and their classes."""
    images, targets = strokes(60)
    glyphs = 255 - 255 * np.pad(images > 4, [(0, 0), (4, 4), (4, 4)])
    places = np.arange(side) * glyphs.shape[1] // side
    return glyphs[:, places][:, :, places].astype(np.uint8), targets


def test_an_image_that_happens_to_fit_is_normalized_as_the_training_files_were(tmp_path):
    images, targets = on_paper(56)
    for number, (image, target) in enumerate(zip(images, targets, strict=True)):
        (folder := tmp_path / "scans" / str(target)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / f"{number}.png")
    start_run(tiny("rules", tmp_path / "scans"), tmp_path / "run")
    model = load_model(tmp_path / "run")
    assert model.schema.shape == (28, 28)
    assert np.mean(model.predict(on_paper(28)[0]) == model.predict(images)) > 0.8


def test_a_negative_of_the_cards_own_size_gets_the_same_answers():
    images, targets = on_paper(14)
    classifier = quick().fit(images, targets)
    assert np.array_equal(classifier.transform(255 - images), classifier.transform(images))


def test_a_search_that_ends_early_still_fills_its_card_and_keeps_what_was_adopted(
    strokes_csv, tmp_path
):
    settings = tiny("rules", strokes_csv, generations=1, schedule=["1:adopt=1{3,}@rows:1-4,0-5"])
    kept = start_run(settings, tmp_path).findings.kept
    assert len(kept) == 4 and any(name.startswith("1{3}@rows:1-4,0-5>") for name in kept)


def test_a_sweep_varies_the_number_of_rules(strokes_csv, tmp_path):
    fixed = TINY_RULES | {"data": str(strokes_csv), "seeds": 1, "jobs": 1}
    lines = [f"{name} = {value!r}" for name, value in fixed.items() if name != "rules"]
    (tmp_path / "sweep.toml").write_text("\n".join([*lines, "[grid]", "rules = [1, 3]"]))
    comparison = Sweep.read(tmp_path / "sweep.toml").run(tmp_path / "sweep")
    kept = {row.labels["rules"]: row.estimates["n_kept"].mean for row in comparison.rows}
    assert kept == {1: 1, 3: 3}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--rules 3 --classifier svm", "classifier has no effect with rules"),
        ("--polish 3", "polish has no effect without rules"),
        ("--rules 3 --polarity either", "reads no negatives"),
        ("--rules 0", "from 1 to 512"),
        ("--rules 3 --scan flat", "antidiagonals"),
        ("--rules 3 --at 1:inject=1@rows:0-9,0-1", "inside the 6x6 image"),
        ("--rules 3 --at 1:inject=1>1", "must be one of"),
        ("--rules 3 --at 1:adopt=(01)+", "row of runs"),
    ],
)
def test_what_cannot_be_done_is_refused(flags, cause, strokes_csv):
    assert cause in refusal("evolve", strokes_csv, *flags.split())


def test_images_that_are_all_alike_are_refused():
    with pytest.raises(PixrexError, match="tells these images apart"):
        quick().fit(np.ones((20, 6, 6)), np.arange(20) % 2)


@pytest.mark.filterwarnings("ignore:The input has")
@parametrize_with_checks(
    [RuleClassifier(5, population=24, settings={"round_generations": 1, "polish": 0})]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("values", [{"rules": 20}, {"rules": 20, "population": 200}, {"rules": 50}])
def test_defaults_follow_the_size_of_the_card_and_survive_being_written_down(values):
    chosen = with_preset(EvolveSettings, values)
    assert chosen.population == values.get("population", 64 if values["rules"] == 20 else 200)
    assert chosen.non_defaults() == values
    assert chosen.with_rules(100).elite == 32


def test_very_long_lines_get_regexes_that_the_matcher_can_take():
    lines = np.random.default_rng(0).random((20, 1, 5000))
    assert quick(1).fit(lines, np.arange(20) % 2).rules_
