"""Choosing the reader for a file, a folder or a name."""

import csv
import zlib
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from zipfile import BadZipFile

from pixrex.errors import DataError
from pixrex.io.folders import has_class_folders, read_image_file, read_image_folder
from pixrex.io.idx import is_idx, read_idx_file, read_idx_folder
from pixrex.io.named import NAMES, read_named
from pixrex.io.npz import read_npz
from pixrex.io.source import Request, Source, is_image_name
from pixrex.io.tables.reading import lists_images, read_table

_LIST_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")


def read_source(name: str, request: Request) -> Source:
    """Read a path or a named set. A path that exists wins, except over the built-in digits."""
    try:
        path = Path(name).expanduser() if name.startswith("~/") else Path(name)
        if name == "digits" or (name.lower() in NAMES and not path.exists()):
            return _read_named(name.lower(), request)
        if not name or not path.exists():
            close = get_close_matches(name.lower(), NAMES, 1, 0.8)
            hint = f"Did you mean {close[0]}?" if close else f"The names are {', '.join(NAMES)}."
            raise DataError(f"{name} is not a file, a folder or the name of a data set. {hint}")
        return _read_folder(path, request) if path.is_dir() else _read_file(path, request)
    except UnicodeDecodeError as error:
        raise DataError(
            f"{name} is not UTF-8 text. Save it as CSV UTF-8, or as an .xlsx workbook."
        ) from error
    except (EOFError, zlib.error, BadZipFile, csv.Error) as error:
        raise DataError(f"{name} is damaged or cut short ({error}).") from error
    except OSError as error:
        place = error.filename or name
        raise DataError(f"{place} cannot be read: {error.strerror or error}.") from error


def _read_named(name: str, request: Request) -> Source:
    source = read_named(name, request)
    if not Path(name).exists():
        return source
    note = f"{name} is the built-in set. For the one in this folder, write ./{name}."
    return replace(source, notes=(note,))


def _read_folder(folder: Path, request: Request) -> Source:
    files = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    if any(map(is_idx, files)):
        return read_idx_folder(folder, request)
    # Images that are not sorted into classes may have their labels in a table beside them.
    if request.wants_labels and not has_class_folders(folder):
        tables = [path for path in files if path.suffix.lower() in _LIST_SUFFIXES]
        if len(lists := [path for path in tables if lists_images(path)]) == 1:
            return read_table(lists[0], request)
    return read_image_folder(folder, request)


def _read_file(path: Path, request: Request) -> Source:
    if is_image_name(path):
        if request.like is None:
            raise DataError(f"{path} is one image. Give a folder with one subfolder a class.")
        return read_image_file(path)
    if is_idx(path):
        return read_idx_file(path, request)
    if path.suffix.lower() in (".npz", ".npy"):
        return read_npz(path, request)
    return read_table(path, request)
