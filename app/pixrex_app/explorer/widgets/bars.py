"""One-line bars: the keys that work now, and rows of controls."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.binding import Binding

from pixrex_app.explorer.widgets.panel import Lines, Panel, link, spaced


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
