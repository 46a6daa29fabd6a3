"""The explorer through a real pseudo-terminal of 120x40, in 24-bit colour.

Each key is timed until text appears that only that key can bring.
"""

import random
import re
import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil

from pixrex.runs.process.commands import stop_run
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.rules import FIRST_LESSON
from pixrex.settings.select import SelectSettings
from tests.explorer.terminal import Terminal

LONG_RUN = ("--generations", 10**5)
LESSON = [f"--{name}={value}" for name, value in FIRST_LESSON.items()]
TINY_RUN = ("--population", 10, "--patterns", 3, "--limit", 200, "--validation-share", 0)
BRIEF = {"generations": 4, "population": 10, "patterns": 4, "distortions": 0, "baselines": False}
UP, DOWN, RIGHT, LEFT, F2, BACKSPACE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1bOQ", "\x7f"
CLEAR = "\x15"
MATCHES = r"\d match|×\d| yes "


class Screen(NamedTuple):
    """The keys that open a screen and its main keys, each with the text that answers it."""

    name: str
    opening: tuple[str, str] | None
    presses: list[tuple[str, str]]
    before: str = ""  # keys that lead up to the opening, untimed


PACE = Screen("Evolve, pace", None, [("-", "10/s"), ("+", "full speed")])
SCRUB = Screen("Evolve, look back", None, [(LEFT, "looking back"), (RIGHT, "finished|stopped")])
PIXELS = Screen("Evolve, 0/1", None, [("b", "1=1~"), ("b", "█ matched")])
ANY_RUN = [
    Screen("Parameters", ("2", "Applies"), [(DOWN, "parents"), (UP, "population")]),
    Screen("Digits", ("3", MATCHES), [(DOWN, r"\d of [\d,]+ training")] * 2),
    Screen("tabs", None, [("1", "Diversity"), ("3", "As scanned")]),
    Screen("Digits, heat map", ("v", r"\d each"), [("t", "ink above"), ("T", "ink above")]),
    Screen("Playground", ("4", r"fitness -?\d"), [("0", "10 along"), (BACKSPACE, r"\+1 along")]),
]
RULES = [
    Screen("Evolve, a rule", None, [(UP, r"Rule \d"), (DOWN, r"Rule \d")], before=DOWN * 6),
    Screen("Digits", ("3", MATCHES), [("p", r"\d of 6")]),
    Screen("Playground", ("4", r"\d%"), []),
    Screen("typing a rule", ("1@rows:0-1,0-1", "rows 0-1 columns 0-1"), [], before=CLEAR),
    Screen("moving its box", None, [(DOWN, "rows 1-2"), (UP, "rows 0-1")], before="\t"),
]
CELL = r"read as \S+ \("
RESULTS = Screen("Results", ("6", CELL), [(DOWN, "▸"), (UP, "▸")], before=F2)
WHY = Screen("Why", ("w", "(?s)Why this.*ahead of"), [], before="n")
FINISHED = [
    Screen("Select, form", ("5", "Start selecting"), [], before=F2),
    RESULTS,
    WHY,
    Screen("Draw", ("d", "Drag with"), [(DOWN + " ", "<>"), (RIGHT, "<>")], before="q"),
    Screen("Help", ("?", "1 is ink"), [(DOWN, "ink"), (UP, "ink")], before="q"),
]
SIZES = Screen("Select, sizes", None, [(DOWN, "▸"), (DOWN, "▸"), (UP, "▸"), (UP, "▸")], DOWN)
RUNS = Screen("Runs", ("7", r"finished +\d+/"), [(DOWN, "▸"), (UP, "▸")])


def run(data: Path) -> None:
    first_frames()
    first_screen()
    with explorer(*LONG_RUN) as terminal:
        traffic(terminal)
        live("digits, live", terminal)
    with explorer(data / "mnist", *LONG_RUN) as terminal:
        pace_on_mnist(terminal)
        terminal.press("+++")
        live("MNIST, live", terminal)
    with TemporaryDirectory() as scratch:
        finished(Path(scratch))
        long_history(Path(scratch) / "long")


