"""How an individual came about: its pieces, its ancestry, and the sheet that shows them."""

import re
import shutil
from itertools import pairwise

import pytest

from pixrex.evolution.generation import Member
from pixrex.evolution.lineage import Edit, Segment
from pixrex.runs.process.runner import resume_run, start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.pedigree import ANCESTORS, Life
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.rules import RuleSettings
from pixrex_app.views.ancestry import Genealogy
from pixrex_app.views.kinds import run_view
from pixrex_app.views.lineage import crossing, mutating
from tests.explorer.driving import SMALL, opened, synchronous

PATTERNS = run_view(EvolveSettings())
PARENTS = [(["1", "0+", "1"], "rows"), (["^", "0*", "1"], "columns")]
MARKS = {"mother": "M({})", "father": "F({})", "cut": "|", "removed": "-({})", "added": "+({})"}


def marked(pieces):
    return "".join(MARKS.get(role, "{}").format(text) for text, role in pieces)


@pytest.fixture(scope="module")
def card(strokes_csv, tmp_path_factory):
    quick = {"distortions": 0, "straighten": False, "contrast": False, "jobs": 1}
    search = {"rules": 2, "polish": 3, "population": 30, "crossover_rate": 0.6}
    settings = RuleSettings.checked(quick | search | {"data": str(strokes_csv)})
    return RunFolder.open(start_run(settings, tmp_path_factory.mktemp("card") / "run").run)


def test_cut_points_and_edits_are_marked():
    segments, edits = [Segment(0, 0, 2), Segment(1, 2, 3)], [Edit("replaced", (2,), "1", "1{2}")]
    child, crossed = (["1", "0+", "1{2}"], "rows"), (["1", "0+", "1"], "rows")
    member = Member(child, 0.5, "crossover", PARENTS, segments, edits, crossed=crossed)
    *lines, tidied = crossing(member, PATTERNS)
    assert list(map(marked, lines)) == [
        "M(10+)|1M(@rows)",
        "^0*|F(1)@columns",
        "M(10+)|F(1)M(@rows)",
    ]
    before, after, words = mutating(member, PATTERNS)
    assert (tidied, marked(before), marked(after)) == ("", "10+1@rows", "10+1+({2})@rows")
    assert words == "replaced 1 with 1{2}"


def test_a_crossover_that_names_no_cuts_is_traced():
    member = Member((["^", "0+", "0"], "rows"), 0.5, "crossover", PARENTS)
    assert marked(crossing(member, PATTERNS).child) == "F(^)0M(+)+(0)@M(rows)"


@pytest.mark.parametrize("kind", ["evolve", "select", "card"])
def test_the_pieces_of_every_birth_spell_its_genomes(kind, tiny_runs, card):
    folder = card if kind == "card" else RunFolder.open(tiny_runs[kind])
    view = run_view(folder.settings())
    bred = [each for each in folder.history.snapshot(1).members if each.origin != "elite"]
    assert any(each.origin == "crossover" for each in bred)
    for member in bred:
        *parents, child = (view.genome(each).written for each in (*member.parents, member.genome))
        latest = parents[0]
        if cross := crossing(member, view):
            mother, father, joined = ("".join(text for text, _ in line) for line in cross[:3])
            assert [mother, father] == parents
            latest = cross.tidied or joined
        if mutation := mutating(member, view):
            before, after = ("".join(text for text, _ in line) for line in mutation[:2])
            assert before == latest
            latest = after
        assert latest == child


def ancestries(folder):
    view = run_view(folder.settings(), folder.setup(), result=folder.result())
    genealogy = Genealogy(folder.history, view)
    last = folder.history.snapshot(folder.result().generations)
    lines = [genealogy.ancestry(genealogy.find(rule, last)) for rule in view.on_show]
    return [[life for life in line if life.member.origin != "elite"] for line in lines]


def test_a_rules_ancestry_goes_back_to_a_random_one_even_without_snapshots(card, tmp_path):
    thinned = RunFolder.open(shutil.copytree(card.path, tmp_path / "run"))
    for path in sorted((thinned.path / "generations").iterdir())[:-1]:
        path.unlink()
    for lines in ancestries(card), ancestries(thinned):
        assert max(map(len, lines)) > 1
        for line in lines:
            members = [life.member for life in line]
            assert members[-1].origin == "random"
            assert all(child.parents[0] == parent.genome for child, parent in pairwise(members))
    newest = [[line[0].member.genome for line in ancestries(run)] for run in (card, thinned)]
    assert newest[0] == newest[1]


def test_a_resume_files_the_same_ancestors(card, tmp_path):
    again = RunFolder.open(shutil.copytree(card.path, tmp_path / "run"))
    for name in "result.json", "checkpoint.json":
        (again.path / name).unlink()
    with (again.path / ANCESTORS).open("a") as file:
        file.write("[99, [")
    resume_run(again)
    assert (again.path / ANCESTORS).read_text() == (card.path / ANCESTORS).read_text()


@synchronous
async def test_a_birth_is_shown_step_by_step(card):
    async with opened(card.path, SMALL) as user:
        session = user.session
        await user.until(lambda: session.overlay)
        session.look_at(1)
        await user.press("g")
        families = len({member.founder for member in session.members})
        assert "All 30, by ancestor" in user.text and f"{families} families" in user.text

        place, child = next(
            each for each in enumerate(session.members) if each[1].origin == "crossover"
        )
        await user.press("a", *["down"] * place, "w")
        await user.sees("A birth in generation 1")
        losers = Life.of(session.generation, child).tournaments[0][1:]
        assert len(losers) == session.run.settings.tournament - 1
        assert all(f"{each.fitness:.4f}" in user.text for each in losers)
        assert re.search(r"mother .*│.*\n.*father .*│.*\n.*child .*│", user.text)
        await user.press("right")
        assert re.search("mother +father +child", user.text)
        await user.press("right", "up", "right")
        assert "A birth in generation 0" in user.text and "Drawn at random." in user.text
