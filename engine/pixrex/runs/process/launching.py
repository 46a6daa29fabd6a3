"""Making a run's folder, and starting its process."""

import os
import subprocess
import sys
from collections.abc import Collection
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pixrex.errors import RunError
from pixrex.runs.process import locks
from pixrex.runs.process.commands import STOP, pending_commands
from pixrex.runs.process.status import Status, become_writer, write_status
from pixrex.runs.store.folder import (
    EXTENSION,
    MANIFEST,
    WRITER_LOCK,
    RunFolder,
    runs_home,
    with_absolute_paths,
)
from pixrex.settings.common import RunSettings
from pixrex.storage import write_json

_BEFORE_MANIFEST = {WRITER_LOCK, f".{MANIFEST}.partial"}  # what a start that was killed can leave


def create_run(settings: RunSettings, out: str | os.PathLike[str] | None = None) -> RunFolder:
    """Make the folder of a new run. Nothing that exists is ever overwritten."""
    created = datetime.now(UTC)
    try:
        path = _claim(Path(out).absolute()) if out else _claim_at_home(settings.kind, created)
        manifest = {"kind": settings.kind, "created": created.isoformat()}
        folder = RunFolder(path)
        # Of two processes that claim a folder, one finds the lock taken or a manifest there.
        if (lock := locks.acquire(path / WRITER_LOCK)) is None:
            raise RunError(f"{path} is being written by another process. Choose another place.")
        with lock:
            _claim(path)
            folder.write_manifest(manifest, with_absolute_paths(settings))
        (path / "commands").mkdir(exist_ok=True)
    except OSError as error:
        raise RunError(
            f"No run can be made in {out or runs_home()}: {error.strerror}. "
            "Choose another place with --out."
        ) from error
    return folder


def set_resources(folder: RunFolder, **resources: str | None) -> None:
    """Give a run that is not live other `jobs`, or another `scheduler`. Its result is the same."""
    with become_writer(folder):
        folder.write_manifest(folder.manifest(), folder.settings().changed(**resources))


def prepare_resume(folder: RunFolder, generations: int | None = None) -> None:
    """What a new writer does first, ahead of the slow loading during which it may be killed.

    It notes a new total of generations, and drops any stop that was meant for an earlier process.
    """
    if generations is not None:
        if (result := folder.result()) and result.generations == generations:
            (folder.path / EXTENSION).unlink(missing_ok=True)
        else:
            write_json(folder.path / EXTENSION, {"generations": generations})
    for command in pending_commands(folder):
        if command.name == STOP:
            command.path.unlink()


def launch(
    folder: RunFolder, generations: int | None = None, named: Collection[str] = ()
) -> subprocess.Popen[bytes]:
    """Start, resume or extend a run in a process that outlives this one and its terminal."""
    folder.require_named(named)
    with become_writer(folder) as lock, (folder.path / "runner.log").open("ab") as log:
        prepare_resume(folder, generations)
        write_status(folder, Status("starting"))
        # The runner inherits the lock, so at no time does the run seem to have no writer.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "pixrex.runs", folder.path, *named],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )


def _claim(path: Path) -> Path:
    if (path / MANIFEST).exists():
        resume = RunFolder(path).command("resume")
        raise RunError(f"{path} already holds a run. Choose another place, or: {resume}")
    is_empty = path.is_dir() and all(each.name in _BEFORE_MANIFEST for each in path.iterdir())
    if path.exists() and not is_empty:
        raise RunError(f"{path} exists and is not an empty folder. Choose another place.")
    path.mkdir(parents=True, exist_ok=True)
    return path


def _claim_at_home(kind: str, created: datetime) -> Path:
    runs_home().mkdir(parents=True, exist_ok=True)
    stem = f"{kind}-{created.astimezone():%Y%m%d-%H%M%S}"
    for attempt in count(1):
        path = runs_home().absolute() / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            path.mkdir()
            break
        except FileExistsError:
            continue
    return path
