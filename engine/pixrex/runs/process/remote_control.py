"""The controls of a run: they start its process, and pause, pace, change and stop it."""

import math
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Self

from pixrex.errors import RunError
from pixrex.runs.process.commands import STOP, send
from pixrex.runs.process.launching import create_run, launch
from pixrex.runs.process.pace import Pace, Throttle
from pixrex.runs.process.status import become_writer, is_being_written, read_status
from pixrex.runs.store.folder import CHECKPOINT, RunFolder
from pixrex.settings.common import RunSettings

NICENESS = 5  # of the runner: where cores are few, the screen that steers it comes first


class RemoteControl:
    """Holds a run's throttle, so that one person at a time steers. Others can only watch."""

    def __init__(self, folder: RunFolder, rate: float = math.inf) -> None:
        """Raises RunError if the run is being steered already, or cannot be written."""
        self.folder = folder
        self.rate = rate  # the most generations a second
        self.named: list[str] = []  # functions of the user's own, which the run may import
        self._throttle = Throttle(folder, Pace(1 / rate))
        self._process: subprocess.Popen[bytes] | None = None
        self._is_new = self._folder_existed = False

    @classmethod
    def start(
        cls, settings: RunSettings, rate: float, out: str | os.PathLike[str] | None = None
    ) -> Self:
        """Begin a new run."""
        existed = out is not None and os.path.lexists(out)
        return cls.begin(create_run(settings, out), rate, existed)

    @classmethod
    def begin(cls, folder: RunFolder, rate: float, existed: bool = False) -> Self:
        """Begin a run that has just been created, in a folder that may have `existed` before."""
        controls = cls(folder, rate)
        controls._is_new, controls._folder_existed = True, existed
        controls.named = list(folder.settings().own_code().values())
        controls.launch()
        return controls

    @property
    def is_holding(self) -> bool:
        """Whether the run is paused, or will be after the steps that it has been allowed."""
        return self._throttle.pace.hold_at is not None

    def launch(self, generations: int | None = None) -> None:
        """Resume the run, or extend it to a new total of generations."""
        self.go_on()
        self._process = launch(self.folder, generations, self.named)
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, NICENESS)
            # Where Linux schedules by session, only the session's own niceness counts.
            Path(f"/proc/{self._process.pid}/autogroup").write_text(str(NICENESS))

    def set_rate(self, rate: float) -> None:
        self.rate = rate
        self._throttle.set(self._throttle.pace._replace(interval=1 / rate))

    def pause(self) -> None:
        self._hold_at(0)

    def go_on(self) -> None:
        self._hold_at(None)

    def step(self, upcoming: int) -> None:
        """Allow one more generation, given the number of the next, and then pause."""
        self._hold_at(max(upcoming, self._throttle.pace.hold_at or 0) + 1)

    def send(self, name: str, value: str) -> None:
        """Change a live setting, or take an action, from the next generation."""
        send(self.folder, name, value)

    def stop(self) -> None:
        """End the run's process, and leave the run to be resumed."""
        if is_being_written(self.folder):
            send(self.folder, STOP)

    def killed_by(self) -> str | None:
        """The name of the signal that ended the process which was started here, if one did."""
        code = self._process.poll() if self._process else None
        return signal.Signals(-code).name if code and code < 0 else None

    def close(self) -> None:
        """Let go. A live run goes on at full speed; one that was refused leaves nothing behind."""
        self._throttle.close()
        never_began = not (self.folder.path / CHECKPOINT).exists()
        if self._is_new and never_began and read_status(self.folder).state == "failed":
            with suppress(RunError, OSError), become_writer(self.folder):
                self.folder.erase(keep_folder=self._folder_existed)

    def _hold_at(self, generation: int | None) -> None:
        self._throttle.set(self._throttle.pace._replace(hold_at=generation))
