"""The command palette and the help are made from the key bindings, so they miss none."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.command import CommandPalette
from textual.worker import Worker

from pixrex_app.explorer.host import host_of
from pixrex_app.explorer.tabs import TABS
from pixrex_app.explorer.tabs.base import RunTab, tab_class


class Commands(CommandPalette):
    """The palette, which may be closed and opened again at once.

    Textual's own has one id for all, which the last may still hold as it closes; and if it is
    closed before it has listed the commands, the work of listing them ends the application.
    """

    def run_worker(self, *arguments: Any, **options: Any) -> Worker[Any]:
        options["exit_on_error"] = False
        return super().run_worker(*arguments, **options)


def actions_of(owner: type) -> list[Binding]:
    """The described bindings that a class itself declares, each under its first key."""
    declared: list[Binding] = vars(owner).get("BINDINGS", [])
    return [
        each.with_key(each.key.split(",")[0], each.key_display)
        for each in declared
        if each.description
    ]


def commands(app: App[None]) -> Iterator[SystemCommand]:
    """Every action of every tab. One of another tab goes there first."""

    async def run(tab: str | None, action: str) -> None:
        if tab:
            await host_of(app).action_show(tab)
        if tab in (None, app.screen.name):
            await app.run_action(action, app.screen if tab else app)

    here = next((each.name for each in app.screen_stack if isinstance(each, RunTab)), "evolve")
    owners: list[tuple[str, str | None, type]] = [("", None, type(app)), ("Run: ", here, RunTab)]
    owners += [(f"{name.title()}: ", name, tab_class(name, host_of(app).session)) for name in TABS]
    for prefix, tab, owner in owners:
        for binding in actions_of(owner):
            title = prefix + (binding.tooltip or binding.description)
            key = f"key: {app.get_key_display(binding)}"
            yield SystemCommand(title, key, partial(run, tab, binding.action))
