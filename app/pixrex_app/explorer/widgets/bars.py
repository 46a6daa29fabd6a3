"""The one-line bars of a screen: the tabs, the run's status, the keys, and rows of controls."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from rich.text import Text
from textual.binding import Binding

from pixrex_app.explorer.session import Session
from pixrex_app.explorer.tabs import TABS
from pixrex_app.explorer.widgets.panel import Lines, Panel, link, spaced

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
        data = Path(session.run.settings.data).name
        for about in (f"{data} · {session.run.folder.name} ", f"{data} "):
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
            accuracy = f"finished: {result['test_accuracy']:.1%} on the test rows"
            return [link(accuracy, "app.show('results')", "green")]
        if status.state not in ("running", "paused"):
            words = _STATES.get(status.state) or status.message or status.state
            return [Text(words, "yellow" if status.is_live else "bold red")]
        colour = "green" if status.state == "running" else "bold yellow"
        state = link(status.state, "screen.play", colour)
        return [state, pace if session.controls else Text("read-only", "yellow")]


class KeyBar(Panel):
    """The keys that work now. Textual's Footer remounts its keys on each change, which is slow."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self.redraw())

    def inputs(self) -> tuple[Binding, ...]:
        by_action: dict[str, Binding] = {}
        for _, binding, *_ in self.screen.active_bindings.values():
            if binding.show:
                by_action.setdefault(binding.action, binding)
        return tuple(by_action.values())

    def draw(self) -> Lines:
        keys = {binding.action: self._key(binding) for binding in self.inputs()}
        line = Text(" ") + spaced([*keys.values()])
        if line.cell_len > self.room:
            keys.pop("command_palette", None)  # the help lists it
            line = Text(" ") + spaced([*keys.values()], gap=1)
        return [line]

    def _key(self, binding: Binding) -> Text:
        key = self.app.get_key_display(binding)
        label = Text.assemble((key, "bold yellow"), f" {binding.description}")
        return link(label, f"app.simulate_key('{binding.key}')")


class Toolbar(Panel):
    """Controls that show a value, and that change it when clicked."""

    def __init__(self, controls: Callable[[], Sequence[Text]]) -> None:
        super().__init__()
        self._controls = controls

    def draw(self) -> Lines:
        return [Text(" ") + spaced(self._controls())]


def stepper(name: str, value: str, action: str) -> Text:
    """A value between two arrows, which call an action with -1 and 1."""
    return Text.assemble(
        (f"{name} " if name else "", "dim"),
        link("◂ ", f"{action}(-1)", "yellow"),
        link(value, f"{action}(1)", "bold"),
        link(" ▸", f"{action}(1)", "yellow"),
    )


def choices(names: Sequence[str], active: str, action: str) -> Text:
    """Alternatives, which call an action with their name. The active one is in brackets."""
    return Text().join(
        link(f"[{name}]", f"{action}('{name}')", "bold cyan")
        if name == active
        else link(f" {name} ", f"{action}('{name}')", "dim")
        for name in names
    )
