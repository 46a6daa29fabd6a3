"""Steering real runner processes."""

import os
import shlex
import signal
import subprocess
import sys

from click.testing import CliRunner

from pixrex.runs.catalog import list_runs
from pixrex.runs.process.status import read_status
from pixrex.runs.store.folder import RunFolder
from pixrex_app.cli import pixrex
from pixrex_app.explorer.state.session import Session
from tests.explorer.driving import SMALL, exploring, opened, started, synchronous
from tests.explorer.terminal import Terminal


async def paused_at(user):
    await user.sees("paused")
    await user.pilot.pause(0.2)
    return user.session.run.latest.number


@synchronous
async def test_a_steered_run_is_repeated_by_its_command(tmp_path):
    async with started(generations=500, baselines=False) as user:
        await user.sees("What is a regex feature")
        await user.press("space")
        number = await paused_at(user)
        await user.press("s")
        await user.sees(f"Generation {number + 1} of 500.*paused")

        await user.press("2", "right", "4")
        await user.sees("fitness 0")
        await user.press("ctrl+o", "ctrl+n", "f1", "s")
        await user.sees(rf"(?s)▲ {number + 2}: adopt=10\+1@rows.*10\+1 \(yours\)")
        assert any(member.origin == "injected" for member in user.session.members)
        assert len(user.session.members) == 21

        async with opened(user.session.run.folder.path) as pupil:
            await pupil.sees("paused  read-only")
            await pupil.press("s")
            await pupil.sees("Someone else")

        await user.press("F")
        await user.sees("finished: ")
        await user.press("2", "c")
        command, result = user.app.clipboard, user.session.run.result
    assert f"--at {number + 2}:population=21" in command
    again = CliRunner().invoke(
        pixrex, [*shlex.split(command)[1:], "--out", str(tmp_path / "again")]
    )
    assert again.exit_code == 0
    assert RunFolder.open(tmp_path / "again").result().findings.patterns == result.findings.patterns


@synchronous
async def test_a_killed_runner_is_resumed_and_quitting_stops_it():
    async with started(SMALL, generations=500) as user:
        await user.sees("Generation [2-9]")
        os.kill(user.session.remote._process.pid, signal.SIGKILL)
        await user.sees("(?s)The run has died.*SIGKILL")
        await user.press("r")
        await user.sees("running")
        await user.press("q")
        await user.sees("Stop it.*Leave it running")
        folder = user.session.run.folder
        runner = user.session.remote._process
        await user.type("s")
    assert runner.wait(30) == 0
    assert read_status(folder).state == "stopped"


@synchronous
async def test_refused_data_is_explained_and_leaves_no_run():
    async with started(SMALL, data="[no].csv") as user:
        await user.sees(r"(?s)could not start.*\[no\].csv is not a file")
        await user.sees("Other data.*Parameters.*Select instead")
        await user.press("escape", "3")
        await user.sees("The run ended before it had images")
        user.session.remote._process.wait(30)
    assert list_runs() == []


@synchronous
async def test_a_selection_is_started_and_watched(finished):
    async with exploring(Session.attach(finished)) as user:
        await user.press("5", "enter", "9", "enter", "n")
        await user.sees(r"(?s)Generation \d.*Kept: \d of 64.*size  accuracy")
        assert user.session.run.settings.max_features == 9
        await user.press("space")
        await paused_at(user)
        look = user.app.screen.query_one("#mask").look
        painted = user.painted("#mask", look.palette.paints.heat[-1])
        assert painted == look.zoom**2 * user.session.generation.details["size"]
        await user.press("S")
        await user.sees("A size can be saved once")


def test_a_hang_up_releases_a_paused_run_to_be_picked_up_again(tmp_path):
    run = tmp_path / "run"
    tiny = (
        "--limit",
        200,
        "--population",
        10,
        "--patterns",
        2,
        "--generations",
        10**5,
        "--jobs",
        1,
    )
    try:
        with Terminal("explore", *tiny, "--out", run) as terminal:
            terminal.expect("Generation")
            terminal.press(" ")
            terminal.expect("paused")
            assert terminal.hang_up() == -signal.SIGHUP
        with Terminal("explore", run) as terminal:
            terminal.expect("running.*full speed")
            terminal.press("q")
            terminal.expect("Leave it running")
            terminal.press("l")
            terminal.expect("Still running. To watch: pixrex explore")
            assert terminal.process.wait(60) == 0
        assert read_status(RunFolder.open(run)).state == "running"
    finally:
        CliRunner().invoke(pixrex, ["stop", str(run)])


def test_without_a_terminal_it_points_to_the_headless_commands():
    outcome = CliRunner().invoke(pixrex, [])
    assert outcome.exit_code == 2
    assert "pixrex evolve" in outcome.stderr
    assert list_runs() == []


def test_the_first_frame_needs_no_slow_library():
    code = (
        "import sys, pixrex_app.cli.explore, pixrex_app.explorer.app,"
        " pixrex_app.explorer.tabs.evolve.tab, pixrex_app.explorer.tabs.select.tab;"
        "print({'numba', 'sklearn', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
