"""The explorer's tabs. Each has a file in `screens`, which is imported when it is first shown."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pixrex_app.explorer.screens.tab import Tab

TABS = ("evolve", "parameters", "digits", "playground", "select", "results", "runs")


def tab_class(name: str) -> "type[Tab]":
    module = import_module(f"pixrex_app.explorer.screens.{name}")
    found: type[Tab] = getattr(module, f"{name.title()}Tab")
    return found
