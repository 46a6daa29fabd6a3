"""Finding a run's folder, and reading what is in it. docs/run-format.md describes the files."""

import os
import shlex
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import platformdirs
from pydantic import ConfigDict, TypeAdapter

from pixrex.arrays import Array, Json
from pixrex.data.splits import Split
from pixrex.errors import RunError
from pixrex.runs.store.history import History
from pixrex.runs.store.pedigree import ANCESTORS
from pixrex.runs.store.result import Result
from pixrex.runs.store.rows import FIELDS, PARTS, read_split
from pixrex.settings.common import FILE_SETTINGS, DataSettings, RunSettings
from pixrex.settings.kinds import settings_class
from pixrex.storage import blaming, parse_document, read_document, write_document
from pixrex.training.findings import AnySetup, Setup

if TYPE_CHECKING:
    from pixrex.models.model import Model
    from pixrex.patterns.feature_map import FeatureMap

MANIFEST = "run.json"
SETUP = "setup.json"
CHOICES = "choices.json"
CHECKPOINT = "checkpoint.json"
RESULT = "result.json"
EXTENSION = "extension.json"
PREDICTIONS = "predictions.npy"
WRITER_LOCK = "writer.lock"
BATCH_LOCK = "batch.lock"  # marks the folder of a sweep or a study, which has runs in it

# All that pixrex writes in a run. What marks the folder as a run is last, to be deleted last.
_OWN_FILES = (
    *(RESULT, PREDICTIONS, "model.json", "model-*.npz", CHECKPOINT, SETUP, "history.jsonl"),
    *(ANCESTORS, CHOICES),
    *("generations/[0-9]*.json", "commands/[0-9]*.json", "data/split.json", "data/validation.npy"),
    *(f"data/{part}_{field}.npy" for part in PARTS for field in FIELDS),
    *(EXTENSION, "status.json", "pace.json", "pace.lock", "runner.log"),
    *(".*.partial", "*/.*.partial", MANIFEST, WRITER_LOCK),
)
_SETUPS = TypeAdapter[Setup](AnySetup, config=ConfigDict(defer_build=True))
_OWN_FOLDERS = ("generations", "data", "commands")


def runs_home() -> Path:
    """Where runs go unless they are told otherwise."""
    return Path(os.environ.get("PIXREX_HOME") or platformdirs.user_data_dir("pixrex")) / "runs"


def is_run(path: str | Path) -> bool:
    """Whether a path, or a name under the runs' home, is a run folder."""
    return (locate(path) / MANIFEST).is_file()


def load_model(run: str | os.PathLike[str]) -> "Model":
    """The model of a finished run. Loading it runs no stored code."""
    from pixrex.models.storing import MODEL_FILE, read_model

    path = locate(run)
    if not (path / MODEL_FILE).exists():
        folder = RunFolder.open(path)
        if (path / RESULT).exists():
            raise RunError(
                f"{folder.path} is damaged: {MODEL_FILE} is missing. To make it again, delete "
                f"{RESULT}, then: {folder.command('resume')}"
            )
        raise RunError(f"{folder.path} has no model yet. Finish it: {folder.command('resume')}")
    return read_model(path)


class Fork(NamedTuple):
    """Where a run branched off from another."""

    trunk: str  # the other's path
    shared: int  # generations that they have in common, counting generation 0
    difference: str  # such as mutation_rate=0


