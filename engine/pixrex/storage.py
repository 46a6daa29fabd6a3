"""Files that are either whole or absent, whenever the process dies."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile

from pydantic import ValidationError

from pixrex.arrays import Json
from pixrex.errors import PixrexError, RunError
from pixrex.migrations import FORMAT, migrated

_WAY_OUT = "Restore it from a copy, or see docs/run-format.md for how to make it again."


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file under another name, and move it into place once it is complete.

    A durable file also survives a power cut, at the cost of waiting for the disk.
    """
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(
    path: Path, content: Any, *, durable: bool = True, indent: int | None = None
) -> None:
    with replacing(path, durable=durable) as file:
        file.write(json.dumps(content, indent=indent).encode() + b"\n")


def read_json(path: Path) -> Any:
    with blaming(path):
        return json.loads(path.read_bytes())


def write_document(
    path: Path, content: Json, *, durable: bool = True, indent: int | None = None
) -> None:
    """Write a part of a run or a model, marked with the present format."""
    write_json(path, {"format": FORMAT, **content}, durable=durable, indent=indent)


def read_document(path: Path, kind: str) -> Json:
    """A part of a run or a model, in the present format."""
    with blaming(path):
        return parse_document(path, kind, path.read_bytes())


def parse_document(path: Path, kind: str, content: bytes) -> Json:
    """As `read_document`, for a caller that has read the file, and blames it for any fault."""
    document = json.loads(content)
    version = document.pop("format", 1)
    if version > FORMAT:
        raise RunError(
            f"{path} has format {version}, from a newer pixrex; this one reads format {FORMAT}. "
            "Upgrade pixrex to open it."
        )
    return migrated(kind, document, version)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report a failure to make sense of a stored file as damage to that file."""
    try:
        yield
    except RunError:
        raise
    except FileNotFoundError as error:
        raise RunError(f"{path.parent} is damaged: {path.name} is missing. {_WAY_OUT}") from error
    except OSError as error:
        raise RunError(f"{path} cannot be read: {error.strerror or error}.") from error
    except PixrexError as error:
        raise RunError(f"{path} is damaged: {error}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise RunError(f"{path} is damaged ({place}: {fault['msg']}). {_WAY_OUT}") from error
    except (ValueError, LookupError, TypeError, AttributeError, EOFError, BadZipFile) as error:
        raise RunError(
            f"{path} is damaged ({type(error).__name__}: {error}). {_WAY_OUT}"
        ) from error
