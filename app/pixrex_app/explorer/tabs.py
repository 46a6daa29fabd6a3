"""The explorer's tabs. Each has a file in `screens`, which is imported when it is first shown."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pixrex_app.explorer.screens.tab import Tab

TABS = ("evolve", "parameters", "digits", "playground", "select", "results", "runs")


def tab_class(name: str) -> "type[Tab]":
    found: type[Tab] = resolve_name(f"pixrex_app.explorer.screens.{name}:{name.title()}Tab")
    return found
