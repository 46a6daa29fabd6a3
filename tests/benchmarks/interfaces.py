"""Each command and estimator on a small and a large input, start-up included."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PIXREX = ["-m", "pixrex_app"]
COMPILING = ("evolve", "select", "match", "predict", "count_matches")  # also timed cold
ESTIMATOR = """
import pixrex
from pixrex.io.loading import load_dataset
from pixrex.settings.common import DataSettings
rows = load_dataset(DataSettings(data={data!r}))
X, y = rows.values, rows.labels
pixrex."""
SWEEP = """
kind = "select"
data = "{table}"
seeds = 2
[grid]
max_features = [2, 4, 8, 16]
"""


class Inputs(NamedTuple):
    """`images` and `table` are what is searched, and `rows` what a regex model is used on."""

    images: list
    table: Path
    rows: str | Path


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


def jobs(inputs, out):
    """Python's arguments for each job, in an order in which each finds the runs that it needs."""
    (images, table, rows), bank, chosen = inputs, out / "bank", out / "chosen"
    out.mkdir()
    (out / "sweep.toml").write_text(SWEEP.format(table=table))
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
        "study redundant, 9 runs": ["study", "redundant", table, "--seeds=1", "--out", out / "s"],
        "sweep, 8 runs": ["sweep", out / "sweep.toml", "--out", out / "sweep"],
        "sweep, finished": ["sweep", out / "sweep.toml", "--out", out / "sweep"],
        "runs": ["runs", out],
        "resume, finished": ["resume", bank],
        "--help": ["--help"],
        "evolve --help": ["evolve", "--help"],
    }
    scripts = {
        "count_matches": (rows, "count_matches(['10+1'] * 100, X > X.max() / 2)"),
        "RegexFeaturizer(8)": (rows, "RegexFeaturizer(8, random_state=0).fit_transform(X, y)"),
        "GeneticSelector": (table, "GeneticSelector(random_state=0).fit_transform(X, y)"),
        "load_model, predict": (rows, f"load_model({str(bank)!r}).predict(X)"),
    }
    return {name: [*PIXREX, *words] for name, words in commands.items()} | {
        name: ["-c", ESTIMATOR.format(data=str(data)) + line]
        for name, (data, line) in scripts.items()
    }


def stopping(inputs, out):
    """Seconds for `pixrex stop` to end a search that is under way."""
    endless = [
        sys.executable,
        *PIXREX,
        "evolve",
        *inputs.images,
        "--generations=9999",
        "--out",
        out,
    ]
    with subprocess.Popen(endless, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as search:
        while not (out / "checkpoint.json").exists() and search.poll() is None:
            time.sleep(0.1)
        return measure(*PIXREX, "stop", out)[1]


def run(data: Path) -> None:
    small = Inputs(["digits"], data / "mfeat-morphological.csv", "digits")
    large = Inputs([data / "mnist", "--limit=3000"], data / "mfeat-profiles.csv", data / "mnist")
    print(f"{'seconds':28} small, cold    small    large")

    def show(name, *seconds):
        print(f"{name:31}", *(f"{each:8.2f}" if each else " " * 8 for each in seconds), flush=True)

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        cold = jobs(small, scratch / "cold")
        warm = jobs(small, scratch / "small"), jobs(large, scratch / "large")
        for name, job in cold.items():
            empty_cache = {"NUMBA_CACHE_DIR": str(scratch / "caches" / name)}
            first = measure(*job, **empty_cache)[1] if name in COMPILING else None
            show(name, first, *(measure(*each[name])[1] for each in warm))
        show("stop", None, stopping(small, scratch / "a"), stopping(large, scratch / "b"))
