"""Folders of image files: a subfolder a class, perhaps under train/ and test/."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pixrex.data.limits import check_size
from pixrex.errors import DataError
from pixrex.io.source import ImageFiles, Request, Source, SourceRows, is_image_name, plain_name
from pixrex.wording import counted, listed

_TRAIN = re.compile(r"\btrain(ing)?\b")
_TEST = ("test", "testing", "val", "valid", "validation")  # the first that exists is the test
_SYSTEM_FOLDERS = ("__MACOSX", "__pycache__", "@eaDir")


class _Parts(NamedTuple):
    train: Path
    test: Path | None = None
    validation: Path | None = None


def read_image_folder(folder: Path, request: Request) -> Source:
    """The images under a folder, each labelled with the subfolder that it is in, or by its name."""
    request.refuse_columns(str(folder))
    parts = _parts_of(folder)
    if parts is None:
        return _split_within_classes(folder, _read_classes(folder, request))

    training = _read_classes(parts.train, request)
    testing = parts.test and _read_classes(parts.test, request, may_be_flat=True)
    rows, notes = training.rows, [*training.notes, *(testing.notes if testing else ())]
    used = {parts.train, parts.test}
    if parts.validation and request.like is None:
        more = _read_classes(parts.validation, request, may_be_flat=True)
        if len(more.rows.labels):
            rows = _joined(rows, more.rows, parts.validation.name)
            notes += [f"The images of {parts.validation} have joined the training images."]
            used.add(parts.validation)
    if unused := [path.name for path in _subfolders_of(folder) if path not in used]:
        notes.append(f"Folders beside {parts.train.name} that were not used: {listed(unused)}.")
    return Source(rows, testing.rows if testing else None, tuple(notes))


def read_image_file(path: Path, request: Request) -> Source:
    """A single image, which has no label unless its name holds one."""
    label = request.label_regex and _label_in(path.name, request.label_regex)
    return Source(_image_files(path.parent, [path.name], [label] if label else []))


def has_class_folders(folder: Path) -> bool:
    """Whether a folder's subfolders can be classes: several, and not just train/ and test/."""
    return len(_subfolders_of(folder)) > 1 and _parts_of(folder) is None


def files_under(folder: Path) -> Iterator[str]:
    """The path from a folder to each file under it. Links are followed, but not in circles."""
    for parent, subfolders, names in os.walk(folder, followlinks=True, onerror=_raise):
        real = Path(parent).resolve()
        subfolders[:] = [
            name
            for name in subfolders
            if _is_meant(name) and not real.is_relative_to(Path(parent, name).resolve())
        ]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from (prefix + name for name in names)


def _subfolders_of(folder: Path) -> list[Path]:
    """The folders in a folder, without hidden ones and those that systems leave behind."""
    with os.scandir(folder) as entries:
        return sorted(Path(entry) for entry in entries if entry.is_dir() and _is_meant(entry.name))


def _parts_of(folder: Path) -> _Parts | None:
    """The training and test folders, such as train/ and val/, or Train_Set/ and Test_Set/."""
    by_name = {plain_name(path.name): path for path in _subfolders_of(folder)}
    for name, train in sorted(by_name.items(), key=lambda item: len(item[0])):
        if not _TRAIN.search(name):
            continue
        twins = (by_name.get(_TRAIN.sub(word, name)) for word in _TEST)
        found = [twin for twin in twins if twin]
        # Without a twin, "train station" is a class like "car"; so is "train", if it is flat.
        if found or (_TRAIN.fullmatch(name) and _subfolders_of(train)):
            return _Parts(train, *found[:2])
    return None


def _split_within_classes(folder: Path, source: Source) -> Source:
    """The split of a folder in which classes have a train/ and a test/ of their own."""
    rows = source.rows
    assert isinstance(rows, ImageFiles)
    parts = (_parts_of(path) for path in _subfolders_of(folder))
    tests = {part.test.relative_to(folder).as_posix() for part in parts if part and part.test}
    is_test = np.array(["/".join(name.split("/")[:2]) in tests for name in rows.ids.tolist()])
    if not len(rows.labels) or not 0 < is_test.sum() < len(rows):
        return source
    return Source(rows.take(~is_test), rows.take(is_test), source.notes)


def _joined(first: SourceRows, second: SourceRows, folder: str) -> ImageFiles:
    assert isinstance(first, ImageFiles) and isinstance(second, ImageFiles)
    ids = np.append(first.ids, np.strings.add(f"../{folder}/", second.ids))
    paths, labels = np.append(first.paths, second.paths), np.append(first.labels, second.labels)
    return ImageFiles(first.name, paths, labels, ids)


def _read_classes(folder: Path, request: Request, may_be_flat: bool = False) -> Source:
    images: list[str] = []
    strays: list[str] = []
    for name in files_under(folder):
        is_image = is_image_name(name) and _is_meant(name.rpartition("/")[2])
        (images if is_image else strays).append(name)
        check_size(str(folder), len(images))
    if not images:
        hint = f" Name one of its files: {listed(sorted(strays))}." if strays else ""
        raise DataError(f"{folder} has no PNG, JPEG, BMP or TIFF images, and no IDX files.{hint}")
    images.sort(key=_natural_order)

    found = _labels_of(images, request)
    loose = [name for name, label in zip(images, found, strict=True) if not label]
    is_flat = len(loose) == len(images)
    if is_flat and request.like is None and not may_be_flat:
        raise DataError(
            f"--label-regex matches no file name in {folder}, such as {images[0]}."
            if request.label_regex
            else f"The images in {folder} have no labels. Put them in one subfolder a class, give "
            "a table of file names and labels, or give --label-regex if their names hold them."
        )
    # A model predicts every image, but an image without a label can neither train nor test.
    labelled = not is_flat and (request.wants_labels or not loose)
    if labelled:
        images = [name for name, label in zip(images, found, strict=True) if label]
    labels = [unicodedata.normalize("NFC", label) for label in found if label]
    empty = {path.name for path in _subfolders_of(folder)} - {name.split("/")[0] for name in images}
    skipped = (
        ("stray file", sorted(strays)),
        ("unlabelled image", loose if labelled else []),
        ("empty folder", sorted(empty)),
    )
    notes = tuple(
        f"Skipped {counted(len(names), kind)} in {folder}: {listed(names, 3)}."
        for kind, names in skipped
        if names
    )
    return Source(_image_files(folder, images, labels if labelled else []), notes=notes)


def _labels_of(names: list[str], request: Request) -> list[str | None]:
    """By the regex, or else by subfolder. So too for inputs whose names the regex does not fit."""
    if request.label_regex:
        found = [_label_in(name.rpartition("/")[2], request.label_regex) for name in names]
        if any(found) or request.like is None:
            return found
    return [name.partition("/")[0] if "/" in name else None for name in names]


def _label_in(name: str, regex: str) -> str | None:
    try:
        match = re.search(regex, name)
    except re.error as error:
        raise DataError(f"--label-regex is not a regular expression: {error}.") from error
    return match and match[min(1, match.re.groups)]


def _image_files(folder: Path, names: list[str], labels: list[str]) -> ImageFiles:
    paths = np.array([folder / name for name in names], object)
    return ImageFiles(str(folder), paths, np.array(labels, str), np.array(names, str))


def _is_meant(name: str) -> bool:
    return not name.startswith(".") and name not in _SYSTEM_FOLDERS


def _natural_order(name: str) -> tuple[str, str]:
    """Sorts 2.png before 10.png."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name


def _raise(error: OSError) -> None:
    raise error
