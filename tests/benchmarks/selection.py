"""Selection beside sklearn-genetic-opt, scikit-learn and mlxtend, and on all of MNIST.

Each part can be run alone: python -m tests.benchmarks.selection DATA [PART ...]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from pixrex import GeneticSelector
from pixrex.io.loading import load_split
from pixrex.neighbours.nearest import Space, nearest
from pixrex.neighbours.voting import Vote
from pixrex.parallel import count_jobs
from pixrex.runs.process.runner import start_run
from pixrex.selection.search import Selection
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings
from tests.selection.oracles import leave_one_out

SEEDS = (0, 1, 2)


def load(data, name, test=None):
    split = load_split(SelectSettings(data=str(data / name), test=test and str(data / test)))
    return split.train.values, split.train.labels, split.test.values, split.test.labels


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return result, time.perf_counter() - start


def held_out_accuracy(split, factors, neighbours=1):
    train, labels, test, expected = split
    space = Space(train, factors)
    vote = Vote.among(labels, neighbours, weighted=True)
    keys = nearest(space.place(test), space.place(train), vote.depth, jobs=None)
    return np.mean(vote.winners(keys) == expected)


def factors_of(selector):
    return selector.scales_ * np.sqrt(selector.weights_)


def with_noise(split, seed):
    random = np.random.default_rng(seed)
    train, labels, test, expected = split
    train, test = (np.hstack([part, random.uniform(0, 16, part.shape)]) for part in (train, test))
    return train, labels, test, expected


def fit_seeds(name, splits, **parameters):
    """Print the means over the seeds, and return the mean time."""
    figures = []
    for seed, split in zip(SEEDS, splits, strict=True):
        selector, seconds = timed(GeneticSelector(random_state=seed, **parameters).fit, *split[:2])
        support, accuracy = (
            selector.support_,
            held_out_accuracy(split, factors_of(selector), selector.n_neighbors_),
        )
        figures.append(
            (seconds, selector.n_evaluations_, support.sum(), support[64:].sum(), accuracy)
        )
    seconds, evaluations, size, noise, accuracy = np.mean(figures, axis=0)
    print(
        f"  {name:22} {seconds:7.2f} s {evaluations:6.0f} evaluations {size:5.1f} features "
        f"({noise:.1f} noise) {accuracy:.2%}"
    )
    return seconds


def accuracy(data):
    split = load(data, "optdigits.tra", "optdigits.tes")
    print(f"optdigits, seeds 0 to 2; all features {held_out_accuracy(split, np.ones(64)):.2%}")
    GeneticSelector(generations=1).fit(split[0][:100], split[1][:100])
    fit_seeds("default", [split] * 3)
    fit_seeds("at most 32", [split] * 3, max_features=32)
    fit_seeds("one search, 1-NN", [split] * 3, weights="binary", n_neighbors=1)
    fit_seeds("64 noise columns", [with_noise(split, seed) for seed in SEEDS])


def evaluation(data):
    values, labels, *_ = load(data, "optdigits.tra", "optdigits.tes")
    settings = SelectSettings(
        fitness="accuracy", scaling="none", neighbours=1, votes="equal", jobs=1
    )
    scorer = Selection(values, labels, settings).objective.scorer
    print("optdigits, one exact evaluation on one thread, the fastest of 9")
    for size in 64, 48, 32, 16:
        mask = np.random.default_rng(0).permutation(64) < size
        columns = values[:, mask].astype(float)
        assert scorer.score(mask * 1.0) == leave_one_out(columns, labels, 1)
        with threadpool_limits(1):
            rounds = [
                (
                    timed(scorer.score, mask * 1.0)[1],
                    timed(cross_val_score, KNeighborsClassifier(1), columns, labels, cv=5)[1],
                )
                for _ in range(9)
            ]
        ours, theirs = np.min(rounds, axis=0) * 1e3
        print(
            f"  {size} features {ours:.1f} ms, scikit-learn {theirs:.1f} ms {theirs / ours:5.1f}x"
        )


def exhaustive(data):
    from mlxtend.feature_selection import ExhaustiveFeatureSelector

    values, labels = (part[:1000] for part in load(data, "pendigits.tra", "pendigits.tes")[:2])
    jobs = count_jobs(None)
    peer = ExhaustiveFeatureSelector(KNeighborsClassifier(1), 8, 8, False, cv=5, n_jobs=jobs)
    clone(peer).fit(values[:, :9].astype(float), labels)
    seconds = timed(peer.fit, values[:, :12].astype(float), labels)[1]
    peer_rate = len(peer.subsets_) / seconds
    print(f"pendigits, 1,000 rows, {jobs} jobs; mlxtend on subsets of 8: {peer_rate:.0f} a second")
    GeneticSelector(method="exhaustive").fit(values[:100, :4], labels[:100])
    for preset in "default", "paper":
        selector, seconds = timed(
            GeneticSelector(method="exhaustive", preset=preset).fit, values, labels
        )
        rate = selector.n_evaluations_ / seconds
        print(
            f"  {preset:8} {selector.n_evaluations_:,} subsets in {seconds:.1f} s, "
            f"{rate:,.0f} a second {rate / peer_rate:6.0f}x"
        )


def mnist(data):
    split = load(data, "mnist")
    whole = held_out_accuracy(split, np.ones(784))
    print(f"MNIST, {len(split[0]):,} rows; all 784 pixels {whole:.2%}")
    for seed in SEEDS:
        selector, seconds = timed(GeneticSelector(random_state=seed).fit, *split[:2])
        kept = held_out_accuracy(split, factors_of(selector), selector.n_neighbors_)
        print(f"  seed {seed}: {selector.support_.sum()} pixels {kept:.2%}, {seconds:.0f} s")
    print(f"  {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB at the peak")


def million(data):
    random = np.random.default_rng(0)
    values = random.normal(size=(10**6, 10))
    labels = values[:, :4].sum(axis=1) + random.normal(size=len(values)) > 0
    print("a million rows by 10 columns, of which 4 matter")
    selector, seconds = timed(GeneticSelector(random_state=0).fit, values, labels)
    print(f"  GeneticSelector {seconds:.0f} s, columns {selector.get_support(indices=True)}")
    with tempfile.TemporaryDirectory() as home:
        np.savez(f"{home}/rows.npz", X=values, y=labels * 1)
        result, seconds = timed(start_run, SelectSettings(data=f"{home}/rows.npz"), f"{home}/run")
    print(f"  a run {seconds:.0f} s, {result.test_accuracy:.2%} on {result.n_test:,} test rows")


def pruning(data):
    print("digits, a regex run and its pruned bank")
    losses = []
    with tempfile.TemporaryDirectory() as home:
        for seed in range(5):
            whole = start_run(
                EvolveSettings(seed=seed, baselines=False), f"{home}/bank{seed}"
            ).as_json()
            pruned = start_run(
                SelectSettings(data=whole["run"], seed=seed), f"{home}/{seed}"
            ).as_json()
            losses.append(whole["test_accuracy"] - pruned["test_accuracy"])
            print(
                f"  seed {seed}: {len(whole['patterns'])} patterns {whole['test_accuracy']:.2%}, "
                f"{len(pruned['patterns'])} patterns {pruned['test_accuracy']:.2%}"
            )
    print(f"  mean loss {100 * np.mean(losses):.2f} points")


def genetic_opt(data):
    """Takes minutes."""
    from sklearn_genetic import GAFeatureSelectionCV

    split, jobs = load(data, "optdigits.tra", "optdigits.tes"), count_jobs(None)
    print(f"optdigits, population 50, 50 generations, {jobs} jobs")
    GeneticSelector(generations=1).fit(split[0][:100], split[1][:100])
    ours = fit_seeds("pixrex", [split] * 3, population=50, generations=50)
    peer = GAFeatureSelectionCV(
        KNeighborsClassifier(1),
        cv=5,
        population_size=50,
        generations=50,
        n_jobs=jobs,
        verbose=False,
    )
    seconds = timed(peer.fit, split[0].astype(float), split[1])[1]
    print(
        f"  {'sklearn-genetic-opt':22} {seconds:7.2f} s {len(peer.fitness_cache):6} "
        f"evaluations {peer.support_.sum():5} features "
        f"{held_out_accuracy(split, peer.support_ * 1.0):.2%}; {seconds / ours:.0f}x as long"
    )


PARTS = {
    part.__name__: part
    for part in (accuracy, evaluation, exhaustive, million, pruning, mnist, genetic_opt)
}


def run(data: Path) -> None:
    # A process each, so that the peak memory is that part's own.
    for name in PARTS:
        subprocess.run([sys.executable, "-m", __name__, data, name], check=True)


if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](Path(sys.argv[1]).resolve())
