"""What bare `pixrex` shows, and the blind search that runs beside evolution."""

import re

import numpy as np
import pytest
from textual.geometry import Region

from pixrex import load_model
from pixrex.evolution.generation import Member
from pixrex.runs.process.runner import resume_run, start_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import with_preset
from pixrex.settings.rules import FIRST_LESSON
from pixrex_app.explorer.state.appearance import Appearance
from pixrex_app.explorer.tabs.evolve.layout import Contents, roomy_views, small_views
from pixrex_app.views.selection_pressure import children_by_rank
from tests.explorer.driving import SMALL, opened, synchronous
from tests.rules.oracles import re_answer

BRIEF = FIRST_LESSON | {"rules": 3, "polish": 1, "round_generations": 2, "limit": 300, "jobs": 1}


def run(path, **changes):
    return RunFolder.open(start_run(with_preset(EvolveSettings, BRIEF | changes), path).run)


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    return run(tmp_path_factory.mktemp("lesson") / "run")


def test_the_control_is_a_blind_run_and_leaves_evolution_as_it_is(lesson, tmp_path):
    blind = run(tmp_path / "blind", method="blind", control=False)
    alone = run(tmp_path / "alone", control=False)
    records = lesson.history.records()
    assert [each.validation_baseline for each in records] == [
        each.validation for each in blind.history.records()
    ]
    assert lesson.result().random_accuracy == blind.result().test_accuracy
    assert lesson.result().findings == alone.result().findings
    assert records[0].validation == pytest.approx(0.1, abs=0.02)


def test_the_control_catches_up_after_a_resume(lesson, tmp_path):
    resume_run(cut := run(tmp_path / "run", generations=2), 7)
    curves = [[each.validation_baseline for each in one.history.records()] for one in (cut, lesson)]
    assert curves[0] == curves[1]


@synchronous
async def test_all_ten_digits_have_their_answers_and_points_in_a_small_window(lesson):
    card, last = load_model(lesson.path).card(), lesson.history.records()[-1]
    async with opened(lesson.path, SMALL) as user:
        await user.sees("Rule 1: ")
        await user.press("down")
        await user.sees("Rule 2: ")
        assert f"evolved {last.validation:.1%} ─ blind {last.validation_baseline:.1%}" in user.text
        shown = re.findall(r"(\d) (yes|no) +([+-]?\d)", "\n".join(user.panel("#matches")))
        subset = user.app.screen.query_one("#matches").subset
        images = card.prepare(subset.source.images[subset.rows])
        assert [(int(label), answer == "yes", int(points)) for label, answer, points in shown] == [
            (digit, re_answer(card.rules[1], images[digit]), card.scorecard.points[1, digit])
            for digit in range(10)
        ]

        started = []
        user.app.start = lambda settings, ask: started.append(settings)
        await user.press("n", "b")
        assert started == [with_preset(EvolveSettings, {"preset": "blog", "limit": 300})]


@pytest.mark.parametrize("shape", [None, (8, 8), (28, 28), (32, 20), (5, 200)])
@pytest.mark.parametrize(
    ("views", "size"), [(small_views, (80, 21)), (roomy_views, (110, 31)), (roomy_views, (240, 60))]
)
def test_panels_fill_the_stage_without_overlap(shape, views, size):
    contents = Contents(Appearance(), shape, 10 * bool(shape), bool(shape), True, False)
    for places in views(Region(0, 0, *size), contents):
        covered = np.zeros(size, int)
        for name, place in places.items():
            x, y, width, height = place.grow((0, 1, 0, 1)) if name == "words" else place
            covered[x : x + width, y : y + height] += 1
        assert (covered == 1).all()


def test_children_are_counted_by_their_parents_rank():
    parents = [
        Member(genome, fitness, "random", [])
        for genome, fitness in (("c", None), ("a", 2), ("b", 1), ("b", 1))
    ]
    births = ("mutation", ["a"]), ("crossover", ["a", "b"]), ("elite", ["a"]), ("copy", ["c"])
    offspring = [Member("", 0, origin, genomes) for origin, genomes in births]
    assert children_by_rank(parents, offspring).tolist() == [1.5, 0.25, 0.25, 1]
