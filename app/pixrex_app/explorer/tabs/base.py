"""What all tabs share: the bars at the top and bottom, and the keys that steer the run."""

import math
from functools import partial
from pkgutil import resolve_name
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from pixrex.errors import SettingsError
from pixrex.runs.store.folder import BATCH_LOCK
from pixrex_app.explorer.host import Host, host_of
from pixrex_app.explorer.state.forks import plan_branch
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs.header import StatusBar, TabBar
from pixrex_app.explorer.widgets.bars import KeyBar
from pixrex_app.explorer.widgets.dialogs import Prompt
from pixrex_app.explorer.widgets.panel import Panel

ROOMY = (110, 34)  # columns and lines from which a tab shows more at once


class Tab(Screen[None]):
    """A screen under the tab bar. Its docstring is its help."""

    BLANK = True

    def __init__(self, name: str, session: Session | None) -> None:
        super().__init__(name)
        self._session = session
        self._styled_in = self.app.theme

    @property
    def explorer(self) -> Host:
        return host_of(self)

    @property
    def is_roomy(self) -> bool:
        return self.app.size.width >= ROOMY[0] and self.app.size.height >= ROOMY[1]

    def compose(self) -> ComposeResult:
        yield TabBar(str(self.name))
        yield StatusBar(self._session)
        yield from self.compose_body()
        yield KeyBar()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def lay_out(self) -> None:
        """Decide what is shown, from the window's size and the state of the run."""

    def sync(self) -> None:
        """Bring all that is shown up to date."""
        self.set_class(self.is_roomy, "roomy")
        self.lay_out()
        for panel in self.walk_children(Panel):
            panel.redraw()

    def on_mount(self) -> None:
        self.sync()

    def on_screen_suspend(self) -> None:
        self._styled_in = self.app.theme

    @on(events.ScreenResume)
    def _keep_styles(self, event: events.ScreenResume) -> None:
        """Applying them anew would throw away all that has been rendered."""
        event.refresh_styles = self._styled_in != self.app.theme

    def on_screen_resume(self) -> None:
        self.sync()

    def on_highlighted(self) -> None:
        self.sync()

    def on_resize(self) -> None:
        self.sync()


class RunTab(Tab):
    """A tab that shows the open run."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play('Pause')", "Pause", tooltip="Pause the run"),
        Binding("space", "play('Go on')", "Go on", tooltip="Go on after a pause"),
        Binding("space", "play('Resume')", "Resume", tooltip="Resume a run that was stopped"),
        Binding("space", "play('Replay')", "Replay", tooltip="Replay a finished run"),
        Binding("s", "step", "Step", show=False, tooltip="Move on by a single generation"),
        Binding("plus,equals_sign", "pace(1)", "Faster", show=False),
        Binding("minus", "pace(-1)", "Slower", show=False),
        Binding("comma", "scrub(-1)", "Look one generation back", show=False),
        Binding("full_stop", "scrub(1)", "Look one generation ahead", show=False),
        Binding("home", "scrub_to(0)", "Look at the first generation", show=False),
        Binding("end", "scrub_to", "Return to the latest generation", show=False),
        Binding("r", "restart", "Restart", show=False, tooltip="Start a new run like this one"),
        Binding("f", "fork", "Fork here with edited parameters, and compare", show=False),
        Binding("F", "finish", "Finish now, and train the model", show=False),
        Binding("E", "extend", "Extend a finished run", show=False),
    ]

    @property
    def session(self) -> Session:
        assert self._session is not None
        return self._session

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Of the bindings of space, the key bar shows the one that says what it will do."""
        return action != "play" or parameters in ((), (self.session.play_verb,))

    def action_play(self, verb: str = "") -> None:
        self.session.play_or_pause()

    def action_step(self) -> None:
        self.session.step()

    def action_pace(self, steps: int) -> None:
        self.session.change_rate(steps)

    def action_scrub(self, steps: int) -> None:
        self.session.scrub(steps)

    def action_scrub_to(self, number: float = math.inf) -> None:
        self.session.look_at(number)

    def action_restart(self) -> None:
        self.explorer.start(self.session.settings_now, ask=False)

    async def action_fork(self) -> None:
        """With nothing edited yet, hold the run and go to where edits are made."""
        session = self.session
        if session.draft.edits:
            branch = plan_branch(session.run, session.moment[0], session.draft)
            session.check_own_code(branch.settings)
            opener = partial(Session.branch, session.run.folder, branch)
            self.explorer.switch_run(opener, ask=False, stop=False)
            return
        session.is_forking, session.is_replaying = True, False
        if session.remote and session.is_steering:
            session.remote.pause()
        await self.explorer.action_show("parameters")

    def action_finish(self) -> None:
        self.session.send("finish", "user")
        self.session.take_remote().go_on()

    def action_extend(self) -> None:
        done = self.session.run.curves.upcoming - 1

        def extend(total: str) -> None:
            if not total.isdecimal() or int(total) <= done:
                raise SettingsError(f"Give a whole number above {done}.")
            self.session.settings_now.changed(generations=total)
            self.session.resume(int(total))

        is_in_batch = (self.session.run.folder.path.parent / BATCH_LOCK).exists()
        leaving = "Leave its sweep or study, and go" if is_in_batch else "Go"
        title = f"{leaving} on to this total of generations"
        self.app.push_screen(Prompt(title, str(2 * done), extend))


def tab_class(name: str, session: Session | None = None) -> type[Tab]:
    """The tab of a name. Rules have a playground of their own."""
    of_rules = name == "playground" and session is not None and session.view.has_card
    place = "rules:RulePlaygroundTab" if of_rules else f"tab:{name.title()}Tab"
    found: type[Tab] = resolve_name(f"{__package__}.{name}.{place}")
    return found
