"""The Parameters tab's layout and keys."""

import os
import shlex
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from pixrex.errors import SettingsError
from pixrex.settings.common import RunSettings
from pixrex.settings.declaration import Setting
from pixrex.settings.kinds import as_command, as_toml, command_of, untimed
from pixrex_app.explorer.state.forks import plan_branch
from pixrex_app.explorer.state.in_use import values_in_use
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.widgets.bars import Toolbar
from pixrex_app.explorer.widgets.dialogs import Prompt, Question
from pixrex_app.explorer.widgets.form import SettingsForm
from pixrex_app.explorer.widgets.panel import Note, link


class ParametersTab(RunTab):
    """Every setting of the run. Enter edits the one under the cursor, and the arrows adjust it.

    Settings marked "live" apply from the next generation, and are flagged on the plots. Others are
    marked "edited" until you restart with them.

    To see what a change does, press f, edit, and press f again. The run forks at the generation in
    view, and the plots show both branches. A value in grey is one that pixrex chose.

    The command repeats this run without the explorer, mid-run changes included. While there are
    edits, the command and the TOML file give the edited run instead.
    """

    AUTO_FOCUS = "#settings"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "restart", "Restart", tooltip="Restart with the edited settings"),
        Binding("f", "fork", "Fork", tooltip="Fork at the generation in view, with the edits"),
        Binding("p", "preset", "Preset", tooltip="Load a preset"),
        Binding("w", "save", "Save", tooltip="Save the settings as TOML"),
        Binding("c", "copy", "Copy", tooltip="Copy the command that repeats this run"),
        Binding("u", "undo", "Undo the edits", show=False),
    ]

    def compose_body(self) -> ComposeResult:
        self._draft = self.session.draft
        first_groups = [
            "Evolution",
            "Islands",
            "Rules",
            "Features",
            "Search",
            "Fitness",
            "Stopping",
        ]
        yield SettingsForm(
            self._draft, first_groups, self._applies_now, self.session.send, self._in_use
        )
        yield Toolbar(self._offer)
        yield Note("Command", lambda: [as_command(self._repeatable)], id="command")

    def lay_out(self) -> None:
        self.query_one(SettingsForm).show_value()

    def action_restart(self) -> None:
        self.explorer.start(self._draft.settings, ask=False)

    def action_preset(self) -> None:
        names = list(self._draft.settings.presets)
        text = "A preset replaces every setting but the data's. It takes a restart."
        question = Question("Load a preset", text, names)
        self.app.push_screen(question, lambda name: self._draft.use_preset(name) if name else None)

    def action_save(self) -> None:
        self.app.push_screen(Prompt("Save the settings as", "pixrex.toml", self._save))

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(as_command(self._repeatable))
        self.notify(
            "Copied, if your terminal allows it. If not, hold Shift and select the command."
        )

    def action_undo(self) -> None:
        self._draft.edits.clear()
        self.session.is_forking = False

    @property
    def _repeatable(self) -> RunSettings:
        run = self.session.run
        if self._draft.edits:
            return self._draft.settings
        return untimed(run.settings) if run.result else run.settings

    def _applies_now(self, setting: Setting) -> bool:
        is_live = self.session.is_steering and not (self.session.past or self.session.is_forking)
        return setting.live and is_live and setting.name not in self._draft.edits

    def _in_use(self) -> dict[str, str]:
        return values_in_use(self.session.run, self.session.view)

    def _offer(self) -> list[Text]:
        session, count = self.session, len(self._draft.edits)
        if not count and session.is_forking:
            return [
                Text(f"Edit, then press f to fork after generation {session.moment[0]}.", "yellow")
            ]
        if not count:
            return [Text("Live settings apply at once; others need a restart. f forks.", "dim")]
        shared = plan_branch(session.run, session.moment[0], self._draft).shared
        place = f"after generation {shared - 1}" if shared else "from the start"
        return [
            Text(f"{count} edited.", "bold yellow"),
            link(f"[f] Fork {place}", "screen.fork", "bold"),
            link("[r] Restart with the edits", "screen.restart", "bold"),
            link("[u] Undo", "screen.undo"),
        ]

    def _save(self, name: str) -> None:
        path = Path(os.path.expanduser(name))  # noqa: PTH111, as Path raises for an unknown user
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(as_toml(self._repeatable))
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}. Choose another name.") from error
        command = shlex.join(["pixrex", command_of(self._repeatable), "--config", str(path)])
        self.notify(f"Saved. To use it: {command}")
