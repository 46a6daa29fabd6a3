"""What the commands and the explorer share."""

import json
import re
from typing import ClassVar

import pytest

from pixrex.evolution.generation import Member
from pixrex.evolution.lineage import Edit, Segment
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings
from pixrex_app.explorer.tabs import TABS
from pixrex_app.views.blocks import Paragraph, TableBlock
from pixrex_app.views.kinds import run_view
from pixrex_app.views.kinds.base import GenomeView, RunView
from pixrex_app.views.lineage import made_by, steps
from tests.cli.calling import output
from tests.explorer.driving import opened, synchronous

PARENTS = [(["1", "0+", "1"], "rows"), (["^", "0*"], "rows")]


@pytest.mark.parametrize(
    ("origin", "segments", "edits", "word", "sentences"),
    [
        (
            "crossover",
            [Segment(1, 0, 1), Segment(0, 1, 3)],
            [Edit("replaced", (2,), "1", "1+")],
            "both",
            [
                "Crossover: ^ from the second parent, then 0+1 from the first parent.",
                "Mutation: replaced 1 with 1+",
            ],
        ),
        ("mutation", [], [Edit("deleted", (0,), old="1")], "mutated", ["Mutation: deleted 1"]),
        ("mutation", [], [Edit("swapped 0 and 1")], "mutated", ["Mutation: swapped 0 and 1"]),
        ("crossover", [], [], "crossed", ["Crossover: it joins parts of two parents."]),
    ],
)
def test_lineage_is_put_into_words(origin, segments, edits, word, sentences):
    member = Member(None, 0.5, origin, PARENTS, segments, edits)
    assert (made_by(member), steps(member, run_view(EvolveSettings()))) == (word, sentences)


def test_the_edits_of_a_selection_are_counted():
    member = Member(None, 0.5, "mutation", [], (), (Edit("added", (3, 8)), Edit("dropped", (1,))))
    assert steps(member, run_view(SelectSettings())) == ["Mutation: added 2 genes, dropped 1 gene"]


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
