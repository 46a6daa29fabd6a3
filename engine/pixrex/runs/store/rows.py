"""A run's own copy of its rows, so that it can be watched and reported on without the source."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset
from pixrex.data.lines import HeldLines, TrainingLines
from pixrex.data.schema import InputSchema
from pixrex.data.splits import Split
from pixrex.errors import DataError, RunError
from pixrex.migrations import FORMAT
from pixrex.settings.common import FILE_SETTINGS, DataSettings
from pixrex.storage import blaming, read_document, read_json, replacing, write_document

PARTS = ("train", "test")
FIELDS = ("values", "labels", "ids", "groups")
LINE_PARTS = {"training_lines": TrainingLines, "test_lines": HeldLines}
_INDEX = "data/split.json"


def load_checked(run: Path, settings: DataSettings, load: Callable[[Any], Split]) -> Split:
    """Read the data and keep a copy; or, if there is a copy, check it against the source.

    A run whose source has gone, or that has moved to another machine, goes on with its copy.
    """
    stored = read_intact_split(run)
    if stored is None:
        split = load(settings)
        write_split(run, split)
        return split
    expected = repeatable_fingerprint(run)
    if expected and source_fingerprint(settings, load) not in (None, expected):
        raise RunError(
            f"The data in {source_names(settings)} has changed since the run began. Start a new "
            "run, or move the data away to go on with the run's own copy."
        )
    return stored


def read_intact_split(run: Path) -> Split | None:
    """As `read_split`, after making sure that no value has changed, which reads them all."""
    stored = read_split(run)
    if stored and fingerprint(stored) != stored_fingerprint(run):
        raise RunError(f"{run} is damaged: its copy of the data has changed.")
    return stored


def stored_fingerprint(run: Path) -> str | None:
    """Of the rows that a run began with; None until it has them."""
    with blaming(run / _INDEX):
        return str(read_json(run / _INDEX)["fingerprint"]) if (run / _INDEX).exists() else None


def repeatable_fingerprint(run: Path) -> str | None:
    """As `stored_fingerprint`; None if an older pixrex, with other rules, read the source."""
    is_current = (run / _INDEX).exists() and read_json(run / _INDEX).get("format") == FORMAT
    return stored_fingerprint(run) if is_current else None


def source_fingerprint(settings: DataSettings, load: Callable[[Any], Split]) -> str | None:
    """Of the rows that the settings' files hold now; None if they name none, or one has gone."""
    files = [Path(name) for key in FILE_SETTINGS if (name := getattr(settings, key))]
    files = [path for path in files if path.is_absolute()]
    if not (files and all(path.exists() for path in files)):
        return None
    try:
        return fingerprint(load(settings))
    except DataError:
        return "unreadable"


def source_names(settings: DataSettings) -> str:
    return " or ".join(filter(None, (getattr(settings, key) for key in FILE_SETTINGS)))


def fingerprint(split: Split) -> str:
    """A digest that changes with any value, label or assignment of rows."""
    digest = hashlib.sha256()
    for name, array in _arrays(split).items():
        if not name.endswith("ids"):
            digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
            digest.update(np.ascontiguousarray(array).view(np.uint8).data)
    return digest.hexdigest()


def write_split(run: Path, split: Split) -> None:
    (run / "data").mkdir(exist_ok=True)
    arrays = _arrays(split)
    for name, array in arrays.items():
        with replacing(run / "data" / f"{name}.npy") as file:
            np.save(file, array, allow_pickle=False)
    index = {
        "names": {"train": split.train.name, "test": split.test.name},
        "arrays": list(arrays),
        "notes": split.notes,
        "fingerprint": fingerprint(split),
        "reading": split.train.schema.model_dump(mode="json"),
    }
    write_document(run / _INDEX, index)


def link_split(run: Path, split: Split, twin: Path | None) -> None:
    """Store a split. If a `twin` run has it too, they share the files where the disk can."""
    if twin is not None:
        with suppress(OSError):
            (run / "data").mkdir(exist_ok=True)
            for path in [*(twin / "data").glob("*.npy"), twin / _INDEX]:
                (run / "data" / path.name).hardlink_to(path)
            return
    write_split(run, split)


def read_split(run: Path) -> Split | None:
    if not (run / _INDEX).exists():
        return None
    index = read_document(run / _INDEX, "split")
    with blaming(run / _INDEX):
        arrays = {name: _map(run / "data" / f"{Path(name).name}.npy") for name in index["arrays"]}
        schema = InputSchema.model_validate(index["reading"])
        train, test = (
            Dataset(
                index["names"][part],
                arrays[f"{part}_values"],
                arrays[f"{part}_labels"],
                arrays[f"{part}_ids"],
                schema,
                arrays.get(f"{part}_groups"),
            )
            for part in PARTS
        )
        lines: dict[str, Any] = {
            part: kind(*(arrays[f"{part}_{field.name}"] for field in fields(kind)))
            for part, kind in LINE_PARTS.items()
            if f"{part}_ids" in arrays
        }
        return Split(train, test, arrays["validation"], tuple(index["notes"]), **lines)


def _map(path: Path) -> Array:
    with blaming(path):
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def _arrays(split: Split) -> dict[str, Array]:
    arrays: dict[str, Array] = {"validation": split.validation}
    for part in PARTS:
        for field in FIELDS:
            if (array := getattr(getattr(split, part), field)) is not None:
                arrays[f"{part}_{field}"] = array
    for part in LINE_PARTS:
        if lines := getattr(split, part):
            arrays |= {f"{part}_{name}": array for name, array in vars(lines).items()}
    return arrays
