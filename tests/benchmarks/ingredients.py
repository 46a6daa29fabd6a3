"""What each ingredient of the default is worth: the error without it, on training rows alone."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from pixrex.evolution.generation import generations
from pixrex.evolution.loop import Evolution
from pixrex.io.loading import load_dataset
from pixrex.models.model import classify
from pixrex.models.patterns import PatternFeatures
from pixrex.patterns.preparation import choose_feature_map
from pixrex.patterns.sample import draw_sample
from pixrex.patterns.search import RegexProblem
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.classifiers import fit_classifier
from tests.benchmarks.synthetic import write_sets

TRAINING_ROWS = 1000
MOST_SCORED_ROWS = 10_000
SEEDS = 2


def evolve(images, targets, settings):
    feature_map = choose_feature_map(images, targets, settings)
    problem = RegexProblem(draw_sample(feature_map, images, targets, settings), settings)
    search = Evolution(problem, settings)
    list(generations(search))
    patterns = tuple(entry.pattern for entry in problem.result(search.population))
    return PatternFeatures(problem.sample.feature_map, patterns), problem


def errors(dataset, seed):
    targets = np.unique(dataset.labels, return_inverse=True)[1]
    order = np.random.default_rng(seed).permutation(len(dataset))
    count = min(TRAINING_ROWS, len(order) * 4 // 5)  # few fonts make few letters
    fitting, held = order[:count], order[count:][:MOST_SCORED_ROWS]
    training = dataset.images[fitting], targets[fitting]
    default = EvolveSettings(seed=seed, patterns=8)

    def error(bank, **changes):
        classifier = fit_classifier(bank.transform, *training, default.changed(**changes))
        predicted = classify(bank.transform, classifier, dataset.images[held], None)
        return np.mean(predicted != targets[held])

    def evolved_with(**changes):
        return error(evolve(*training, default.changed(**changes))[0])

    bank, problem = evolve(*training, default)
    return {
        "the default": error(bank),
        "random patterns": error(replace(bank, patterns=tuple(problem.random_patterns(8)))),
        "entropy fitness": evolved_with(fitness="entropy"),
        "rows as the only scan": evolved_with(scans=["rows"]),
        "one count an image": evolved_with(regions="image"),
        "one threshold": evolved_with(thresholds=[bank.feature_map.shown_threshold()]),
        "no square root": evolved_with(square_root=False),
        "no straightening": evolved_with(straighten=False),
        "no distortions": error(bank, distortions=0),
        "the SVM": error(bank, classifier="svm"),
    }


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = {"optdigits": data / "optdigits.tra", "MNIST": data / "mnist"}
        paths |= write_sets(Path(scratch))
        datasets = {name: load_dataset(EvolveSettings(data=str(p))) for name, p in paths.items()}
    table = {name: [errors(rows, seed) for seed in range(SEEDS)] for name, rows in datasets.items()}
    print(f"{'error':24}", *(f"{name:>10}" for name in table))
    for row in table["MNIST"][0]:
        print(f"{row:24}", *(f"{np.mean([e[row] for e in runs]):10.2%}" for runs in table.values()))
