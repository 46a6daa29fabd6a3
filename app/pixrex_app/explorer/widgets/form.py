"""A form for every setting, made from the declarations."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from pixrex.errors import PixrexError
from pixrex.settings.declaration import Setting
from pixrex_app.explorer.state.draft import SettingsDraft, nudged, texts
from pixrex_app.explorer.state.in_use import when_unset
from pixrex_app.explorer.widgets.cursor import Highlighted, Opened
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.widgets.text_box import TextBox
from pixrex_app.render.text import fitted


class SettingsForm(Horizontal):
    """The settings in a list, beside the help and the text box of the one under the cursor.

    `applies_now` says whether a setting's new value goes to `send` rather than into the draft.
    `in_use` gives the values that a run chose for settings that were left open.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "nudge(-1)", show=False),
        Binding("right", "nudge(1)", show=False),
    ]

    def __init__(
        self,
        draft: SettingsDraft,
        first_groups: Sequence[str],
        applies_now: Callable[[Setting], bool] = lambda setting: False,
        send: Callable[[str, str], None] = lambda name, value: None,
        in_use: Callable[[], dict[str, str]] = dict,
    ) -> None:
        super().__init__()
        self.draft, self.applies_now, self._send = draft, applies_now, send
        self.in_use, self.error = in_use, ""
        self._list = _SettingList(self, first_groups)
        self._help = _SettingHelp(self)
        self._box = _ValueBox()

    @property
    def setting(self) -> Setting:
        assert self._list.item
        return self._list.item

    def compose(self) -> ComposeResult:
        yield self._list
        with Vertical(id="editor", classes="framed"):
            yield self._box
            yield self._help

    def show_value(self) -> None:
        """Put the present value into the box, unless the user is typing there."""
        self.query_one("#editor").border_title = self.setting.name
        self._box.placeholder = self.in_use().get(self.setting.name) or when_unset(self.setting)
        if not self._box.has_focus and self._box.value != self._present:
            with self.prevent(Input.Changed):
                self._box.value = self._present

    def on_highlighted(self, event: Highlighted) -> None:
        event.stop()
        self._refresh_with("")

    def on_opened(self, event: Opened) -> None:
        event.stop()
        self._box.focus()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._attempt(lambda: self.draft.checked(self.setting, event.value.strip()))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._attempt(lambda: self._accept(event.value.strip()))
        if not self.error:
            self.leave_box()

    def action_nudge(self, steps: int) -> None:
        self._attempt(lambda: self._accept(nudged(self.setting, self._nudged_from, steps)))

    def leave_box(self) -> None:
        self.screen.set_focus(self._list)
        self.call_after_refresh(self._refresh_with, "")

    @property
    def _nudged_from(self) -> str:
        """The present value, or else the number that the run chose."""
        chosen = self.in_use().get(self.setting.name, "")
        return self._present or (chosen if chosen.replace(".", "", 1).isdecimal() else "")

    @property
    def _present(self) -> str:
        return texts(self.draft.settings)[self.setting.name]

    def _accept(self, text: str) -> None:
        setting = self.setting
        self.draft.checked(setting, text)
        if not self.applies_now(setting):
            self.draft.edit(setting, text)
        elif text != self._present:
            self._send(setting.name, text)

    def _attempt(self, change: Callable[[], object]) -> None:
        try:
            change()
        except PixrexError as error:
            self._refresh_with(str(error))
        else:
            self._refresh_with("")

    def _refresh_with(self, error: str) -> None:
        self.error = error
        self.show_value()
        self._help.explorer.sync()


class _ValueBox(TextBox):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Apply", key_display="enter"),
        Binding("escape", "cancel", "Cancel"),
    ]

    def action_cancel(self) -> None:
        self.query_ancestor(SettingsForm).leave_box()


class _SettingList(ListPanel[Setting]):
    def __init__(self, form: SettingsForm, first_groups: Sequence[str]) -> None:
        super().__init__("Settings", id="settings")
        self._form = form
        declared = form.draft.settings.declarations().values()
        groups = [*first_groups, *(setting.group for setting in declared)]
        self._settings = sorted(declared, key=lambda setting: groups.index(setting.group))
        self._firsts = {setting.group: setting for setting in reversed(self._settings)}
        self._values: dict[str, str] = {}
        self._in_use: dict[str, str] = {}

    def items(self) -> Sequence[Setting]:
        return self._settings

    def window(self) -> tuple[Lines, int]:
        self._values, self._in_use = texts(self._form.draft.settings), self._form.in_use()
        return super().window()

    def heading(self, width: int) -> Text:
        return Text(f"{'':10}{'setting':19}value")

    def row(self, item: Setting, width: int) -> Text:
        is_edited, value = item.name in self._form.draft.edits, self._values[item.name]
        chosen = (not is_edited and self._in_use.get(item.name)) or when_unset(item)
        note = ("edited", "bold yellow") if is_edited else ("  live", "green")
        return Text.assemble(
            (f"{item.group if self._firsts[item.group] is item else '':10}", "magenta"),
            f"{item.name:19}",
            fitted(Text(value, "cyan") if value else Text(chosen, "dim"), width - 36),
            " ",
            note if is_edited or self._form.applies_now(item) else "",
        )


class _SettingHelp(Panel):
    def __init__(self, form: SettingsForm) -> None:
        super().__init__(id="setting-help")
        self._form = form

    def draw(self) -> Lines:
        form, setting = self._form, self._form.setting
        when = "from the next generation" if form.applies_now(setting) else "to a new run or a fork"
        valid = Text(f"{setting.valid[0].upper()}{setting.valid[1:]}.", "dim")
        return self.wrapped(
            Text(f"Error: {form.error}", "bold red") if form.error else valid,
            "",
            setting.help,
            "",
            Text(f"Applies {when}. Flag: {setting.flag}" if setting.name != "data" else "", "dim"),
            Text("Enter edits; ← → adjust.", "dim"),
        )
