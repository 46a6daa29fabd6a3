"""The explorer through a real pseudo-terminal of 120x40, in 24-bit colour."""

import random
import re
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from tests.explorer.terminal import Terminal

LONG_RUN = ("--generations", 10**5)
TINY_RUN = ("--population", 10, "--patterns", 3, "--limit", 200, "--validation-share", 0)
DOWN = "\x1b[B"


def run(data: Path) -> None:
    first_frames()
    traffic()
    with explorer(*LONG_RUN) as terminal:
        keys("digits", terminal)
    with explorer(data / "mnist", *LONG_RUN) as terminal:
        print(f"MNIST: first generation after {terminal.expect('Generation'):.1f} s (target 5)")
        first, began = generation(terminal), time.monotonic()
        size = terminal.listen(20)
        seconds = time.monotonic() - began
        rate = (generation(terminal) - first) / seconds
        print(
            f"MNIST: {rate:.1f} generations a second (target 2), {size / seconds / 1000:.1f} kB/s"
        )
        keys("MNIST", terminal)
    memory()


@contextmanager
def explorer(*arguments, **environment):
    """The explorer on a new run, which is killed afterwards."""
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as home,
        Terminal("explore", *arguments, PIXREX_HOME=home, **environment) as terminal,
    ):
        try:
            yield terminal
        finally:
            for runner in psutil.Process(terminal.process.pid).children():
                runner.kill()


def generation(terminal):
    return int(re.findall(r"Generation ([\d,]+)", terminal.text)[-1].replace(",", ""))


def first_frames():
    for title, is_cold in (("kernels compiled", False), ("kernels not yet compiled", True)):
        times = []
        for _ in range(5):
            with TemporaryDirectory() as cache:
                environment = {"NUMBA_CACHE_DIR": cache} if is_cold else {}
                with explorer(**environment) as terminal:
                    times.append(terminal.expect("What is a regex feature"))
        print(f"first frame, {title}: median {np.median(times):.2f} s (target 1)")


def traffic():
    with explorer(*LONG_RUN) as terminal:
        terminal.expect(r"\d matches")
        for title, key, target in (
            ("at the default pace", "", "30"),
            ("at full speed", "+++", "30"),
            ("paused", " ", "next to nothing"),
        ):
            terminal.press(key)
            terminal.listen(3 if key else 0)
            print(f"traffic {title}: {terminal.listen(10) / 10_000:.1f} kB/s (target {target})")


def keys(title, terminal):
    """Each key is timed until text appears that only that key can bring."""
    terminal.expect(r"\d matches")
    terminal.press("+++")
    times = {}

    def time_keys(name, presses):
        terminal.listen(1.5)
        for key, answer in presses:
            terminal.listen(random.uniform(0.1, 0.2))
            terminal.press(key)
            times.setdefault(name, []).append(1000 * terminal.expect(answer))

    time_keys("pace", [("-", "10/s"), ("+", "full speed")] * 15)
    time_keys("blocks or 0/1", [("b", "1=1~"), ("b", "[█▓]{4} matched ink")] * 15)
    terminal.press("3")
    time_keys("gallery", [(DOWN, r"\d of [\d,]+ training")] * 40)
    time_keys("tabs", [("1", "Diversity"), ("3", "As scanned")] * 10)
    terminal.press("4")
    time_keys("playground", [("0", "ink, blank"), ("\x7f", r"10\+1 along")] * 15)
    parts = ", ".join(f"{name} {np.percentile(each, 95):.0f}" for name, each in times.items())
    overall = np.percentile(np.concatenate(list(times.values())), 95)
    print(f"{title}: key to repaint, 95th percentile, {overall:.0f} ms (target 50); {parts}")


def memory():
    with explorer(*TINY_RUN, *LONG_RUN) as terminal:
        terminal.expect(r"\d matches")
        terminal.press("+++")
        screen = psutil.Process(terminal.process.pid)
        for milestone in (1000, 4000, 7000, 10_000):
            reached = 0
            while reached < milestone:
                terminal.press("")
                terminal.expect(r"Generation [\d,]+ ")
                reached = generation(terminal)
            sizes = [each.memory_info().rss / 2**20 for each in (screen, *screen.children())]
            print(f"generation {reached:,}: explorer {sizes[0]:.1f} MB, runner {sizes[1]:.1f} MB")
