import json
import re

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge

from pixrex.errors import DataError
from pixrex.evolution.generation import generations
from pixrex.evolution.loop import Evolution
from pixrex.evolution.randomness import RandomStream
from pixrex.matching.scans import Pattern
from pixrex.matching.simplifying import simplify
from pixrex.patterns.diverse_bank import INTERVAL
from pixrex.patterns.genomes import PieceGenomes
from pixrex.patterns.preparation import choose_feature_map
from pixrex.patterns.ridge import RidgeFit, penalty
from pixrex.patterns.sample import ALIKE, draw_sample
from pixrex.patterns.search import RegexProblem
from pixrex.preprocessing.augment import distort
from pixrex.preprocessing.binarize import spread_thresholds
from pixrex.preprocessing.deskew import deskew
from pixrex.settings.evolve import EvolveSettings

DIGITS = load_digits()
IMAGES, LABELS = DIGITS.images[:400], DIGITS.target[:400]
VARIETIES = {
    "default": {},
    "entropy": {"fitness": "entropy"},
    "islands": {"islands": 3, "similarity_penalty": 0.5, "migration_interval": 2},
    "tokens": {"genome": "tokens", "population": 150, "regions": "rows"},
    "hall": {"bank": "hall-of-fame", "regions": "image"},
    "row by row": {"bank": "hall-of-fame", "row_generations": 2, "patterns": 16},
    "steered": {"schedule": ["3:adopt=1+0+1@columns", "4:inject=0*", "5:length_penalty=0.05"]},
}


def evolution(images=IMAGES, labels=LABELS, **values):
    small = {"patterns": 4, "population": 24, "generations": 12}
    settings = EvolveSettings.checked(small | values)
    sample = draw_sample(choose_feature_map(images, labels, settings), images, labels, settings)
    return Evolution(RegexProblem(sample, settings), settings)


def bank_of(search):
    list(generations(search))
    return [entry.pattern for entry in search.problem.result(search.population)]


@pytest.mark.parametrize("variety", VARIETIES)
def test_one_seed_gives_one_search_whatever_the_jobs_and_the_breaks(variety):
    search = evolution(**VARIETIES[variety], jobs=3)
    for expected in generations(evolution(**VARIETIES[variety], jobs=1)):
        assert search.step() == expected
        state = json.loads(json.dumps(search.state()))
        search = evolution(**VARIETIES[variety], jobs=3)
        search.restore(state)


@pytest.mark.parametrize("variety", ["default", "entropy", "islands", "tokens"])
def test_the_bank_is_diverse_and_simplified(variety):
    search = evolution(**VARIETIES[variety] | {"patterns": 10, "generations": 20})
    bank = bank_of(search)
    features = search.problem.sample.feature_map.transform(bank, IMAGES, 1)
    by_pattern = (features - features.mean(axis=0)).T.reshape(len(bank), -1)
    assert len(bank) == 10
    assert np.abs(np.corrcoef(by_pattern) - np.eye(10)).max() < ALIKE
    assert all(pattern.regex == simplify(pattern.regex) for pattern in bank)


def test_entropy_beside_the_diverse_bank_serves_the_classes_in_turn():
    search = evolution(fitness="entropy", patterns=10, population=60, generations=40)
    assert len(set(search.problem.sample.class_means(bank_of(search)).argmax(axis=1))) >= 8


def test_every_class_is_served_however_rare():
    rows = np.flatnonzero((DIGITS.target != 9) | (np.arange(len(DIGITS.target)) < 150))
    images, labels = DIGITS.images[rows], DIGITS.target[rows]
    search = evolution(images, labels, patterns=8, generations=16)
    features = search.problem.sample.feature_map.transform(bank_of(search), images, 1)
    centres = np.stack([features[labels == label].mean(axis=0) for label in range(10)])
    nearest = np.linalg.norm(features[:, None] - centres, axis=2).argmin(axis=1)
    assert min(np.mean(nearest[labels == label] == label) for label in range(10)) > 0.75


