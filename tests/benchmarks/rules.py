"""Scorecards: their accuracy and cost, blind search, and other small models beside them."""

import json
import re
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pixrex import RuleClassifier, load_model
from pixrex.runs.store.folder import RunFolder
from tests.benchmarks.interfaces import measure
from tests.benchmarks.synthetic import write_sets

SEEDS = 3
FIGS_ROWS = {20: 5_000, 100: 1_000}  # its time grows with the rows and the square of the tests
# Clauses for each class, and the most literals in a clause.
TSETLIN_SHAPES = {20: [(2, 8), (2, 12), (4, 4)], 100: [(12, 5), (16, 4)]}


def evolve(data, out, *flags):
    """The result, seconds for the whole command, and its peak memory in GB."""
    output, *cost = measure("-m", "pixrex_app", "evolve", data, "--json", "--out", out, *flags)
    return json.loads(output), *cost


def cards(name, data, scratch, rules, method="evolution"):
    """Print a line for some seeds' cards. Returns their mean error and seconds, and their runs."""
    runs = [scratch / f"{name}-{rules}-{method}-{seed}" for seed in range(SEEDS)]
    flags = f"--rules={rules}", f"--method={method}"
    made = [evolve(data, out, *flags, f"--seed={seed}") for seed, out in enumerate(runs)]
    results, seconds, memory = zip(*made, strict=True)
    accuracies = [result["test_accuracy"] for result in results]
    print(
        f"{name:8}{rules:4} rules, {method:9} {np.mean(accuracies):.2%} "
        f"({' '.join(f'{each:.2%}' for each in accuracies)}), {results[0]['evaluations']:,} "
        f"evaluations, {np.mean(seconds):.1f} s, {max(memory):.2f} GB",
        flush=True,
    )
    return 1 - np.mean(accuracies), np.mean(seconds), runs


def pixel_svm(run):
    """Its test accuracy on a run's split, with the pixels as they are or each image's scaled."""
    split = RunFolder.open(run).split()
    train, test = (part.values.astype(float) for part in (split.train, split.test))

    def scaled(rows):
        return (rows - rows.mean(axis=1, keepdims=True)) / (rows.std(axis=1, keepdims=True) + 1e-9)

    return [
        SVC(C=10).fit(view(train), split.train.labels).score(view(test), split.test.labels)
        for view in (np.asarray, scaled)
    ]


def small_sets(data, scratch):
    for rules in (20, 50):
        cards("digits", "digits", scratch, rules)
    zipfile.ZipFile(data / "meters.zip").extractall(scratch)
    for name, source in ("meters", scratch / "meters"), ("letters", write_sets(scratch)["letters"]):
        raw, scaled = np.mean(list(map(pixel_svm, cards(name, source, scratch, 100)[2])), axis=0)
        print(f"{name:8} SVC(C=10) on the pixels {raw:.2%}; each image scaled {scaled:.2%}")


def card_bytes(run, scratch):
    """The size of the card's table in an exported C file."""
    load_model(run).export(scratch / f"{run.name}.c")
    table = re.search(r"CARD\[\] = \{(.*?)\};", (scratch / f"{run.name}.c").read_text(), re.S)[1]
    return re.sub(r"/\*.*?\*/", "", table, flags=re.S).count(",")


def tsetlin(train, labels, most_bytes, shapes):
    """The best machine that fits, by the last tenth of the training rows, and its size.

    It is sized sparsely: 11 bits for each literal, and a byte for each clause's weight.
    """
    from pyTsetlinMachine.tm import MultiClassTsetlinMachine

    cut, fitting = len(train) * 9 // 10, []
    for clauses, literals in shapes:
        machine = MultiClassTsetlinMachine(
            clauses, 15 * clauses, 4.0, weighted_clauses=True, max_included_literals=literals
        )
        machine.fit(train[:cut], labels[:cut], epochs=8)
        places = np.ndindex(10, clauses, 2 * train.shape[1])
        size = sum(machine.ta_action(*place) for place in places) * 11 // 8 + 10 * clauses
        if size <= most_bytes:
            fitting.append((np.mean(machine.predict(train[cut:]) == labels[cut:]), size, machine))
    _, size, machine = max(fitting, key=lambda each: each[0])
    return machine, size


