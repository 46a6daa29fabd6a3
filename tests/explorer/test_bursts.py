"""Keys that arrive together, as over a slow link, and work that ends at an awkward moment."""

import asyncio

import pytest
from textual.screen import ModalScreen
from textual.widgets import Input

from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.dialogs import Prompt, Question
from tests.explorer.driving import SMALL, opened, synchronous


def screens(user):
    return [type(screen).__name__ for screen in user.app.screen_stack[1:]]


@pytest.mark.parametrize("keys", ["q3", "q26"])
@synchronous
async def test_keys_after_quitting_are_dropped(finished, keys):
    async with opened(finished.path, SMALL) as user:
        await user.sees("Generation 12 of 12")
        await user.type(keys)
        await user.until(lambda: user.app.return_code == 0)


@synchronous
async def test_a_dialog_that_is_answered_twice_acts_once(finished):
    answers = []
    async with opened(finished.path, SMALL) as user:
        await user.app.push_screen(Prompt("Name", "this", answers.append))
        await user.app.push_screen(Question("Well?", "", ["Yes"]), answers.append)
        await user.type("yy")
        await user.until(lambda: answers and isinstance(user.app.focused, Input))
        for _ in range(2):
            await user.app.focused.action_submit()
        await user.until(lambda: screens(user) == ["EvolveTab"])
    assert answers == ["Yes", "this"]


@synchronous
async def test_a_screen_that_is_dismissed_twice_leaves_the_tab(finished):
    async with opened(finished.path, SMALL) as user:
        await user.app.push_screen(screen := ModalScreen())
        screen.dismiss()
        screen.dismiss()
        assert screens(user) == ["EvolveTab"]


@synchronous
async def test_the_palette_is_closed_and_reopened_at_once(finished):
    async with opened(finished.path, SMALL) as user:
        await user.sees("Generation 12 of 12")
        await user.press("ctrl+p")
        for _ in range(3):
            user.app.screen.dismiss()
            user.app.action_command_palette()
        await user.sees("Search for commands")
        await user.settle()
        await user.type("next theme")
        await user.sees("Next theme")
        assert screens(user) == ["EvolveTab", "Commands"]


@pytest.mark.parametrize(
    ("title", "tab"),
    [("Go to Results", "ResultsTab"), ("Run: Look at the first generation", "SelectTab")],
)
@synchronous
async def test_a_command_that_is_chosen_over_the_help_closes_it(wine, title, tab):
    async with opened(wine.path, SMALL) as user:
        await user.sees("Kept: ")
        await user.press("?")
        await user.until(lambda: "Help" in screens(user))
        commands = user.app.get_system_commands(user.app.screen)
        await next(each for each in commands if each.title == title).callback()
        assert screens(user) == [tab]


@synchronous
async def test_work_that_ends_while_a_tab_is_taken_down_does_no_harm(finished, wine):
    async def deliver_at_every_turn(app):
        while True:
            app.sync()
            await asyncio.sleep(0)

    async with opened(finished.path, SMALL) as user:
        await user.sees("Generation 12 of 12")
        deliveries = asyncio.create_task(deliver_at_every_turn(user.app))
        user.app.switch_run(lambda: Session.attach(wine))
        await user.sees("Kept: ")
    assert deliveries.cancel(), deliveries.exception()
