"""Reading a run needs no file locks."""

import errno
import fcntl
import subprocess
import sys

import pytest

from pixrex.runs.following import Follower
from pixrex.runs.store.folder import RunFolder
from tests.cli.calling import output, refusal

WITHOUT_FCNTL = """
import sys
sys.modules["fcntl"] = None
import pixrex
from pixrex_app.cli import pixrex as command
run, data = sys.argv[1:]
print(len(pixrex.load_model(run).predict(data)))
for words in ["predict", run, data], ["transform", run, data], ["match", "10", run]:
    assert not command(words, standalone_mode=False)
"""


@pytest.fixture
def failing_flock(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)


def test_a_model_is_used_without_fcntl(tiny_runs, strokes_csv):
    command = [sys.executable, "-c", WITHOUT_FCNTL, tiny_runs["evolve"], strokes_csv]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[:1]) == (0, ["240"]), done.stderr


def test_a_finished_run_opens_where_flock_fails(tiny_runs, failing_flock):
    run = tiny_runs["evolve"]
    follower = Follower(RunFolder.open(run))
    follower.poll()
    assert follower.status.state == "finished"
    assert "finished" in output("runs", run)
    assert output("resume", run).splitlines()[0] in output("report", run)


def test_writing_where_flock_fails_names_the_cause(strokes_csv, tmp_path, failing_flock):
    assert "No locks available" in refusal("evolve", strokes_csv, "--out", tmp_path / "run")
