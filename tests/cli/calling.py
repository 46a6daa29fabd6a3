"""Calling the command line, in this process or in a new one."""

import csv
import io
import subprocess
import sys

from click.testing import CliRunner

from pixrex_app.cli import pixrex


def call(*words, colour=None, **options):
    """An exception, which users would see as a traceback, fails the test."""
    runner = CliRunner(env={"COLUMNS": "80", "FORCE_COLOR": colour}, **options)
    return runner.invoke(pixrex, list(map(str, words)), catch_exceptions=False)


def output(*words, **options):
    called = call(*words, **options)
    assert called.exit_code == 0, called.stderr
    return called.stdout


def refusal(*words):
    called = call(*words)
    assert (called.exit_code, called.stdout) == (2, "")
    return called.stderr


def table(*words):
    return list(csv.DictReader(io.StringIO(output(*words))))


def spawn(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "pixrex_app", *map(str, words)]
    return subprocess.Popen(command, **pipes | options)
