"""Exported scorecards on MNIST: agreement with pixrex, a cold start, and size on a Cortex-M0.

The sizes need Debian's gcc-arm-none-eabi.
"""

import re
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from pixrex import load_model
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.rules import RuleSettings
from tests.card.running import STRICT_C, run_c

CORTEX_M0 = ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb", "-Os", *STRICT_C]
STARTS = 21


def cold_start(folder, code):
    """The median milliseconds of a new Python process, with no compiled copy of the card."""

    def once():
        start = time.perf_counter()
        subprocess.run([sys.executable, "-B", "-c", code], cwd=folder, check=True)
        return 1000 * (time.perf_counter() - start)

    return statistics.median(once() for _ in range(STARTS))


def cortex_m0_bytes(source):
    """Flash in all, the model's part of it, and the sum of every function's stack frame.

    It is linked with no library at all, so a call to one would fail here.
    """
    folder, entries = source.parent, "-Wl,--entry=pixrex_predict"
    subprocess.run([*CORTEX_M0, "-fstack-usage", "-c", source], cwd=folder, check=True)
    subprocess.run([*CORTEX_M0, "-nostdlib", entries, "card.o"], cwd=folder, check=True)
    listing = subprocess.check_output(["arm-none-eabi-size", "-A", folder / "a.out"], text=True)
    sections = re.findall(r"^\.(text|rodata|data|bss) +(\d+)", listing, re.M)
    sizes = {name: int(size) for name, size in sections}
    frames = re.findall(r"\t(\d+)\t", (folder / "card.su").read_text())
    return sum(sizes.values()), sizes["rodata"], sum(map(int, frames))


def measure(run, scratch):
    model, test = load_model(run), RunFolder.open(run).split().test
    expected = model.predict(test.images)
    for name in "card.py", "card.c":
        model.export(scratch / name)
    print(f"{len(model.card().rules)} rules, {np.mean(expected == test.labels):.2%} right")

    predict, start = runpy.run_path(scratch / "card.py")["predict"], time.process_time()
    labels = list(map(predict, test.images.tolist()))
    each = 1000 * (time.process_time() - start) / len(test)
    print(f"  Python agrees on {(expected == labels).sum():,} of {len(test):,}; {each:.1f} ms each")
    answering = f"import card; card.predict({test.images[0].tolist()})"
    cold, bare = (cold_start(scratch, code) for code in (answering, "pass"))
    print(f"  a cold process answers in {cold:.0f} ms; one that does nothing takes {bare:.0f} ms")

    prepared, labels = run_c(scratch / "card.c", test.images, "-O2")
    same = (prepared == model.card().prepare(test.images)).all(axis=(1, 2)).sum()
    print(f"  C agrees on {(expected.astype(str) == labels).sum():,}, and prepares {same:,} alike")
    flash, card, stack = cortex_m0_bytes(scratch / "card.c")
    print(f"  Cortex-M0: {flash:,} bytes, of which the model is {card:,}; stack under {stack:,}")


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = RuleSettings(data=str(data / "mnist"), rules=100)
        measure(start_run(settings, Path(folder) / "run").run, Path(folder))
