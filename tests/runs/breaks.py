"""Ways to break a run off. A forked process is a real one that need not import anything."""

import multiprocessing
import os
import signal
import sys
import time
import warnings
from pathlib import Path

import pytest

from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.history import Record

PATIENCE_SECONDS = 120


def in_fork(function, *arguments):
    """Call a function in a copy of this process, and return its exit code."""
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()
    process.join(PATIENCE_SECONDS)
    code = process.exitcode
    process.kill()
    return code


def die_before_write(number, folder):
    """Have this process killed just before its nth step that changes a file in a folder."""

    def audit(event, arguments):
        nonlocal number
        appends = event == "open" and arguments[1] == "a"
        removes = event == "os.remove" and Path(arguments[0]).exists()
        if appends or removes or event in ("os.rename", "os.truncate"):
            number -= str(arguments[0]).startswith(str(folder))
            if number < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(audit)


def hears_ctrl_c():
    """A test runner in the background passes on its deafness to Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def interrupt_after(generation):
    """An observer that presses Ctrl-C."""

    def observe(event):
        if isinstance(event, Record) and event.generation == generation:
            raise KeyboardInterrupt

    return observe


def broken_off(settings, path, generation=2):
    """A run that was interrupted after a generation."""
    with pytest.raises(KeyboardInterrupt):
        start_run(settings, path, interrupt_after(generation))
    return RunFolder.open(path)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found
