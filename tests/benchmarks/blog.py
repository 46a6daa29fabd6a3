"""The post's search, beside the same loop scoring with `re`."""

import math
import re
import time
from pathlib import Path

import numpy as np

from pixrex.evolution.generation import generations
from pixrex.evolution.loop import Evolution
from pixrex.io.loading import load_split
from pixrex.patterns.preparation import choose_feature_map
from pixrex.patterns.sample import draw_sample
from pixrex.patterns.search import RegexProblem
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import with_preset
from tests.benchmarks.matcher import as_texts


def re_scorer(split):
    texts = as_texts(split.train.values > 8)

    def fitness(regex):
        try:
            findall = re.compile(regex).findall
        except re.error:
            return -math.inf
        counts = np.bincount(split.targets, [len(findall(text)) for text in texts]) + 1
        shares = counts / counts.sum()
        return (shares * np.log(shares)).sum()

    return lambda genomes, context: [fitness(genome.pattern.regex) for genome in genomes]


def search(settings, split, scorer=None):
    start = time.perf_counter()
    rows = split.train.images, split.targets, settings
    problem = RegexProblem(draw_sample(choose_feature_map(*rows), *rows), settings)
    problem.objective = scorer or problem.objective
    list(generations(Evolution(problem, settings)))
    return time.perf_counter() - start, [entry.pattern for entry in problem.bank.entries]


def run(data: Path) -> None:
    settings = with_preset(EvolveSettings, {"preset": "blog"})
    split = load_split(settings)
    _, found = search(settings, split)
    ours = np.median([search(settings, split)[0] for _ in range(7)])
    theirs, expected = search(settings, split, re_scorer(split))
    assert found == expected
    print(f"with re {theirs:.2f} s, pixrex {ours:.3f} s: {theirs / ours:.1f}x")