@contextmanager
def explorer(*arguments, **environment):
    """The explorer as it starts once installed. A run that it begins is killed afterwards."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = {"PIXREX_HOME": home, "PYTHONDONTWRITEBYTECODE": ""} | environment
        with Terminal("explore", *arguments, **environment) as terminal:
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
                with explorer(*LESSON, **environment) as terminal:
                    times.append(terminal.expect("What is a regex feature"))
        print(f"first frame, {title}: median {np.median(times):.2f} s (target 1)")


def first_screen():
    with explorer(*LESSON, *LONG_RUN) as terminal:
        traffic(terminal)
        terminal.expect("Generation [\\d,]{3}")
        times = tour("bare pixrex, live", terminal, [PACE, *RULES], count=20, gaps=(0.1, 0.2))
        print(f"  over all, 95th percentile: {np.percentile(times, 95):.0f} ms (target 50)")


def traffic(terminal):
    """Leaves the run going at full speed."""
    terminal.expect(MATCHES)
    for title, key, seconds, target in (
        ("at the default pace", "", 8, "30"),
        ("at full speed", "+++", 6, "30"),
        ("paused", " ", 2, "next to nothing"),
    ):
        terminal.press(key)
        terminal.listen(2 if key else 0)
        rate = terminal.listen(seconds) / seconds / 1000
        print(f"traffic {title}: {rate:.1f} kB/s (target {target})")
    terminal.press(" ")


def pace_on_mnist(terminal):
    print(f"MNIST: first generation after {terminal.expect('Generation'):.1f} s (target 5)")
    first, began = generation(terminal), time.monotonic()
    size = terminal.listen(12)
    seconds = time.monotonic() - began
    rate = (generation(terminal) - first) / seconds
    print(f"MNIST: {rate:.1f} generations a second (target 2), {size / seconds / 1000:.1f} kB/s")


def live(title, terminal):
    times = tour(title, terminal, [PACE, PIXELS, *ANY_RUN], count=20, gaps=(0.1, 0.2))
    print(
        f"  key to repaint over all, 95th percentile: {np.percentile(times, 95):.0f} ms (target 50)"
    )


def finished(scratch):
    large, wide = synthetic_inputs(scratch)
    for name, data in (("digits", "digits"), ("128x128 in 100 classes", large)):
        settings = EvolveSettings.checked(BRIEF | {"data": data})
        opened(f"{name}, finished", settings, MATCHES, [SCRUB, PIXELS, *ANY_RUN, *FINISHED])
    for name, data in (("64 pixels", "digits"), ("5,000 columns", wide)):
        settings = SelectSettings(data=data, generations=4, population=10)
        opened(f"selection of {name}", settings, "Kept: ", [SIZES, RESULTS, WHY])

    run = start_run(EvolveSettings.checked(BRIEF), scratch / "listed").as_json()["run"]
    for count in (5, 500):
        home = scratch / f"home-{count}"
        for number in range(count):
            unread = shutil.ignore_patterns("data", "generations", "*.np?")
            shutil.copytree(run, home / "runs" / f"run-{number}", ignore=unread)
        with explorer(run, PIXREX_HOME=str(home)) as terminal:
            terminal.expect(MATCHES)
            tour(f"{count} runs", terminal, [RUNS])


def synthetic_inputs(scratch):
    """Noisy blocks of 128x128, and a wide table with 20 useful columns."""
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 100
    blocks = np.kron(rng.random((100, 8, 8)) > 0.6, np.ones((16, 16), bool))[labels]
    images = (blocks ^ (rng.random(blocks.shape) < 0.03)).astype(np.uint8) * 255
    np.savez(large := scratch / "large.npz", x=images, y=labels)
    table = rng.normal(size=(200, 5000))
    table[:, :20] += labels[:200, None] % 4
    header = ",".join([*(f"gene{number}" for number in range(5000)), "label"])
    rows = np.column_stack([table, labels[:200] % 4])
    np.savetxt(wide := scratch / "wide.csv", rows, "%.3g", ",", header=header, comments="")
    return str(large), str(wide)


def opened(title, settings, content, screens):
    with (
        TemporaryDirectory() as place,
        explorer(start_run(settings, place).as_json()["run"]) as terminal,
    ):
        frame, filled = terminal.expect("Generation"), terminal.expect(content)
        tour(f"{title}: first frame {frame:.2f} s, filled {filled:.2f} s", terminal, screens)


def tour(title, terminal, screens, count=12, gaps=(0.05, 0.1)):
    """Print a row for each screen, and return the milliseconds of all the keys."""
    print(f"\n{title}\n  {'ms':20}{'first opening':>14}{'key p95':>9}")
    terminal.listen(1)
    everything = []

    def timed(key, answer):
        terminal.listen(random.uniform(*gaps))
        terminal.press(key)
        return 1000 * terminal.expect(answer, patience=30)

    for name, opening, presses, before in screens:
        terminal.press(before)
        terminal.listen(0.3)
        first = f"{timed(*opening):.0f}" if opening else ""
        times = [timed(*press) for press in (presses * count)[:count]]
        slow = f"{np.percentile(times, 95):.0f}" if times else ""
        print(f"  {name:20}{first:>14}{slow:>9}", flush=True)
        everything += times
    return everything


def long_history(run, milestones=(1000, 4000, 7000, 10_000)):
    print()
    with explorer(*TINY_RUN, *LONG_RUN, "--out", run) as terminal:
        terminal.expect(MATCHES)
        terminal.press("+++")
        screen = psutil.Process(terminal.process.pid)
        for milestone in milestones:
            reached = 0
            while reached < milestone:
                terminal.press("")
                terminal.expect(r"Generation [\d,]+ ")
                reached = generation(terminal)
            sizes = [each.memory_info().rss / 2**20 for each in (screen, *screen.children())]
            print(f"generation {reached:,}: explorer {sizes[0]:.1f} MB, runner {sizes[1]:.1f} MB")
        stop_run(RunFolder.open(run), patience=30)
    with explorer(run) as terminal:
        frame = terminal.expect("Generation")
        terminal.expect(MATCHES)
        tour(f"{reached:,} generations: first frame {frame:.2f} s", terminal, [SCRUB])
