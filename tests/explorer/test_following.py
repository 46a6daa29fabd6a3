"""The engine's side of the explorer."""

import shutil

import pytest

from pixrex.matching.scans import Pattern
from pixrex.patterns.evaluator import PatternEvaluator
from pixrex.runs.following import MOST_POINTS, Curves, Follower
from pixrex.runs.process.runner import resume_run
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.history import Record


def test_curves_stay_small_and_evenly_spaced():
    curves = Curves()
    for number in range(10_001):
        changes = ["elite=1"] * (number == 4321)
        curves.add(Record(number, 10_000, 0, 0, 1, 1, 1, None, None, changes))
        assert len(curves.records) <= MOST_POINTS and curves.upcoming == number + 1
    assert [record.generation for record in curves.records] == [*range(0, 10_000, 32), 10_000]
    assert curves.changes == [(4321, "elite=1")]


def test_a_follower_keeps_up_with_a_run_that_is_cut_back_extended_and_deleted(finished, tmp_path):
    folder = RunFolder(shutil.copytree(finished.path, tmp_path / "copy"))
    follower = Follower(folder)
    assert follower.poll() and not follower.poll()
    resume_run(folder, 14)
    assert follower.poll()
    assert follower.curves.records == folder.history.records()
    assert follower.result.generations == follower.latest.number == 14
    folder.history.cut_back(5)
    assert follower.poll() and follower.latest.number == 4
    shutil.rmtree(folder.path)
    assert follower.poll() and follower.status.state == "failed"


def test_a_trial_gives_the_fitness_that_the_search_gave(finished):
    settings = finished.settings()
    trial = PatternEvaluator(finished.feature_map(), finished.split(), settings)
    for number in (1, 8, 5):
        kept = finished.history.snapshot(number - 1).details["bank"]
        bank = [Pattern(entry["regex"], entry["scan"], entry["plane"]) for entry in kept]
        (genes, *reading), fitness, *_ = finished.history.snapshot(number).islands[0][0]
        verdict = trial.score(Pattern("".join(genes), *reading), bank, settings)
        assert verdict.fitness == pytest.approx(fitness, rel=1e-4)
    assert trial.score(bank[0], bank, settings).twin == bank[0]
