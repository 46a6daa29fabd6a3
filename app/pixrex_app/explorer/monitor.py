"""Acting on what happens to the open run: loading what it makes, and telling the user."""

from typing import TYPE_CHECKING

from pixrex.errors import PixrexError
from pixrex.runs.folder import load_model
from pixrex.runs.status import Status
from pixrex_app.explorer.background import Background
from pixrex_app.explorer.screens.dialogs import Question
from pixrex_app.explorer.session import Session

if TYPE_CHECKING:
    from pixrex_app.explorer.app import Explorer

RESUME = "Resume"
_WAYS_OUT = {"Other data": "runs", "Parameters": "parameters", "Select instead": "select"}


class Monitor:
    """Polls a session."""

    def __init__(self, app: "Explorer", session: Session) -> None:
        self._app, self._session = app, session
        self._status = Status("starting")
        self._wants_imagery = self._wants_model = True
        self._loader: Background[None] = Background(app, self._loaded)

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
        if self._wants_imagery and run.split and run.setup:
            self._wants_imagery = False
            for note in run.split.notes:
                self._app.notify(note, markup=False, timeout=10)
            if run.split.train.reading.shape:
                self._loader.submit(self._load_imagery)
        elif run.result is None:
            self._wants_model = True
        elif self._wants_model:
            self._wants_model = False
            self._loader.submit(self._load_model)

    def _load_imagery(self) -> None:
        from pixrex_app.explorer.imagery import Imagery

        run = self._session.run
        assert run.split and run.setup
        self._session.imagery = Imagery(run.split, run.setup)

    def _load_model(self) -> None:
        self._session.model = load_model(self._session.run.folder.path)

    def _loaded(self, error: PixrexError | None) -> None:
        if error:
            self._app.complain(error)
        self._app.sync()

    def _announce(self, status: Status) -> None:
        if status.state in ("failed", "interrupted"):
            self._offer_resume(status)
        elif status.state == "running" and status.message:
            self._app.notify(status.message, severity="warning", markup=False)

    def _offer_resume(self, status: Status) -> None:
        session = self._session
        signal = session.controls.killed_by() if session.controls else None
        cause = f"Its process was ended by {signal}." if signal else status.message
        if session.run.latest is None and status.state == "failed":
            question = Question("The run could not start", cause, list(_WAYS_OUT))
        else:
            text = f"{cause}\n\nIt can go on from its last checkpoint, to the same result."
            question = Question("The run has died", text, [] if session.watch_only else [RESUME])
        self._app.sync()
        self._app.push_screen(question, self._act)

    def _act(self, answer: str | None) -> None:
        if answer == RESUME:
            try:
                self._session.resume()
            except PixrexError as error:
                self._app.complain(error)
        elif answer:
            self._app.call_later(self._app.action_show, _WAYS_OUT[answer])