@dataclass(frozen=True)
class RunFolder:
    """A run on disk. Reading needs no lock and no write access."""

    path: Path

    @classmethod
    def open(cls, run: str | os.PathLike[str]) -> Self:
        """Open a run by its path, or by its name under the runs' home."""
        folder = cls(locate(run).absolute())
        if not (folder.path / MANIFEST).is_file():
            if (folder.path / BATCH_LOCK).exists():
                raise RunError(
                    f"{run} is a sweep or a study, not one run. Its own command goes on with it. "
                    f"To list its runs: {folder.command('runs')}"
                )
            cause = f"has no {MANIFEST}" if folder.path.is_dir() else "is not a folder"
            raise RunError(f"{run} is not a run: it {cause}. To list the runs: pixrex runs")
        folder.settings()
        return folder

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def history(self) -> History:
        return History(self.path)

    def command(self, verb: str) -> str:
        """A shell command on this run, for messages."""
        return shlex.join(["pixrex", verb, str(self.path)])

    def require_named(self, named: Collection[str]) -> None:
        """A folder may come from anyone, so the code that it names runs only if named again."""
        settings = self.settings()
        own = settings.own_code()
        if not set(own.values()) <= set(named):
            declared = settings.declarations()
            flags = shlex.join(word for key in own for word in (declared[key].flag, own[key]))
            raise RunError(
                f"{self.path} was bred with its author's own code, which runs only if you name it. "
                f"If you trust it: {self.command('resume')} {flags}"
            )

    def is_finished(self) -> bool:
        """Whether the run has a result, and has not been asked to go further."""
        return (self.path / RESULT).exists() and not (self.path / EXTENSION).exists()

    def manifest(self) -> Json:
        """The kind and the time of creation, and the settings as JSON."""
        return read_document(self.path / MANIFEST, "run")

    def write_manifest(self, manifest: Json, settings: RunSettings) -> None:
        content = manifest | {"settings": settings.model_dump(mode="json")}
        write_document(self.path / MANIFEST, content, indent=1)

    def settings(self) -> RunSettings:
        """The settings that the run began with, and the schedule of changes so far."""
        manifest = self.manifest()
        with blaming(self.path / MANIFEST):
            return settings_class(manifest["kind"]).checked(manifest["settings"])

    def fork(self) -> Fork | None:
        """None unless the run is a branch of one that is still there."""
        stored = self.manifest().get("fork")
        with blaming(self.path / MANIFEST):
            return Fork(**stored) if stored and is_run(stored["trunk"]) else None

    def choices(self) -> Json:
        """The values that the run chose for settings that were left unset, once it has begun."""
        return self._optional(CHOICES) or {}

    def split(self) -> Split | None:
        """The run's own copy of its rows, mapped into memory; None until they are loaded."""
        return read_split(self.path)

    def setup(self) -> Setup | None:
        """What the run worked out from the data before it began, such as thresholds."""
        stored = self._optional(SETUP)
        with blaming(self.path / SETUP):
            return None if stored is None else _SETUPS.validate_python(stored)

    def feature_map(self) -> "FeatureMap | None":
        """How the run's regexes see images; None if it has no regexes, or has not begun."""
        setup = self.setup()
        with blaming(self.path / SETUP):
            return setup.load_feature_map() if setup else None

    def checkpoint(self) -> Json | None:
        return self._optional(CHECKPOINT)

    def extension(self) -> int | None:
        """A new total of generations that has been asked for, and is not in the schedule yet."""
        asked = self._optional(EXTENSION)
        with blaming(self.path / EXTENSION):
            return None if asked is None else int(asked["generations"])

    def result(self) -> Result | None:
        """None until the run has finished."""
        if (stored := self._optional(RESULT)) is None:
            return None
        with blaming(self.path / RESULT):
            return Result.model_validate(stored | {"run": str(self.path)})

    def write_result(self, result: Result) -> None:
        stored = {key: value for key, value in result.as_json().items() if key != "run"}
        write_document(self.path / RESULT, stored, indent=1)

    def predictions(self) -> Array:
        """The label that a finished run's model gave each test row."""
        with blaming(self.path / PREDICTIONS):
            labels: Array = np.load(self.path / PREDICTIONS, allow_pickle=False)
        return labels

    def erase(self, *, keep_folder: bool = False) -> list[Path]:
        """Delete all that pixrex wrote, and return what else is there. The caller is the writer."""
        for pattern in _OWN_FILES:
            for path in list(self.path.glob(pattern)):
                path.unlink()
        for name in _OWN_FOLDERS:
            with suppress(OSError):  # absent, or not empty
                (self.path / name).rmdir()
        others = sorted(self.path.iterdir())
        if not (others or keep_folder):
            self.path.rmdir()
        return others

    def _optional(self, name: str) -> Json | None:
        path = self.path / name
        with blaming(path):
            try:
                return parse_document(path, path.stem, path.read_bytes())
            except FileNotFoundError:
                return None


def source_run(settings: DataSettings) -> RunFolder | None:
    """The run that the settings name in place of data, if they do."""
    path = _locate_data(settings.data)
    return RunFolder.open(path) if path and is_run(path) else None


def holds_runs(settings: DataSettings) -> bool:
    """Whether the settings name a folder of runs, such as a sweep's, in place of data."""
    path = _locate_data(settings.data)
    return path is not None and any(path.glob(f"*/{MANIFEST}"))


def with_absolute_paths(settings: RunSettings) -> RunSettings:
    """The same settings, such that they mean the same from any working folder."""
    paths = {name: _locate_data(getattr(settings, name)) for name in FILE_SETTINGS}
    return settings.changed(**{key: str(path.absolute()) for key, path in paths.items() if path})


def locate(run: str | os.PathLike[str]) -> Path:
    """A path as it is, or else the folder of that name under the runs' home."""
    path, at_home = Path(run), runs_home() / run
    return at_home if not os.path.lexists(path) and os.path.lexists(at_home) else path


def _locate_data(name: str | None) -> Path | None:
    """The file or folder that a setting names, if there is one. The built-in digits come first."""
    if not name or name == "digits":
        return None
    path = locate(Path(name).expanduser() if name.startswith("~/") else name)
    return path if os.path.lexists(path) else None
