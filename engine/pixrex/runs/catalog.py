"""Listing and deleting runs. A listing reads a few small files of each, and none of its data."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pixrex.errors import RunError
from pixrex.runs.process.status import Status, become_writer, read_status
from pixrex.runs.store.folder import MANIFEST, WRITER_LOCK, RunFolder, locate, runs_home
from pixrex.storage import blaming, read_json

_DEEPEST = 4  # levels of folders that are searched


class Listing(NamedTuple):
    """A run in one line. Of a damaged one, only the path, status and time are known."""

    path: Path
    status: Status
    created: datetime
    kind: str = ""
    data: str = ""
    generation: int | None = None  # the latest
    planned: int | None = None
    validation_accuracy: float | None = None
    test_accuracy: float | None = None

    @property
    def name(self) -> str:
        return self.path.name


def list_runs(under: str | os.PathLike[str] | None = None) -> list[Listing]:
    """The runs at home, or in and below a folder, newest first."""
    root = (runs_home() if under is None else locate(under)).absolute()
    if under is not None and not root.is_dir():
        raise RunError(f"{under} is not a folder.")
    listings = map(describe_run, _find(root, _DEEPEST))
    return sorted(listings, key=lambda run: (run.created, run.path), reverse=True)


def describe_run(path: Path) -> Listing:
    """One run's listing. A run that cannot be read has the state "damaged"."""
    folder = RunFolder(path)
    try:
        settings, result, latest = folder.settings(), folder.result(), folder.history.latest()
        with blaming(path / MANIFEST):
            created = datetime.fromisoformat(folder.manifest()["created"]).astimezone(UTC)
        return Listing(
            path,
            read_status(folder),
            created,
            settings.kind,
            settings.data,
            latest.generation if latest else None,
            latest.planned if latest else None,
            result.findings.validation_accuracy if result else None,
            result.test_accuracy if result else None,
        )
    except RunError as error:
        changed = path.stat().st_mtime if path.exists() else 0
        return Listing(path, Status("damaged", str(error)), datetime.fromtimestamp(changed, UTC))


def delete_run(run: str | os.PathLike[str]) -> list[Path]:
    """Delete a run that is not live. Files that others put in its folder stay, and are returned."""
    folder = RunFolder(locate(run).resolve())
    if not _is_ours(folder.path):
        raise RunError(f"{run} is not a run, so it was not deleted. To list the runs: pixrex runs")
    with become_writer(folder):
        try:
            return folder.erase()
        except OSError as error:
            raise RunError(f"{error.filename} cannot be deleted: {error.strerror}.") from error


def _find(path: Path, depth: int) -> list[Path]:
    try:
        if _is_ours(path):
            return [path]
        with os.scandir(path) as entries:
            inner = [Path(entry) for entry in entries if entry.is_dir() and entry.name[0] != "."]
    except OSError:
        return []
    return [run for folder in inner for run in _find(folder, depth - 1)] if depth else []


def _is_ours(path: Path) -> bool:
    """Whether a folder is a run, however damaged. Other programs write a run.json too."""
    if (path / WRITER_LOCK).is_file() and (path / "commands").is_dir():
        return True
    try:
        manifest = read_json(path / MANIFEST)
    except RunError:
        return False
    return isinstance(manifest, dict) and {"format", "kind", "created", "settings"} <= set(manifest)
