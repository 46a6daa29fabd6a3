"""Choosing data, a run or a folder of runs."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import DirectoryTree, Input, Static

from pixrex.errors import DataError, PixrexError
from pixrex.io.named import NAMES
from pixrex.runs.store.folder import holds_runs, is_run, source_run
from pixrex.settings.kinds import KINDS
from pixrex_app.explorer.host import host_of
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.bars import KeyBar
from pixrex_app.explorer.widgets.text_box import TextBox
from pixrex_app.views.escapes import escaped_lines

_HINT = "A folder of images, a table, an MNIST folder, an .npz file, a data set's name, or runs."


class OpenSheet(ModalScreen[None]):
    """A box for a path, above a tree that fills it in."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+o", "open('evolve')", "Evolve regexes"),
        Binding("ctrl+s", "open('select')", "Select features"),
        Binding("ctrl+b", "climb", "Parent folder"),
        Binding("escape", "dismiss", "Cancel"),
    ]

    def __init__(self) -> None:
        super().__init__(classes="sheet")

    def compose(self) -> ComposeResult:
        with Vertical(classes="framed") as frame:
            frame.border_title = "Open"
            yield TextBox(placeholder="type a path and press Enter, or Tab to browse")
            yield Static(_HINT)
            yield _Tree(Path.cwd())
        yield KeyBar()

    def on_tree_node_highlighted(self, event: DirectoryTree.NodeHighlighted[object]) -> None:
        if self.query_one(_Tree).has_focus and (path := getattr(event.node.data, "path", None)):
            self.query_one(Input).value = str(path)

    def on_directory_tree_file_selected(self) -> None:
        self.action_open("evolve")

    def on_input_submitted(self) -> None:
        self.action_open("evolve")

    def action_climb(self) -> None:
        tree = self.query_one(_Tree)
        tree.path = Path(tree.path).parent

    def action_open(self, kind: str) -> None:
        if not self.is_active:  # a second Enter in one burst would start a second run
            return
        try:
            self._open(self.query_one(Input).value.strip(), kind)
        except PixrexError as error:
            self.query_one(Static).update(Content.styled(escaped_lines(str(error)), "$error"))

    def _open(self, typed: str, kind: str) -> None:
        explorer = host_of(self)
        name = os.path.expanduser(typed)  # noqa: PTH111, as Path raises for an unknown user
        if not (name.lower() in NAMES or (name and (os.path.lexists(name) or is_run(name)))):
            raise DataError(f"{typed or 'That'} is not a file, a folder or the name of a data set.")
        settings = KINDS[kind].checked({"data": name})
        if folder := source_run(settings):
            self.dismiss()
            explorer.switch_run(lambda: Session.attach(folder))
        elif holds_runs(settings):
            explorer.runs_folder = name
            self.dismiss()
        else:
            self.dismiss()
            explorer.start(settings)


class _Tree(DirectoryTree):
    ICON_NODE, ICON_NODE_EXPANDED, ICON_FILE = "▸ ", "▾ ", "  "

    def filter_paths(self, paths: Iterable[Path]) -> Iterable[Path]:
        return [path for path in paths if not path.name.startswith(".")]
