"""Each command and estimator on a small and a large input, start-up included."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ESTIMATOR = """
from pixrex import GeneticSelector, RegexFeaturizer, count_matches
from pixrex.data.loading import load_dataset
from pixrex.settings.common import DataSettings
rows = load_dataset(DataSettings(data={data!r}))
X, y = rows.values, rows.labels
"""


def measure(*arguments, **environment):
    """A Python process's output, its seconds, and its peak memory in GB."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return output, time.perf_counter() - start, usage.ru_maxrss / 2**20


def jobs(images, table, rows, out):
    """`images` and `table` are what is searched, and `rows` what a model is used on."""
    bank, chosen = out / "bank", out / "chosen"
    commands = {
        "evolve": ["evolve", *images, "--out", bank],
        "select": ["select", table, "--out", chosen],
        "select RUN": ["select", bank, "--out", out / "pruned"],
        "match": ["match", "10+1", rows],
        "predict": ["predict", bank, rows],
        "predict --explain, one row": ["predict", bank, rows, "--explain", "--only", "1"],
        "predict, by selection": ["predict", chosen, table],
        "transform, by selection": ["transform", chosen, table],
        "transform": ["transform", out / "pruned", rows],
        "report": ["report", bank],
        "report --html": ["report", bank, "--html", out / "bank.html"],
        "runs": ["runs", out],
        "resume, finished": ["resume", bank],
        "--help": ["--help"],
        "evolve --help": ["evolve", "--help"],
    }
    scripts = {
        "count_matches": (rows, "count_matches(['10+1'] * 100, X > X.max() / 2)"),
        "RegexFeaturizer(8)": (rows, "RegexFeaturizer(8, random_state=0).fit_transform(X, y)"),
        "GeneticSelector": (table, "GeneticSelector(random_state=0).fit_transform(X, y)"),
    }
    return {name: ["-m", "pixrex_app", *words] for name, words in commands.items()} | {
        name: ["-c", ESTIMATOR.format(data=str(data)) + line]
        for name, (data, line) in scripts.items()
    }


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch, mnist = Path(folder), data / "mnist"
        small = jobs(["digits"], data / "mfeat-morphological.csv", "digits", scratch / "small")
        large = jobs([mnist, "--limit=3000"], data / "mfeat-profiles.csv", mnist, scratch / "large")
        cold = jobs(["digits"], data / "mfeat-morphological.csv", "digits", scratch / "cold")
        print(f"{'':28} small, cold      small    large")
        for name in small:
            first = ""
            if name in ("evolve", "select", "match"):
                cache = str(scratch / "caches" / name)
                first = f"{measure(*cold[name], NUMBA_CACHE_DIR=cache)[1]:.2f} s"
            seconds = [measure(*each[name])[1] for each in (small, large)]
            print(f"{name:28} {first:>11} {seconds[0]:8.2f} s {seconds[1]:6.2f} s", flush=True)
