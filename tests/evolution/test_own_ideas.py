"""The worked examples of docs/own-ideas.md run in tests/test_docs.py."""

import sys
from pathlib import Path

import numpy as np
import pytest

from pixrex import GeneticSelector, PixrexError, RegexFeaturizer, RuleClassifier
from pixrex.rules.answers import answer
from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, refusal
from tests.runs.samples import strokes

IMAGES, LABELS = strokes(60)
SMALL = {"population": 12, "generations": 3, "random_state": 0, "n_jobs": 1}
QUICK = {"distortions": 0, "straighten": False, "contrast": False}
IDEAS = """
open("imported", "w").close()
def turn(rule, random):
    return rule._replace(scan=random.choice(["rows", "columns"]))
def broken(rule, random):
    return helper(rule)
def helper(rule):
    return rule.bx
"""


def card(**settings):
    return RuleClassifier(1, settings=QUICK | settings, **SMALL).fit(IMAGES, LABELS)


@pytest.fixture
def evolve(strokes_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("ideas.py").write_text(IDEAS)
    flags = "--rules 1 --population 12 --generations 2 --distortions 0 --no-straighten --jobs 1"
    return ["evolve", strokes_csv, *flags.split(), "--no-contrast", "--out", "run"]


def test_a_fitness_function_sees_true_answers_and_picks_the_winner():
    seen = []

    def tells_class_0(contender):
        seen.append(contender)
        return np.mean(contender.values == (contender.labels == 0))

    found = card(own_fitness=tells_class_0, round_generations=4)
    best = max(seen, key=lambda each: np.mean(each.values == (each.labels == 0)))
    answers = answer([best.genome], found.model_.features.preparation(IMAGES))[0]
    assert found.transform(IMAGES)[:, 0].tolist() == answers.tolist()
    assert set(zip(best.values, best.labels, strict=True)) <= set(zip(answers, LABELS, strict=True))


def test_own_operators_breed_patterns_and_selections():
    def stripes(pattern, random):
        return pattern._replace(regex=f"01{{{random.randint(1, 3)}}}0")

    def only_stripes(contender):
        return contender.values.mean() * contender.genome.regex.endswith("}0")

    own = {"own_mutation": stripes, "own_fitness": only_stripes, "mutation_rate": 1}
    featurizer = RegexFeaturizer(1, settings=own, **SMALL).fit(IMAGES, LABELS)
    assert featurizer.patterns_[0].regex in ("010", "0110", "01{2}0", "01{3}0")

    table = np.random.default_rng(0).normal(size=(60, 40))
    table[:, 7] = LABELS
    own = {"own_crossover": lambda mother, father, random: np.arange(40) == 7, "crossover_rate": 1}
    selector = GeneticSelector(settings=own | {"operators": "simple", "mutation_rate": 0}, **SMALL)
    assert selector.fit(table, LABELS).get_support(indices=True).tolist() == [7]


@pytest.mark.parametrize(
    ("setting", "function", "message"),
    [
        ("own_mutation", lambda rule, random: None, "returned None. It must return a rule"),
        ("own_mutation", lambda rule: rule, r"must be a function of \(genome, random\)"),
        ("own_mutation", lambda rule, random: rule._replace(box=(0, 0.5, 0, 1)), "whole numbers"),
        ("own_mutation", lambda rule, random: rule._replace(regex="1("), "never makes a usable"),
        ("own_fitness", lambda contender: float("nan"), "returned nan for .* one finite number"),
        ("own_fitness", lambda contender: contender.values, "returned array"),
        ("own_fitness", "nowhere:gain", "there is no nowhere.py"),
        ("own_fitness", "math:gain", "math has no function gain"),
        ("own_fitness", "gain", "It must be MODULE:NAME"),
    ],
)
def test_a_mistake_is_named(setting, function, message):
    with pytest.raises(PixrexError, match=message):
        card(**{setting: function})


def test_a_failure_shows_only_the_users_own_frames(evolve):
    said = refusal(*evolve, "--own-mutation", "ideas:broken")
    told = said[said.index("error: own_mutation ideas:broken failed.\nTraceback") :]
    assert told.count("  File ") == told.count("ideas.py") == 2
    assert "return rule.bx" in told and "AttributeError" in told


def test_a_stored_run_imports_nothing_until_its_code_is_named_again(evolve, strokes_csv):
    output(*evolve, "--own-mutation", "ideas:turn")
    bred = RunFolder.open("run").history.snapshot(1).members
    assert {edit.action for member in bred for edit in member.edits} == {"ran ideas:turn"}
    Path("imported").unlink()

    output("report", "run")
    output("predict", "run", strokes_csv)
    for named in [], ["--own-mutation", "ideas:broken"]:
        assert "--own-mutation ideas:turn" in refusal("resume", "run", "--generations", 3, *named)
    assert not Path("imported").exists() and RunFolder.open("run").is_finished()

    output("resume", "run", "--generations", 3, "--own-mutation", "ideas:turn")
    assert RunFolder.open("run").result().generations == 3