def test_a_short_search_still_fills_the_bank():
    assert len(bank_of(evolution(patterns=40, population=6, generations=1))) == 40


def test_an_adopted_pattern_is_never_replaced():
    bank = bank_of(evolution(schedule=["9:adopt=1{7}"], generations=30))
    assert Pattern("1{7}", "rows") in bank
    assert len(bank) == 4


def test_blank_images_are_refused():
    with pytest.raises(DataError, match="all alike once binarized"):
        bank_of(evolution(np.zeros_like(IMAGES)))


def test_offspring_always_compile_and_never_match_nothing():
    genomes, scans = PieceGenomes(8), ("rows", "columns")
    stream = RandomStream(0)
    pool = [genomes.initialize(scans, stream) for _ in range(20)]
    for _ in range(1500):
        (child, _), _ = genomes.cross(*stream.sample(pool, 2), stream)
        child, _ = genomes.mutate(child, scans, stream)
        assert all(match.group() for match in re.finditer(child.pattern.regex, "0011010001111"))
        pool[stream.randrange(20)] = child
    assert len({len(genome.genes) for genome in pool}) > 2


def test_the_growing_ridge_fit_gives_the_leave_one_out_residual():
    rng = np.random.default_rng(0)
    targets = np.arange(30) % 3
    features = rng.normal(size=(4, 10, 30)).astype(np.float32)
    features -= features.mean(axis=2, keepdims=True)
    fit = RidgeFit.empty(targets, 3)
    for block in features:
        fit = fit.extended(block)
    rows, one_hot = features.reshape(40, 30).T.astype(float), np.eye(3)[targets]
    for left_out in range(30):
        rest = np.arange(30) != left_out
        ridge = Ridge(penalty(30)).fit(rows[rest], one_hot[rest])
        expected = one_hot[left_out] - ridge.predict(rows[[left_out]])[0]
        np.testing.assert_allclose(fit.residual[:, left_out], expected, atol=2e-3)


def test_thresholds_follow_the_values():
    assert spread_thresholds(IMAGES) == pytest.approx([1.6, 4.8, 8, 11.2, 14.4])
    assert spread_thresholds(IMAGES > 8) == (0.5,)
    stained = IMAGES / 16 - 1
    stained[0, 0, 0] = 1e6
    assert spread_thresholds(stained) == pytest.approx([-0.9, -0.7, -0.5, -0.3, -0.1])


def strokes(slants):
    rows, columns = np.indices((20, 20)) - 9.5
    distances = np.abs(columns - np.asarray(slants)[:, None, None] * rows)
    return np.clip(2.5 - distances, 0, 1) * (np.abs(rows) < 7)


@pytest.mark.parametrize("background", [0.0, 1.0])
def test_deskewing_sets_strokes_upright(background):
    ink = np.abs(deskew(np.abs(background - strokes([-0.6, 0, 0.4])), background) - background)
    centres = (ink[:, 3:17] @ np.arange(20)) / ink[:, 3:17].sum(axis=2)
    np.testing.assert_allclose(centres, 9.5, atol=0.25)


def test_distortions_are_slight_and_seeded():
    images = strokes(np.zeros(50))
    once, again = (distort(images, 0.0, np.random.default_rng(1)) for _ in range(2))
    assert np.array_equal(once, again)
    assert 0.7 < np.corrcoef(once.ravel(), images.ravel())[0, 1] < 0.99


def test_evolved_patterns_fit_better_than_random_ones():
    search = evolution(generations=24)
    errors = []
    for bank in (bank_of(search), search.problem.random_patterns(4)):
        fit = RidgeFit.empty(search.problem.sample.targets, 10)
        for features in search.problem.sample.features(bank):
            fit = fit.extended(features)
        errors.append(fit.error)
    assert errors[0] < 0.9 * errors[1]


def test_stagnation_is_judged_only_at_admissions():
    search = evolution(stagnation=1, generations=500)
    assert len(bank_of(search)) == 4
    assert (search.stop_reason, search.upcoming % INTERVAL) == ("stagnation", 1)
    assert search.upcoming > 12
