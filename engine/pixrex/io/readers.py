"""Choosing the reader for a file, a folder or a name."""

import zlib
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from zipfile import BadZipFile

from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.io.benchmark_formats import is_arff, is_libsvm, read_arff, read_libsvm, read_matlab
from pixrex.io.folders import has_class_folders, read_image_file, read_image_folder
from pixrex.io.idx import is_idx, read_idx_file, read_idx_folder
from pixrex.io.named import NAMES, read_named
from pixrex.io.npz import read_npz
from pixrex.io.source import ImageFiles, Request, Source, is_image_name
from pixrex.io.tables.image_lists import lists_images
from pixrex.io.tables.label_files import read_labels
from pixrex.io.tables.reading import read_table

_LIST_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")


def read_source(name: str, request: Request) -> Source:
    """Read a path or a named set. A path that exists wins, except over the built-in digits."""
    try:
        path = Path(name).expanduser() if name.startswith("~/") else Path(name)
        if name == "digits" or (name.lower() in NAMES and not path.exists()):
            return _without_columns(_read_named(name.lower(), request), request)
        if not name or not path.exists():
            close = get_close_matches(name.lower(), NAMES, 1, 0.8)
            hint = f"Did you mean {close[0]}?" if close else f"The names are {', '.join(NAMES)}."
            raise DataError(f"{name} is not a file, a folder or the name of a data set. {hint}")
        return _read_folder(path, request) if path.is_dir() else _read_file(path, request)
    except UnicodeDecodeError as error:
        raise DataError(
            f"{name} is not UTF-8 text. Save it as CSV UTF-8, or as an .xlsx workbook."
        ) from error
    except (EOFError, zlib.error, BadZipFile) as error:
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
        return _without_columns(read_idx_folder(folder, request), request)
    # Images that are not sorted into classes may have their labels in a table beside them.
    if not (request.labels or request.label_regex or has_class_folders(folder)):
        tables = [path for path in files if path.suffix.lower() in _LIST_SUFFIXES]
        if len(lists := [path for path in tables if lists_images(path)]) == 1:
            if request.wants_labels:
                return read_table(lists[0], request)
            return _labelled_if_listed(read_image_folder(folder, request), lists[0], request)
    # With a file of labels, the images need not be in subfolders.
    as_inputs = replace(request, like=InputSchema(columns=()), expects_labels=False)
    source = read_image_folder(folder, as_inputs if request.labels else request)
    return _without_columns(source, request)


def _labelled_if_listed(found: Source, table: Path, request: Request) -> Source:
    """A model predicts every image of a folder, so a list that does not name just those is moot."""
    with suppress(DataError):
        listed = read_table(table, request)
        if _files_of(listed) == _files_of(found):
            return listed
    return found


def _files_of(source: Source) -> list[Path]:
    parts = (rows for rows in (source.rows, source.test) if isinstance(rows, ImageFiles))
    return sorted(path.resolve() for rows in parts for path in rows.paths)


def _read_file(path: Path, request: Request) -> Source:
    if request.label_regex and request.like is None:
        raise DataError(f"--label-regex reads the names in a folder of images. {path} is a file.")
    if is_image_name(path):
        if request.like is None:
            raise DataError(f"{path} is one image. Give a folder with one subfolder a class.")
        return read_image_file(path, request)
    if is_idx(path):
        return _without_columns(read_idx_file(path, request), request)
    if path.suffix.lower() in (".npz", ".npy"):
        return _without_columns(read_npz(path, request), request)
    if path.suffix.lower() == ".mat":
        return _without_columns(read_matlab(path, request), request)
    if is_arff(path):
        return read_arff(path, request)
    if is_libsvm(path):
        return _without_columns(read_libsvm(path, request), request)
    return read_table(path, request)


def _without_columns(source: Source, request: Request) -> Source:
    """Apply the options that a table's reader applies itself to a source that is no table."""
    rows = source.rows
    if request.id or request.drop or request.feature:
        raise DataError(f"--id, --drop and --feature name columns, and {rows.name} is not a table.")
    if not request.labels:
        return source
    if source.test is not None:
        raise DataError(f"{rows.name} has a test part and labels of its own. Leave --labels out.")
    labels = read_labels(request, rows.ids, has_ids=isinstance(rows, ImageFiles))
    return replace(source, rows=replace(rows, labels=labels))
