"""Two runs, side by side."""

from itertools import zip_longest
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen

from pixrex.runs.following import Follower
from pixrex.runs.store.folder import RunFolder
from pixrex_app.explorer.state.draft import texts
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.plots import line_plot
from pixrex_app.render.text import fitted
from pixrex_app.views.curves import series_of
from pixrex_app.views.kinds import run_view

_FIGURES = {
    "test accuracy": ("test_accuracy", ".2%"),
    "baseline": ("baseline_accuracy", ".2%"),
    "generations": ("generations", ","),
    "evaluations": ("evaluations", ","),
    "seconds": ("seconds", ".1f"),
}


class ComparisonSheet(ModalScreen[None]):
    """Their curves on shared axes, their results, and the settings in which they differ."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss")]

    def __init__(self, first: RunFolder, second: RunFolder) -> None:
        super().__init__(classes="sheet")
        self._runs = {"A": Follower(first), "B": Follower(second)}
        for run in self._runs.values():
            run.poll()

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield _SharedPlot(self._runs, "Best fitness", "best", ".3f")
            yield _SharedPlot(self._runs, "Validation accuracy", "validation", ".1%")
        yield _Differences(*self._runs.values())


class _SharedPlot(Panel):
    def __init__(self, runs: dict[str, Follower], title: str, field: str, y_format: str) -> None:
        super().__init__(title)
        self._series = [series_of(run.curves.records, name, field) for name, run in runs.items()]
        self._y_format = y_format

    def draw(self) -> Lines:
        size, ascii = (self.room, self.size.height), self.appearance.ascii
        return list(line_plot(self._series, *size, ascii=ascii, y_format=self._y_format).split())


class _Differences(Panel, can_focus=True):
    def __init__(self, first: Follower, second: Follower) -> None:
        super().__init__("Comparison")
        self.set_titles("Comparison", "↑↓ scroll, esc closes")
        self._rows = _differences(first, second)

    def window(self) -> tuple[Lines, int]:
        in_view = self._rows[self.top : self.top + self.size.height]
        return [self._line(*row) for row in in_view], len(self._rows)

    def _line(self, name: str, left: str, right: str, style: str) -> Text:
        width = (self.room - 20) // 2
        cells = fitted(Text(left, style), width), " ", fitted(Text(right, style), width)
        return Text.assemble((f"{name:19}", "dim"), *cells)


def _differences(first: Follower, second: Follower) -> list[tuple[str, str, str, str]]:
    """Rows of a name, each run's value, and a style."""
    rows = [("", f"A: {first.folder.name}", f"B: {second.folder.name}", "bold")]
    rows += [
        (name, _figure(first, *figure), _figure(second, *figure), "")
        for name, figure in _FIGURES.items()
    ]
    ours, theirs = texts(first.settings), texts(second.settings)
    rows += [
        (name, ours[name] or "unset", theirs[name] or "unset", "yellow")
        for name in ours
        if name in theirs and ours[name] != theirs[name]
    ]
    found, other = _found(first), _found(second)
    shared = f"{len(set(found) & set(other))} in both"
    rows.append(("features kept", str(len(found)), f"{len(other)}; {shared}", ""))
    return rows + [("", *pair, "cyan") for pair in zip_longest(found, other, fillvalue="")]


def _figure(run: Follower, key: str, style: str) -> str:
    if run.result is None:
        return run.status.state
    figure = getattr(run.result, key)
    return "skipped" if figure is None else format(figure, style)


def _found(run: Follower) -> list[str]:
    return run_view(run.settings, run.setup, run.latest, run.result).kept
