"""What the commands and the explorer share."""

import json
import re
from typing import ClassVar

import pytest

from pixrex.runs.store.folder import RunFolder
from pixrex_app.explorer.tabs import TABS
from pixrex_app.views.blocks import Paragraph, TableBlock
from pixrex_app.views.kinds.base import GenomeView, RunView
from tests.cli.calling import output
from tests.explorer.driving import opened, synchronous


class RiddleRunView(RunView):
    """All that a new kind of run must say."""

    title = "Riddle search"
    curve_names = "riddles", "guessing"
    empty_json: ClassVar = {}

    @classmethod
    def fits(cls, settings, stored):
        return True

    def genome(self, stored):
        return GenomeView("a riddle")

    def accuracies(self, result):
        return {"the riddles": result.test_accuracy}

    def describe(self):
        return [Paragraph("Two ", "<riddles>"), TableBlock(["riddle", "points"], [["why?", "3"]])]


@pytest.fixture
def riddles(tiny_runs, monkeypatch):
    monkeypatch.setattr("pixrex_app.views.kinds.VIEWS", (RiddleRunView,))
    return RunFolder.open(tiny_runs["evolve"])


def test_a_new_kind_of_run_is_reported_from_its_class_alone(riddles, tmp_path):
    assert re.search(r"(?s)the riddles .*Two <riddles>.*why\? +3", output("resume", riddles.path))
    assert re.search("(?s)Riddle search.*guessing", output("report", riddles.path))
    assert json.loads(output("report", riddles.path, "--json"))["state"] == "finished"
    output("report", riddles.path, "--html", tmp_path / "page.html")
    assert re.search(r"(?s)&lt;riddles&gt;.*why\?", (tmp_path / "page.html").read_text("utf-8"))


@synchronous
async def test_a_new_kind_of_run_is_explored_from_its_class_alone(riddles):
    async with opened(riddles.path) as user:
        await user.sees("(?s)guessing.*a riddle")
        await user.sees(re.escape(riddles.result().findings.kept[0]))
        await user.until(lambda: user.session.model)
        for number, name in enumerate(TABS[:6], 1):
            await user.press(f"f{number}")
            await user.until(lambda name=name: user.app.screen.name == name)
        await user.sees(r"the riddles +\d")
