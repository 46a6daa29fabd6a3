import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from pixrex.evolution.generation import generations
from pixrex.evolution.loop import Evolution
from pixrex.evolution.randomness import RandomStream
from pixrex.rules.answers import BinaryImages
from pixrex.rules.budget import Budget
from pixrex.rules.choosing import choose_preparation
from pixrex.rules.draft import Draft
from pixrex.rules.examples import Examples
from pixrex.rules.fitness import NewtonGain
from pixrex.rules.genomes import MOST_RUNS, RuleGenomes
from pixrex.rules.points import rough_points, whole_points
from pixrex.rules.regression import draw_hard_rows
from pixrex.rules.rule import STEPS, Box, Rule
from pixrex.rules.runs import read_runs
from pixrex.rules.search import RuleProblem
from pixrex.rules.shrinking import shrink
from pixrex.settings.rules import RuleSettings
from tests.rules.oracles import re_answer

THRESHOLDS = (60, 180)
GENOMES = RuleGenomes((8, 8), list(STEPS), THRESHOLDS)


@pytest.fixture(scope="module")
def examples():
    from sklearn.datasets import load_digits

    digits = load_digits()
    images, targets = (15 * digits.images[:900]).astype(np.uint8), digits.target[:900]
    return Examples.of(images, targets, 10, THRESHOLDS, 0, RuleSettings())


def random_rules(count, seed=0):
    random = RandomStream(seed)
    return [GENOMES.initialize(random) for _ in range(count)]


def fitted(examples, rules):
    draft = Draft.of(examples, rules)
    regression = draft.hard_rows(len(examples.targets), 0)
    return regression, *regression.fit(draft.weights, 50)


def test_offspring_are_tidy_rules_that_fit_the_image_and_read_back():
    random, rules = RandomStream(0), random_rules(30)
    for _ in range(30):
        (first, _), (second, _) = GENOMES.cross(rules[0], rules[1])
        rules = [GENOMES.mutate(rule, random) for rule in [*rules[2:], first, second]]
        for rule in rules:
            runs = read_runs(rule.regex)
            assert str(runs) == rule.regex and len(runs.runs) <= MOST_RUNS
            assert GENOMES.has_room(rule) and Rule.read(str(rule), first) == rule


def test_the_regression_is_scikit_learns(examples):
    regression, weights, _ = fitted(examples, random_rules(25))
    theirs = LogisticRegression(C=1 / regression.penalty, fit_intercept=False, tol=1e-6)
    expected = theirs.fit(regression.answers.T, regression.targets).predict_proba(
        regression.answers.T
    )
    assert np.abs(regression.probabilities(weights).T - expected).mean() < 1e-3


def test_fitness_ranks_rules_as_refitting_with_each_would(examples):
    card, candidates = random_rules(25), random_rules(30, seed=1)
    regression, weights, loss = fitted(examples, card)
    gain = NewtonGain.beside(regression, weights, examples.binary)
    gained = [loss - fitted(examples, [*card, rule])[2] for rule in candidates]
    assert np.corrcoef(gain(candidates), gained)[0, 1] > 0.95
    assert gain(card).max() < 0.1 * gain(candidates).max()


def test_hard_rows_stand_for_all_the_rows():
    rng = np.random.default_rng(0)
    difficulty = rng.random(20_000).astype(np.float32) ** 30
    rows, counts = draw_hard_rows(difficulty, 2000, rng)
    assert 1800 < len(rows) <= 2000 and difficulty[rows].mean() > 8 * difficulty.mean()
    assert counts @ difficulty[rows] == pytest.approx(difficulty.sum(), rel=0.02)
    assert counts.sum() == pytest.approx(20_000, rel=0.15)


def test_whole_points_lose_little_and_less_than_rounding_does(examples):
    regression, weights, _ = fitted(examples, random_rules(60))
    whole, rough = whole_points(regression, weights), rough_points(weights)
    exact, ours, rounded = (
        regression.log_loss(regression.probabilities(each))
        for each in (weights, whole.weights, rough.weights)
    )
    assert np.abs(whole.table).max() == 7
    assert ours < min(rounded, 1.05 * exact)


def test_a_shrunk_box_answers_the_same_and_can_shrink_no_further(examples):
    images = examples.images[:25]
    for rule in random_rules(12):
        small = shrink(rule, BinaryImages.of(images, THRESHOLDS))
        answers = [re_answer(rule, image) for image in images]
        assert [re_answer(small, image) for image in images] == answers
        for inward in np.diag([1, -1, 1, -1]):
            smaller = small._replace(box=Box(*small.box + inward))
            if smaller.box.lies_in((8, 8)):
                assert [re_answer(smaller, image) for image in images] != answers


@pytest.mark.parametrize(
    ("regex", "plainer"), [("^0{4}$", "0{4} 0-3"), ("01{1,3}0", "01+0 0-3"), ("^.1", ".1 0-1")]
)
def test_shrinking_drops_what_cannot_matter_in_the_box(regex, plainer):
    every_line = (255 * np.indices([2] * 4)).reshape(4, -1).T[:, None].astype(np.uint8)
    rule = Rule(regex, "rows", Box(0, 0, 0, 3), 127)
    shrunk = shrink(rule, BinaryImages.of(every_line, [127]))
    assert f"{shrunk.regex} {shrunk.box.left}-{shrunk.box.right}" == plainer


def test_evolution_finds_fitter_rules_than_blind_search_in_as_many_evaluations(examples):
    start = Draft.of(examples, random_rules(10)).refitted(900, 0)

    def one_round(method, seed):
        settings = RuleSettings(rules=11, method=method, population=40, polish=0, seed=seed)
        budget = Budget(copies=0, sample=900, round_generations=12, polish=0)
        search = Evolution(RuleProblem(start, budget, settings), settings)
        *_, last = generations(search)
        return last.evaluations, last.statistics.best

    evolved, blind = (
        np.mean([one_round(method, seed) for seed in range(5)], axis=0)
        for method in ("evolution", "blind")
    )
    assert evolved[0] == blind[0]
    assert evolved[1] > 1.1 * blind[1], (evolved, blind)


def test_preparation_is_chosen_by_what_the_images_need(examples):
    rng, images, targets = np.random.default_rng(0), examples.images[:300], examples.targets[:300]
    lit = images * rng.choice([-0.2, 0.1, 0.3], (300, 1, 1)) + rng.uniform(60, 180, (300, 1, 1))
    assert choose_preparation(lit, targets, RuleSettings()).contrast_radius
    wide = np.pad(images, [(0, 0), (0, 0), (4, 4)])
    shifts = rng.integers(-4, 5, 300)
    astray = np.stack([np.roll(*pair, axis=1) for pair in zip(wide, shifts, strict=True)])
    assert choose_preparation(astray, targets, RuleSettings()).usual_width
    assert not choose_preparation(astray, shifts // 3, RuleSettings()).usual_width
