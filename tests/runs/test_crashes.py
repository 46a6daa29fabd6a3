"""Whenever a run's process dies, resuming gives the result of an unbroken run."""

import resource
import shutil
import signal
import sys
from functools import cache
from itertools import count

import numpy as np
import pytest

from pixrex.errors import RunError
from pixrex.runs.process.commands import pending_commands, send
from pixrex.runs.process.runner import resume_run, start_run
from pixrex.runs.process.status import read_status
from pixrex.runs.store.folder import RunFolder, is_run
from pixrex.runs.store.history import Record
from tests.runs.breaks import die_before_write, in_fork
from tests.runs.samples import TINY, outcome, strokes, tiny

pytestmark = pytest.mark.usefixtures("tiny_runs")  # so that forks find everything compiled


@pytest.fixture
def data(tmp_path):
    """Data that is quick to load, as these tests do hundreds of times."""
    images, targets = strokes(30)
    np.savez(tmp_path / "strokes.npz", x=images, y=targets)
    return tmp_path / "strokes.npz"


# Both kinds make the same writes in the same order, so one meets only every fourth.
@pytest.mark.parametrize(("kind", "stride"), [("select", 1), ("evolve", 4)])
def test_a_kill_before_each_write_of_a_steered_run(kind, stride, data, tmp_path):
    settings = tiny(kind, data, generations=3, islands=2, migration_interval=2)
    settings = settings.changed(baselines=False) if kind == "evolve" else settings

    def run_until_killed(number, path):
        def steer(event):
            if isinstance(event, Record) and event.generation == 1:
                send(RunFolder(path), "population", "14")

        die_before_write(number, path)
        start_run(settings, path, steer)

    @cache
    def unbroken(schedule):
        path = tmp_path / f"unbroken {schedule}"
        start_run(settings.changed(schedule=schedule), path)
        return outcome(path)

    seen = set()
    for number in count(0, stride):
        path = tmp_path / str(number)
        if (code := in_fork(run_until_killed, number, path)) != -signal.SIGKILL:
            break
        if not is_run(path):  # nothing had begun, and the place can be used again
            start_run(settings, path)
        folder = RunFolder.open(path)
        recorded, waiting = folder.settings().schedule, pending_commands(folder)
        seen.add((read_status(folder).state, bool(recorded), bool(waiting)))
        resume_run(folder)
        schedule = folder.settings().schedule
        assert len(schedule) == bool(recorded or waiting)
        assert recorded in ((), schedule)
        assert outcome(path) == unbroken(schedule), number
        shutil.rmtree(path)
    assert code == 0
    if stride == 1:
        assert {state for state, _, _ in seen} == {"interrupted", "finished"}
        assert {("interrupted", False, True), ("interrupted", True, True)} <= seen


def test_a_kill_before_each_write_of_an_extension(data, tmp_path):
    finished = start_run(tiny("evolve", data, baselines=False), tmp_path / "finished").as_json()[
        "run"
    ]

    def extend(name, number=sys.maxsize):
        die_before_write(number, tmp_path / name)
        resume_run(RunFolder.open(tmp_path / name), 5)

    shutil.copytree(finished, tmp_path / "unbroken")
    assert in_fork(extend, "unbroken") == 0
    expected = outcome(tmp_path / "unbroken")
    for number in count():
        path = shutil.copytree(finished, tmp_path / str(number))
        code = in_fork(extend, path.name, number)
        # After the lock, the first write notes the new total, which then need not be given again.
        assert number != 2 or read_status(RunFolder(path)).state == "interrupted"
        resume_run(RunFolder.open(path), 5 if number < 2 else None)
        assert outcome(path) == expected, number
        shutil.rmtree(path)
        if code != -signal.SIGKILL:
            break
    assert (code, expected["result"]["generations"]) == (0, 5)
    assert number > 10


@pytest.mark.parametrize("kind", TINY)
def test_a_disk_that_fills_up(kind, data, tmp_path):
    settings = tiny(kind, data, generations=25, population=4)
    start_run(settings, tmp_path / "unbroken")
    history = (tmp_path / "unbroken" / "history.jsonl").stat().st_size

    def run_until_full(path, most_bytes, full_at):
        def fill_up(event):
            if getattr(event, "state", getattr(event, "generation", None)) == full_at:
                resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

        with pytest.raises(RunError, match=r"cannot be written: .* pixrex resume"):
            start_run(settings, path, fill_up)

    # In the copy of the data, in a snapshot, in the middle of a line of history, and in the model.
    moments = [(500, "loading"), (0, 3), (history - 700, 1), (200, "finishing")]
    for number, moment in enumerate(moments):
        path = tmp_path / str(number)
        assert in_fork(run_until_full, path, *moment) == 0, moment
        assert read_status(RunFolder(path)).state in ("failed", "interrupted")
        resume_run(RunFolder.open(path))
        assert outcome(path) == outcome(tmp_path / "unbroken"), moment


def test_a_disk_that_is_full_from_the_start_leaves_the_place_free(data, tmp_path):
    def start():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        with pytest.raises(RunError, match="No run can be made"):
            start_run(tiny("select", data), tmp_path / "run")

    assert in_fork(start) == 0
    assert start_run(tiny("select", data), tmp_path / "run").as_json()["generations"] == 4
