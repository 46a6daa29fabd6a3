"""Control characters in labels, names and notes reach no terminal, and are shown as text."""

import re

import pytest

from tests.cli.calling import call, output, table
from tests.explorer.terminal import Terminal
from tests.runs.samples import CONTROL_LABELS, ESCAPED_LABELS, strokes, write_table

OUR_CODES = re.compile(r"\x1b\[([\d;]*m|\?25[hl]|2K|1A)|\r")  # for styles and the progress bar


def is_harmless(text):
    return text.replace("\n", "").isprintable()


@pytest.mark.parametrize("colour", [None, "1"])
def test_every_command(control_run, colour):
    run, data = control_run.path, control_run.settings().data

    def printed(*words):
        text = OUR_CODES.sub("", call(*words, colour=colour).output)
        assert is_harmless(text), words
        return text

    for words in ["report", run], ["match", "1", run], ["predict", run, data, "--explain"]:
        text = printed(*words)
        assert all(label in text for label in ESCAPED_LABELS), words
    assert r"\x1b[2J.csv" in printed("runs", run)
    assert r"run\x1b[2J" in printed("resume", run)
    assert r"run\x1b[2J is not live" in printed("stop", run)
    assert ESCAPED_LABELS[0] in printed("match", "1", run, "--class", "other")


def test_columns_stay_in_line(control_run):
    lines = output("match", "1", control_run.path, "--images", 0).splitlines()[-3:]
    assert len({re.search(r"\d\.\d\d", line).start() for line in lines}) == 1


def test_a_page(control_run, tmp_path):
    output("report", control_run.path, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert is_harmless(page) and all(label in page for label in ESCAPED_LABELS)


def test_csv_is_exact_in_a_pipe_and_harmless_on_a_terminal(control_run, tmp_path):
    run, data = control_run.path, control_run.settings().data
    assert {row["label"] for row in table("predict", run, data)} == set(CONTROL_LABELS)
    data = write_table(tmp_path / "new.csv", strokes(2)[0], [CONTROL_LABELS[0], "new\x1b[2J"])
    with Terminal("predict", run, data) as terminal:
        terminal.expect(r"never saw.*new\\x1b\[2J")
        assert is_harmless(terminal.output.decode().replace("\r", ""))