def peers(rules, error, run, scratch):
    """Each gets the images as the card prepares them, which helps it too."""
    from imodels import FIGSClassifier

    split, prepare = RunFolder.open(run).split(), load_model(run).features.preparation
    train, test = (
        prepare(part.values).reshape(len(part), -1) for part in (split.train, split.test)
    )
    labels, rows, ours = split.train.labels, FIGS_ROWS[rules], card_bytes(run, scratch)

    def report(name, predicted):
        theirs = np.mean(predicted != split.test.labels)
        print(f"  {name}: {1 - theirs:.2%}; the card has {error / theirs:.2f} of its error")

    tree = DecisionTreeClassifier(max_leaf_nodes=rules + 1, random_state=0).fit(train, labels)
    report(f"a tree of {rules} tests", tree.predict(test))
    figs = FIGSClassifier(max_rules=rules).fit(train[:rows], labels[:rows])
    report(f"FIGS with {rules} tests, on {rows:,} rows", figs.predict(test))
    inked_train, inked_test = ((each > 75).astype(np.uint32) for each in (train, test))
    machine, size = tsetlin(inked_train, labels, ours, TSETLIN_SHAPES[rules])
    report(f"a Tsetlin machine of {size:,} bytes, against {ours:,}", machine.predict(inked_test))


def rate(run, images):
    """Images a second."""
    model = load_model(run)
    model.predict(images[:1])
    start = time.perf_counter()
    model.predict(images)
    return len(images) / (time.perf_counter() - start)


def growth(train):
    """Time against rows, and 100 classes: two digits side by side."""
    for rows in (15_000, 30_000, 60_000):
        start = time.perf_counter()
        RuleClassifier(20, random_state=0).fit(train.images[:rows], train.labels[:rows])
        print(f"20 rules on {rows:,} rows: {time.perf_counter() - start:.1f} s", flush=True)
    pairs = np.concatenate([train.images[::2], train.images[1::2]], axis=2)
    labels, start = 10 * train.labels[::2] + train.labels[1::2], time.perf_counter()
    classifier = RuleClassifier(50, random_state=0).fit(pairs, labels)
    print(
        f"50 rules for 100 classes: {classifier.findings_.validation_accuracy:.2%} on validation "
        f"rows, {time.perf_counter() - start:.1f} s"
    )


def speed(mnist, scratch, svm_seconds, kernel_run):
    """The timed part. The `mnist` benchmark calls it, as that has an SVM's time to hand."""
    evolve("digits", scratch / "warm", "--rules=2")  # compiles the kernels
    cards("digits", "digits", scratch, 20)
    for rules in (20, 100):
        _, seconds, (card_run, *_) = cards("MNIST", mnist, scratch, rules)
        print(f"{rules} rules take {seconds / svm_seconds:.2f} of the SVM's time")
    split = RunFolder.open(card_run).split()
    kernel, card = (rate(each, split.test.images) for each in (kernel_run, card_run))
    print(
        f"images a second: 100 rules {card:,.0f}, kernel model {kernel:,.0f}: {card / kernel:.0f}x"
    )
    growth(split.train)


def run(data: Path) -> None:
    """Accuracy, which needs no idle machine."""
    mnist = data / "mnist"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        small_sets(data, scratch)
        made = {rules: cards("MNIST", mnist, scratch, rules) for rules in (20, 50, 100, 256)}
        blind_error, _, _ = cards("MNIST", mnist, scratch, 20, "blind")
        print(f"evolution makes {made[20][0] / blind_error:.2f} of blind search's errors")
        for rules in FIGS_ROWS:
            error, _, runs = made[rules]
            peers(rules, error, runs[0], scratch)
