"""The application: it holds the open run, and switches between the tabs that show it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from textual import events
from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.filter import LineFilter
from textual.screen import Screen
from textual.theme import Theme

from pixrex.errors import PixrexError
from pixrex.settings.common import RunSettings
from pixrex_app.explorer.experiments import experiment_commands
from pixrex_app.explorer.figures import save_screen
from pixrex_app.explorer.help import Help
from pixrex_app.explorer.monitor import Monitor
from pixrex_app.explorer.palette import Commands, commands
from pixrex_app.explorer.state import appearance as looks
from pixrex_app.explorer.state.bandwidth import Bandwidth
from pixrex_app.explorer.state.cycling import cycled
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs import TABS
from pixrex_app.explorer.tabs.base import Tab, tab_class
from pixrex_app.explorer.widgets.dialogs import Question
from pixrex_app.views.escapes import escaped_lines

POLL_SECONDS = 0.05
ANSWER_SECONDS = 0.04  # within which a key has been answered
STOP, LEAVE = "Stop it", "Leave it running"
_NO_CONTROLS, _ASCII_ONLY = looks.NoControls(), looks.AsciiOnly()


class Explorer(App[None]):
    """Shows a run, or with no session the list of runs in `runs_folder`."""

    TITLE = "pixrex"
    CSS_PATH = "explorer.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(f"{number},f{number}", f"show('{name}')", f"Go to {name.title()}", show=False)
            for number, name in enumerate(TABS, 1)
        ),
        Binding("b", "toggle_look('literal')", "Pixels as blocks, or as 0 and 1", show=False),
        Binding("z", "toggle_look('zoomed')", "Large images compact, or at full size", show=False),
        Binding("A", "toggle_look('ascii')", "ASCII only, or Unicode", show=False),
        Binding("ctrl+t", "next_theme", "Next theme: dark, light, terminal", show=False),
        Binding("ctrl+g", "save_figure", "Save the screen as SVG", show=False, priority=True),
        Binding("question_mark", "help", "Help"),
        Binding("ctrl+p", "command_palette", "Commands", priority=True),
        Binding("q,ctrl+c", "quit", "Quit"),
    ]

    def __init__(
        self,
        session: Session | None,
        *,
        runs_folder: str | None = None,
        theme: str | None = None,
        ascii: bool = False,
    ) -> None:
        # Textual drops colours for NO_COLOR only if it starts in ANSI mode; else it greys them.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.session = session
        self.runs_folder = runs_folder
        self.left_running: list[Session] = []
        self.bandwidth = Bandwidth()
        self.appearance = looks.Appearance(ascii=ascii, colour=not self.no_color)
        self.animation_level = "none"
        self._tabs: dict[str, Tab] = {}
        self._monitor: Monitor | None = None
        for each in looks.THEMES:
            self.register_theme(each)
        # Setting the theme applies these too; their own watchers would parse the CSS once more.
        self.set_reactive(App.ansi_theme_dark, looks.named_colours(looks.DARK))
        self.set_reactive(App.ansi_theme_light, looks.named_colours(looks.LIGHT))
        few_colours = self.no_color or self.console.color_system not in ("256", "truecolor")
        self.theme = theme or ("terminal" if few_colours else "dark")
        self.appearance = self.appearance.under(self.current_theme)

    async def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._adopt_theme)
        await self._open(self.session)
        self.set_interval(POLL_SECONDS, self._poll_between_keys)

    @property
    def is_open(self) -> bool:
        """Keys and work still arrive after quitting, when screens have no widgets to work on."""
        return self.is_running and self.return_code is None

    def sync(self) -> None:
        """Bring the tab in view up to date."""
        if self.is_open and isinstance(self.screen, Tab) and self.screen.is_mounted:
            self.screen.sync()

    def start(self, settings: RunSettings, *, ask: bool = True) -> None:
        """Begin a new run in place of the open one, which is stopped if there is no asking."""

        def opener() -> Session:
            if self.session:
                self.session.check_own_code(settings)
            return Session.start(settings)

        self.switch_run(opener, ask=ask)

    def switch_run(
        self, opener: Callable[[], Session], *, ask: bool = True, stop: bool = True
    ) -> None:
        """Open another run, once the user has said what is to become of a live one.

        Where there is no asking, `stop` says.
        """

        async def switch(stop: bool) -> None:
            if not self.is_open:
                return
            try:
                session = opener()
            except PixrexError as error:
                self.complain(error)
            else:
                self._let_go(stop)
                await self._open(session)

        if ask:
            self._settle_live_run(lambda stop: self.call_later(switch, stop))
        else:
            self.call_later(switch, stop)

    def notify(self, message: str, **options: Any) -> None:
        """A message is plain text, as it may quote the user's own."""
        options["markup"] = False
        super().notify(escaped_lines(message), **options)

    def complain(self, error: PixrexError) -> None:
        self.notify(str(error), severity="error", timeout=8)

    async def on_event(self, event: events.Event) -> None:
        # The answer to a pause or a step comes as a live update, so those must not put one off.
        if isinstance(event, events.Key) and event.key not in ("space", "s"):
            self.bandwidth.note_key()
            if self.bandwidth.is_overdue:  # just after an answer, a next key is least likely
                self.set_timer(ANSWER_SECONDS, self._poll)
        await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Whatever an action changes is shown at once, and so is its refusal."""
        if not self.is_open:
            return True
        try:
            handled = await super().run_action(action, default_namespace, namespaces)
        except PixrexError as error:
            self.complain(error)
            return True
        self.sync()
        return handled

    def pop_screen(self) -> AwaitComplete:
        """Two keys at once can dismiss the command palette twice, which must leave the tab."""
        return AwaitComplete() if isinstance(self.screen, Tab) else super().pop_screen()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), _NO_CONTROLS, *[_ASCII_ONLY] * self.appearance.ascii]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield from commands(self)
        yield from experiment_commands(self)
        yield SystemCommand("Choose among all themes", "", self.action_change_theme)

    async def action_show(self, name: str) -> None:
        if self.session is None and name != "runs":
            self.notify("Open a run or some data first.")
        elif self.is_open:
            while len(self.screen_stack) > 2:  # sheets and dialogs
                self.pop_screen()
            if name not in self._tabs:
                self._tabs[name] = tab = tab_class(name, self.session)(name, self.session)
                self.install_screen(tab, f"{name}-{id(tab)}")
            has_tab = isinstance(self.screen, Tab)
            await (self.switch_screen if has_tab else self.push_screen)(self._tabs[name])

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Commands):
            self.push_screen(Commands())

    def action_help(self) -> None:
        if isinstance(self.screen, Tab):
            self.push_screen(Help(self.screen))

    def action_toggle_look(self, name: str) -> None:
        self.appearance = self.appearance.toggled(name)
        if name == "ascii":
            for tab in self._tabs.values():
                for widget in tab.query("*"):
                    widget.refresh()

    def action_save_figure(self) -> None:
        self.notify(f"Saved {save_screen(self)}")

    def action_next_theme(self) -> None:
        self.theme = cycled([theme.name for theme in looks.THEMES], self.theme, 1)

    async def action_quit(self) -> None:
        def leave(stop: bool) -> None:
            self._let_go(stop)
            self.exit()

        if not isinstance(self.screen, Question):
            self._settle_live_run(leave)

    def _settle_live_run(self, then: Callable[[bool], Any]) -> None:
        """Call `then` with whether to stop the open run, unless the user cancels."""
        if self.session and self.session.is_steering:
            text = "A stopped run can be resumed. One that is left goes on at full speed."
            question = Question("This run is still going", text, [STOP, LEAVE])
            self.push_screen(question, lambda answer: then(answer == STOP) if answer else None)
        else:
            then(False)

    def _let_go(self, stop: bool) -> None:
        if self.session:
            if self.session.is_steering and not stop:
                self.left_running.append(self.session)
            self.session.close(stop=stop)
        self._monitor = None

    async def _open(self, session: Session | None) -> None:
        old_tabs, self._tabs = self._tabs, {}
        self.session, self._monitor = session, Monitor(self, session) if session else None
        await self.action_show(session.view.home_tab if session else "runs")
        for tab in old_tabs.values():
            self.uninstall_screen(tab)
            await tab.remove()

    def _poll_between_keys(self) -> None:
        if not self.bandwidth.is_typing:
            self._poll()

    def _poll(self) -> None:
        if self.is_open and self._monitor and self.bandwidth.is_free and self._monitor.poll():
            with self.bandwidth.live_update():
                self.sync()

    def _adopt_theme(self, theme: Theme) -> None:
        self.appearance = self.appearance.under(theme)
        self.sync()
