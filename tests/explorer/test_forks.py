"""Forks, experiments, and the values that a run has in use."""

import math
from itertools import pairwise
from statistics import mean
from xml.etree import ElementTree

import pytest

from pixrex.errors import RunError
from pixrex.evolution.generation import generations
from pixrex.evolution.loop import evaluate_here
from pixrex.runs.following import Follower
from pixrex.runs.process.forking import Branch, branch_after, create_branch
from pixrex.runs.process.recipes import load_rows, make_recipe
from pixrex.runs.process.runner import resume_run
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex_app.explorer.state.draft import SettingsDraft, texts
from pixrex_app.explorer.state.experiments import EXPERIMENTS
from pixrex_app.explorer.state.in_use import values_in_use
from pixrex_app.explorer.state.session import Session
from pixrex_app.views.kinds import run_view
from tests.explorer.driving import SMALL, opened, synchronous


def families(generation):
    return len({member.founder for member in generation.members})


def curve(run, name):
    return [getattr(generation.statistics, name) for generation in run]


def falls(run):
    return any(after < before - 1e-6 for before, after in pairwise(curve(run, "best")))


CLAIMS = {
    "No mutation": lambda control, run: (
        curve(run, "diversity")[-1] < 0.5 and curve(run, "best")[-1] < curve(control, "best")[-1]
    ),
    "A tiny population": lambda control, run: (
        families(run[15]) == 1 and curve(run, "best")[-1] < curve(control, "best")[-1]
    ),
    "Strong selection": lambda control, run: (
        families(run[5]) <= 4 < 7 <= families(control[5])
        and mean(curve(run, "diversity")) < mean(curve(control, "diversity"))
    ),
    "No selection": lambda control, run: (
        mean(curve(run, "median")) < 0.6 * mean(curve(control, "median"))
    ),
    "No elite": lambda control, run: falls(run) and not falls(control),
}


def times_shown(seeds):
    """For each experiment, on how many of some seeds it shows what it says to look for."""
    shown = dict.fromkeys(CLAIMS, 0)
    for seed in seeds:
        settings = EXPERIMENTS[0].control(seed)
        split = load_rows(settings)
        control, *runs = (
            list(generations(make_recipe(each, split, evaluate_here).search))
            for each in (settings, *(experiment.variant(seed) for experiment in EXPERIMENTS))
        )
        for experiment, run in zip(EXPERIMENTS, runs, strict=True):
            shown[experiment.title] += CLAIMS[experiment.title](control, run)
    return shown


def test_each_experiment_shows_what_it_says_for_most_seeds():
    assert min(times_shown(range(3)).values()) >= 2


def test_a_branch_is_its_trunk_up_to_the_fork_and_no_further(finished):
    settings = branch_after(finished.settings(), 5, {"mutation_rate": "0"})
    branch = create_branch(finished, Branch(settings, 6, "mutation_rate=0"))
    resume_run(branch)
    same = [branch.history.snapshot(at) == finished.history.snapshot(at) for at in range(13)]
    assert same == [True] * 6 + [False] * 7


def test_a_branch_keeps_the_trunks_other_changes():
    trunk = EvolveSettings(schedule=["2:elite=1", "8:elite=5", "8:tournament=9", "9:finish=user"])
    schedule = branch_after(trunk, 4, {"elite": "0"}).schedule
    assert list(map(str, schedule)) == ["2:elite=1", "8:tournament=9", "5:elite=0"]


@synchronous
async def test_f_forks_the_generation_in_view_and_plots_both(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened(finished.path, SMALL) as user:
        user.session.look_at(9)
        await user.press("f")
        await user.sees("press f to fork after generation 9")
        await user.press("right")
        await user.sees(r"\[f\] Fork after generation 9")
        await user.press("f")
        await user.sees("forked with population=21")
        user.session.remote.set_rate(math.inf)
        await user.sees("Generation 12 of 12")
        diversity = finished.history.latest().diversity
        assert f"was {diversity:.0%}" in user.panel("#diversity")[0] and "best was" in user.text
        assert list(map(str, user.session.run.settings.schedule)) == ["10:population=21"]

        await user.press("ctrl+g")
        assert "population=21" in ElementTree.parse("pixrex-1.svg").getroot().itertext()


def test_the_explorer_starts_no_code_that_only_a_folder_names(finished, tmp_path):
    settings = finished.settings().changed(own_mutation="ideas:nudge")
    session = Session.attach(create_branch(finished, Branch(settings, 0, "")))
    with pytest.raises(RunError, match="ideas:nudge, which you have not named"):
        session.check_own_code(session.settings_now)
    with pytest.raises(RunError, match="--own-mutation ideas:nudge"):
        session.resume()
    session.check_own_code(settings.changed(own_mutation="mine:slide"))
    session.close()


@pytest.mark.parametrize("kind", ["evolve", "select"])
def test_the_values_in_use_give_the_same_search(kind, tiny_runs):
    run = Follower(RunFolder.open(tiny_runs[kind]))
    run.poll()
    in_use = values_in_use(run, run_view(run.settings, result=run.result))
    draft, declared = SettingsDraft(lambda: run.settings), run.settings.declarations()
    for name in run.folder.choices().keys() & in_use.keys():
        draft.edit(declared[name], in_use[name])
    assert draft.edits and all(not texts(run.settings)[name] for name in draft.edits)
    *_, last = generations(make_recipe(draft.settings, run.split, evaluate_here).search)
    assert last.statistics == pytest.approx(run.latest.statistics, abs=1e-3)
