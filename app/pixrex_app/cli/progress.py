"""A run's progress on standard error: a bar on a terminal, plain lines in a pipe."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from pixrex.data.splits import Split
from pixrex.runs.process.status import Status
from pixrex.runs.process.watchdog import Watchdog
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.history import Record
from pixrex_app.views.escapes import escaped, escaped_lines

_LINE_SECONDS = 1.0
_STATES = {"loading": "loading the data", "compiling": "compiling (slow only the first time)"}


class RunProgress:
    """An observer for the runner."""

    def __init__(self, console: Console, bar: Progress) -> None:
        self.watchdog = Watchdog(farewell=self.say_how_to_resume)
        self._console, self._bar = console, bar
        self._task = bar.add_task("starting", total=None)
        self._validation = ""
        self._last_line = 0.0

    def __call__(self, event: RunFolder | Split | Status | Record) -> None:
        if isinstance(event, RunFolder):
            self.watchdog.folder = event
        elif isinstance(event, Split):
            for note in event.notes:
                self._say(f"note: {note}")
        elif isinstance(event, Record):
            self._show_generation(event)
        elif event.message or event.state != "running":
            self._show(event.message or _STATES.get(event.state, event.state), in_pipe=True)

    def say_how_to_resume(self) -> None:
        self._bar.live.stop()
        if folder := self.watchdog.folder:
            self._say(f"Stopped. To go on: {folder.command('resume')}")

    def _say(self, line: str) -> None:
        self._console.out(escaped_lines(line), highlight=False)

    def _show_generation(self, record: Record) -> None:
        if record.validation is not None:
            self._validation = f", validation {record.validation:.1%}"
        best = "" if record.best is None else f", best {record.best:.4g}"
        due = time.monotonic() - self._last_line > _LINE_SECONDS
        self._bar.update(self._task, completed=record.generation, total=record.planned)
        self._show(
            f"generation {record.generation}/{record.planned}{best}{self._validation}",
            in_pipe=due or record.generation in (0, record.planned),
        )

    def _show(self, line: str, *, in_pipe: bool) -> None:
        self._bar.update(self._task, description=escaped(line))
        if in_pipe and self._bar.disable:
            self._say(line)
            self._last_line = time.monotonic()


@contextmanager
def run_progress() -> Iterator[RunProgress]:
    """Show progress for the length of a block; if it is interrupted, say how to resume."""
    console = Console(stderr=True)
    columns = SpinnerColumn("line"), BarColumn(20), TimeElapsedColumn()
    text = TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, text, console=console, transient=True, disable=not console.is_terminal)
    progress = RunProgress(console, bar)
    try:
        with bar, progress.watchdog:
            yield progress
    except KeyboardInterrupt:
        progress.say_how_to_resume()
        raise
