"""The two lines at the top of every tab: the tabs, and the run's status."""

import math
from pathlib import Path

from rich.text import Text

from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs import TABS
from pixrex_app.explorer.widgets.bars import stepper
from pixrex_app.explorer.widgets.panel import Lines, Panel, link, spaced
from pixrex_app.views.escapes import escaped

_STATES = {
    "starting": "starting",
    "loading": "loading the data",
    "compiling": "compiling (slow only the first time)",
    "stopped": "stopped: space resumes",
    "failed": "failed: space resumes",
    "interrupted": "interrupted: space resumes",
}


class TabBar(Panel):
    """The screens, with their keys."""

    def __init__(self, active: str) -> None:
        super().__init__()
        self._active = active

    def inputs(self) -> str:
        return self._active

    def draw(self) -> Lines:
        tabs = Text().join(
            link(self._label(number, name), f"app.show('{name}')")
            for number, name in enumerate(TABS, 1)
        )
        brand = Text(" pixrex ", "bold magenta")
        return [Text.assemble(brand, " ", tabs) if self.room > tabs.cell_len + 9 else tabs]

    def _label(self, number: int, name: str) -> Text:
        if name == self._active:
            return Text(f" {number} {name.title()} ", "bold reverse cyan")
        return Text.assemble((f" {number} ", "yellow"), f"{name.title()} ")


class StatusBar(Panel):
    """Which generation is in view, and what the run is doing."""

    def __init__(self, session: Session | None) -> None:
        super().__init__()
        self._session = session

    def draw(self) -> Lines:
        session = self._session
        if session is None:
            return [Text(" No run is open.", "dim")]
        line = Text(" ") + spaced([self._generation(session), *self._state(session)])
        data = escaped(Path(session.run.settings.data).name)
        for about in (f"{data} · {escaped(session.run.folder.name)} ", f"{data} "):
            if (gap := self.room - line.cell_len - Text(about).cell_len) > 1:
                return [line + Text(" " * gap + about, "dim")]
        return [line]

    def _generation(self, session: Session) -> Text:
        generation, latest = session.generation, session.run.latest
        if generation is None or latest is None:
            return Text()
        width = 10 if self.room < 100 else 24
        done = round(width * generation.number / max(1, latest.planned))
        track = "#-" if self.appearance.ascii else "━─"
        return Text.assemble(
            (f"Generation {generation.number:,}", "bold"),
            (f" of {latest.planned:,} ", "dim"),
            (track[0] * done, "cyan"),
            (track[1] * (width - done), "dim"),
        )

    def _state(self, session: Session) -> list[Text]:
        status, result = session.run.status, session.run.result
        rate = "full speed" if session.rate == math.inf else f"{session.rate:g}/s"
        pace = stepper("", rate, "screen.pace")
        if session.is_replaying:
            return [link("replaying", "screen.play", "green"), pace]
        if session.past:
            return [link("looking back: End returns", "screen.scrub_to", "yellow")]
        if result:
            accuracy = f"finished: {result.test_accuracy:.1%} on the test rows"
            return [link(accuracy, "app.show('results')", "green")]
        if status.state not in ("running", "paused"):
            words = _STATES.get(status.state) or status.message or status.state
            return [Text(words, "yellow" if status.is_live else "bold red")]
        colour = "green" if status.state == "running" else "bold yellow"
        state = link(status.state, "screen.play", colour)
        return [state, pace if session.remote else Text("read-only", "yellow")]
