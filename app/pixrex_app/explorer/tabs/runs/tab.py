"""The Runs tab's layout and keys."""

import math
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from pixrex.errors import RunError
from pixrex.runs.catalog import Listing, list_runs
from pixrex.runs.store.folder import RunFolder
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs.base import Tab
from pixrex_app.explorer.tabs.runs.comparison import ComparisonSheet
from pixrex_app.explorer.tabs.runs.opening import OpenSheet
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.bars import Toolbar
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import link
from pixrex_app.render.text import fitted
from pixrex_app.views.escapes import escaped

RELIST_SECONDS = 2
RESTS = 10  # times as long as a listing took, before the next; listing slows the keys
_HEADINGS = ("run", "data", "state", "gen.", "valid.", "test", "started")
_NO_RUNS = "There are no runs yet. Press o to open some data."


class RunsTab(Tab):
    """Your runs, or those in the folder that you opened, newest first. Enter opens one: a live run
    is joined, and a finished one can be replayed with space.

    One person at a time steers a run. Others who can read its folder see it read-only, so a class
    can watch a teacher's run. To compare two runs, press c on each.
    """

    AUTO_FOCUS = "#runs"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "browse", "Open data", tooltip="Open a data file, a folder or a run by path"),
        Binding("w", "attach(True)", "Watch", tooltip="Watch this run, read-only"),
        Binding("p", "replay", "Replay", tooltip="Replay this run from its first generation"),
        Binding("c", "compare", "Compare", tooltip="Mark this run, or compare it with the marked"),
    ]

    def compose_body(self) -> ComposeResult:
        self._list = _RunList(self._session)
        self._lister: Background[list[Listing]] = Background(
            self, self._show, lambda error: self._show([], str(error))
        )
        self._began = self._due = 0.0
        yield Toolbar(self._controls)
        yield self._list

    def on_mount(self) -> None:
        self.set_interval(RELIST_SECONDS, self._relist_if_due)

    def on_screen_resume(self) -> None:
        self._relist()

    def on_opened(self) -> None:
        self.action_attach(False)

    def action_browse(self) -> None:
        self.app.push_screen(OpenSheet(), lambda _: self._relist())

    def action_attach(self, watch_only: bool, replay: bool = False) -> None:
        if (listing := self._list.item) is None:
            return
        if self._session and self._session.run.folder.path == listing.path and not watch_only:
            if replay:
                self._session.replay()
            self.app.call_later(self.explorer.action_show, self._session.view.home_tab)
            return

        def attach() -> Session:
            session = Session.attach(RunFolder.open(listing.path), watch_only=watch_only)
            if replay:
                session.replay()
            return session

        self.explorer.switch_run(attach)

    def action_replay(self) -> None:
        self.action_attach(False, replay=True)

    def action_compare(self) -> None:
        if (listing := self._list.item) is None:
            raise RunError("There are no runs to compare.")
        marked = self._list.marked
        self._list.marked = None if marked else listing.path
        if marked and marked != listing.path:
            self.app.push_screen(ComparisonSheet(*map(RunFolder.open, (marked, listing.path))))

    def _controls(self) -> list[Text]:
        if self._list.marked:
            return [link("Choose a second run, and press c.", "screen.compare", "bold yellow")]
        return [
            link("[o] Open data", "screen.browse", "bold cyan"),
            link("[enter] Open run", "screen.attach(False)"),
            link("[w] Watch", "screen.attach(True)"),
            link("[p] Replay", "screen.replay"),
            link("[c] Compare", "screen.compare"),
        ]

    def _relist_if_due(self) -> None:
        if time.monotonic() > self._due:
            self._relist()

    def _relist(self) -> None:
        if self.is_active:
            self._began, self._due = time.monotonic(), math.inf
            self._lister.submit(partial(list_runs, self.explorer.runs_folder))

    def _show(self, listings: list[Listing], absence: str = _NO_RUNS) -> None:
        self._due = self._began + RESTS * (time.monotonic() - self._began)
        folder = self.explorer.runs_folder
        self._list.set_titles(f"Runs in {folder}" if folder else "Your runs")
        self._list.show(listings, absence)


class _RunList(ListPanel[Listing]):
    def __init__(self, session: Session | None) -> None:
        super().__init__("Runs", id="runs")
        self.marked: Path | None = None
        self._open = session.run.folder.path if session else None
        self._listings: list[Listing] = []
        self._widths = [*map(len, _HEADINGS)]
        self._absence = "Looking for runs…"

    def show(self, listings: list[Listing], absence: str) -> None:
        """The cursor stays on its run."""
        paths, current = [listing.path for listing in listings], self.item
        self.cursor = paths.index(current.path) if current and current.path in paths else 0
        self._listings, self._absence = listings, absence
        columns = zip(_HEADINGS, *map(_cells, listings), strict=True)
        self._widths = [max(map(cell_len, column)) for column in columns]
        self.redraw()

    def items(self) -> Sequence[Listing]:
        return self._listings

    def when_empty(self) -> Sequence[str]:
        return [self._absence]

    def heading(self, width: int) -> Text:
        return self._line(width, _HEADINGS)

    def row(self, item: Listing, width: int) -> Text:
        note = "marked" if item.path == self.marked else "open" if item.path == self._open else ""
        is_done = item.status.state == "finished"
        name, data, state, *figures = _cells(item)
        noted = Text.assemble((f"({note}) " if note else "", "yellow"), name)
        style = "green" if item.status.is_live else "" if is_done else "red"
        return self._line(width, (noted, data, Text(state, style), *figures))

    def _line(self, width: int, cells: Sequence[Text | str]) -> Text:
        """The data gives way to the name, which is all that tells the runs of a sweep apart."""
        name, data, state, *figures = cells
        for_name, for_data, for_state, *for_figures = self._widths
        shown = list(zip(figures, for_figures, strict=True))[: None if width > 100 else -1]
        tail = Text.assemble(
            fitted(state, for_state), *(f" {cell!s:>{size + 1}}" for cell, size in shown)
        )
        room = width - len(tail) - 1
        for_data = min(for_data, room - for_name - len("(open) ") - 1)
        if for_data < len(_HEADINGS[1]):
            return Text.assemble(fitted(name, room), " ", tail)
        named = fitted(name, room - for_data - 2)
        return Text.assemble(named, " ", fitted(data, for_data + 1), " ", tail)


def _cells(run: Listing) -> tuple[str, ...]:
    shares = run.validation_accuracy, run.test_accuracy
    return (
        escaped(run.name),
        escaped(Path(run.data).name),
        run.status.state,
        "" if run.generation is None else f"{run.generation:,}/{run.planned:,}",
        *("" if share is None else f"{share:.2%}" for share in shares),
        f"{run.created.astimezone():%b %d %H:%M}",
    )
