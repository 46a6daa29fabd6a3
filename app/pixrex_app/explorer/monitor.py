"""Acting on what happens to the open run: loading what it makes, and telling the user."""

import gc
import sys

from textual.app import App

from pixrex.errors import PixrexError
from pixrex.runs.process.status import Status
from pixrex.runs.store.folder import SETUP, load_model
from pixrex.runs.store.result import Result
from pixrex.storage import blaming
from pixrex_app.explorer.host import host_of
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.dialogs import Question
from pixrex_app.views.kinds import run_view

RESUME = "Resume"
_WAYS_OUT = {"Other data": "runs", "Parameters": "parameters", "Select instead": "select"}


class Monitor:
    """Polls a session."""

    def __init__(self, app: App[None], session: Session) -> None:
        self._app, self._host, self._session = app, host_of(app), session
        self._status = Status("starting")
        self._wants_overlay = True
        self._loaded_for: Result | None = None  # the result whose model was last asked for
        self._loader: Background[None] = Background(app, lambda _: self._host.sync())

    def poll(self) -> bool:
        """Whether there is anything new to show."""
        changed, status = self._session.poll(), self._session.run.status
        if status != self._status:
            self._status = status
            self._announce(status)
        if not self._loader.is_busy:
            self._load_next()
        return changed

    def _load_next(self) -> None:
        run = self._session.run
        if self._wants_overlay and run.split and run.setup:
            self._wants_overlay = False
            for note in run.split.notes if run.status.is_live else ():
                self._app.notify(note, timeout=10)
            if run.split.train.schema.shape:
                self._loader.submit(self._load_overlay)
        elif run.result and run.result is not self._loaded_for:
            self._loaded_for = run.result
            self._loader.submit(self._load_model)

    def _load_overlay(self) -> None:
        is_first = "numba" not in sys.modules
        run = self._session.run
        assert run.split and run.setup
        with blaming(run.folder.path / SETUP):
            self._session.overlay = run_view(run.settings, run.setup).overlay(run.split)
        if is_first:  # or a collection would go through all of numba, and hold up a key
            gc.freeze()

    def _load_model(self) -> None:
        folder = self._session.run.folder
        self._session.predictions = folder.predictions()
        self._session.model = load_model(folder.path)

    def _announce(self, status: Status) -> None:
        if status.state in ("failed", "interrupted"):
            self._offer_resume(status)
        elif status.state == "running" and status.message:
            self._app.notify(status.message, severity="warning")

    def _offer_resume(self, status: Status) -> None:
        session = self._session
        signal = session.remote.killed_by() if session.remote else None
        cause = f"Its process was ended by {signal}." if signal else status.message
        if session.run.latest is None and status.state == "failed":
            ways = [way for way, tab in _WAYS_OUT.items() if tab != session.view.home_tab]
            question = Question("The run could not start", cause, ways)
        else:
            text = f"{cause}\n\nIt can go on from its last checkpoint, to the same result."
            question = Question("The run has died", text, [] if session.watch_only else [RESUME])
        self._host.sync()
        self._app.push_screen(question, self._act)

    def _act(self, answer: str | None) -> None:
        if answer == RESUME:
            try:
                self._session.resume()
            except PixrexError as error:
                self._host.complain(error)
        elif answer:
            self._app.call_later(self._host.action_show, _WAYS_OUT[answer])
