"""The command as the shell runs it: signals, pipes, permissions and imports."""

import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from pixrex.runs.process import watchdog
from pixrex.runs.process.commands import STOP, pending_commands, send
from pixrex.runs.process.launching import create_run, launch
from pixrex.runs.process.pace import Pace, Throttle
from pixrex.runs.process.runner import start_run
from pixrex.runs.process.status import read_status
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.kinds import as_command
from tests.cli.calling import output, refusal, spawn
from tests.runs.breaks import PATIENCE_SECONDS, broken_off, hears_ctrl_c, in_fork, wait_until
from tests.runs.samples import contents, outcome, tiny

NOBODY = 65534


@contextmanager
def killed_afterwards(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def test_one_run_through_ctrl_c_sigterm_and_stop(strokes_csv, tmp_path):
    folder = RunFolder(tmp_path / "my run")
    settings = tiny("evolve", strokes_csv, generations=10**6, islands=2)
    words = [*shlex.split(as_command(settings))[1:], "--out", folder.path]
    advice = f"Stopped. To go on: pixrex resume '{folder.path}'\n"

    def reached():
        return getattr(folder.history.latest(), "generation", 0)

    def steer(name, value):
        send(folder, name, value)
        wait_until(lambda: not pending_commands(folder))
        wait_until(lambda: reached() > folder.settings().schedule[-1].generation)

    with killed_afterwards(spawn(*words, preexec_fn=hears_ctrl_c)) as process:
        wait_until(reached)
        steer("mutation_rate", "0.4")
        process.send_signal(signal.SIGINT)
        printed, said = process.communicate(timeout=PATIENCE_SECONDS)
    assert (process.returncode, printed, said.endswith(advice)) == (130, "", True)

    with closing(Throttle(folder, Pace(interval=0.02))):
        with killed_afterwards(spawn("resume", folder.path, "--generations", 2 * 10**6)) as process:
            steer("inject", "10+1@columns")
            assert "another process" in refusal("resume", folder.path)
            assert "another process" in refusal("runs", "--delete", folder.path)
            process.terminate()
            said = process.communicate(timeout=PATIENCE_SECONDS)[1]
        assert said.endswith(advice)
        assert (process.returncode, read_status(folder).state) == (143, "interrupted")

        with killed_afterwards(launch(folder)):
            steer("population", "16")
            assert json.loads(output("report", folder.path, "--json"))["state"] == "running"
            assert output("stop", folder.path) == advice
        assert read_status(folder).state == "stopped"
    assert "is not live" in output("stop", folder.path)

    output("resume", folder.path, "--generations", reached() + 2)
    assert len(folder.settings().schedule) == 5
    start_run(folder.settings(), tmp_path / "unbroken")
    assert outcome(folder.path) == outcome(tmp_path / "unbroken")


@pytest.mark.parametrize("way", ["signal", "stop"])
def test_a_long_step_in_compiled_code_is_no_obstacle(way, strokes_csv, tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 0.05)
    folder = create_run(tiny("select", strokes_csv), tmp_path / "run")
    ways = {
        "signal": lambda: os.kill(os.getpid(), signal.SIGTERM),
        "stop": lambda: send(folder, STOP),
    }

    def work():
        with watchdog.Watchdog(folder, (tmp_path / "farewell").touch):
            threading.Timer(0.05, ways[way]).start()
            hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # minutes without a pause

    assert in_fork(work) == {"signal": 143, "stop": 130}[way]
    assert (tmp_path / "farewell").exists()


def test_a_closed_pipe_is_no_fault(tiny_runs, strokes_csv):
    with killed_afterwards(spawn("transform", tiny_runs["evolve"], strokes_csv)) as process:
        process.stdout.close()
        assert all(line.startswith("note: ") for line in process.stderr)


@pytest.mark.parametrize(
    ("words", "closed", "status"),
    [("predict RUN DATA", 1, 1), ("runs RUN", 1, 1), ("--help", 1, 1), ("runs RUN", 2, 0)],
)
def test_a_closed_stream_gives_no_traceback(
    words, closed, status, tiny_runs, strokes_csv, monkeypatch
):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    known = {"RUN": tiny_runs["select"], "DATA": strokes_csv}
    words = [known.get(word, word) for word in words.split()]
    with killed_afterwards(spawn(*words, preexec_fn=lambda: os.close(closed))) as process:
        said = [line for line in process.stderr if not line.startswith("note: ")]
        assert process.wait() == status
    assert said == ["error: Standard output is closed.\n"] * status


def test_a_read_only_run_can_be_used_but_not_changed(tiny_runs, strokes_csv):
    def use(place):
        readings = [["report", "done"], ["predict", "done", "strokes.csv"], ["resume", "done"]]
        readings += [["report", "half"], ["runs", place]]
        os.chdir(place)
        expected = [output(*words) for words in readings]
        if os.geteuid() == 0:  # whom no permission binds
            os.setuid(NOBODY)
        assert [output(*words) for words in readings] == expected
        for words in ["resume", "half"], ["resume", "done", "--generations", 9]:
            assert "cannot be written: Permission denied" in refusal(*words)
        assert "Permission denied" in refusal("runs", "--delete", "done")
        assert "Permission denied" in refusal("select", "--out", "new")

    with tempfile.TemporaryDirectory() as name:  # pytest's own folders are closed to others
        place = Path(name)
        shutil.copytree(tiny_runs["select"], place / "done")
        broken_off(tiny("select", shutil.copy(strokes_csv, place)), place / "half")
        output("select", "--help")
        for path in [*place.rglob("*"), place]:
            path.chmod(0o555)
        before = contents(place)
        assert in_fork(use, place) == 0
        assert contents(place) == before


_SLOWEST = {"sklearn", "deap", "textual"}


@pytest.mark.parametrize(
    ("calls", "spared"),
    [
        ([["--help"], ["evolve", "--help"], ["match", "-h"]], {"numpy", "rich", *_SLOWEST}),
        ([["runs", "RUN"], ["stop", "RUN"]], {"numba", "scipy", "pandas", "PIL", *_SLOWEST}),
        ([["predict", "RUN", "DATA"]], _SLOWEST),
    ],
)
def test_commands_import_only_what_they_need(calls, spared, tiny_runs, strokes_csv):
    known = {"RUN": str(tiny_runs["evolve"]), "DATA": str(strokes_csv)}
    calls = [[known.get(word, word) for word in words] for words in calls]
    program = (
        "import sys; from pixrex_app.cli import pixrex\n"
        f"for words in {calls}: assert not pixrex(words, standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], timeout=PATIENCE_SECONDS)
    assert not spared & set(printed.decode().splitlines()[-1].split())
