"""Folders of image files: a subfolder a class, perhaps under train/ and test/."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pixrex.data.limits import check_size
from pixrex.errors import DataError
from pixrex.io.source import ImageFiles, Request, Source, is_image_name, plain_name
from pixrex.wording import counted, listed

_TRAIN = re.compile(r"\btrain(ing)?\b")
_TEST = ("test", "testing", "val", "valid", "validation")  # the first that exists is the test
_SYSTEM_FOLDERS = ("__MACOSX", "__pycache__", "@eaDir")


def read_image_folder(folder: Path, request: Request) -> Source:
    """The images under a folder, each labelled with the subfolder that it is in."""
    request.refuse_columns(str(folder))
    train, test = _parts_of(folder)
    if train is None:
        return _read_classes(folder, request)

    training = _read_classes(train, request)
    testing = None if test is None else _read_classes(test, request, may_be_flat=True)
    unused = [path.name for path in _subfolders_of(folder) if path not in (train, test)]
    notes = [*training.notes, *(testing.notes if testing else ())]
    if unused:
        notes.append(f"Folders beside {train.name} that were not used: {listed(unused)}.")
    return Source(training.rows, testing.rows if testing else None, tuple(notes))


def read_image_file(path: Path) -> Source:
    """A single image, which has no label."""
    return Source(_image_files(path.parent, [path.name], []))


def has_class_folders(folder: Path) -> bool:
    """Whether a folder's subfolders can be classes: several, and not just train/ and test/."""
    return len(_subfolders_of(folder)) > 1 and _parts_of(folder)[0] is None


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


def _parts_of(folder: Path) -> tuple[Path | None, Path | None]:
    """The training and test folders, such as train/ and val/, or Train_Set/ and Test_Set/."""
    by_name = {plain_name(path.name): path for path in _subfolders_of(folder)}
    for name, train in sorted(by_name.items(), key=lambda item: len(item[0])):
        if not _TRAIN.search(name):
            continue
        twins = (_TRAIN.sub(word, name) for word in _TEST)
        test = next((by_name[twin] for twin in twins if twin in by_name), None)
        # Without a twin, "train station" is a class like "car"; so is "train", if it is flat.
        if test or (_TRAIN.fullmatch(name) and _subfolders_of(train)):
            return train, test
    return None, None


def _read_classes(folder: Path, request: Request, may_be_flat: bool = False) -> Source:
    images: list[str] = []
    strays: list[str] = []
    for name in files_under(folder):
        is_image = is_image_name(name) and _is_meant(name.rpartition("/")[2])
        (images if is_image else strays).append(name)
        check_size(str(folder), len(images))
    if not images:
        found = f" Name one of its files: {listed(sorted(strays))}." if strays else ""
        raise DataError(f"{folder} has no PNG, JPEG, BMP or TIFF images, and no IDX files.{found}")
    images.sort(key=_natural_order)

    loose = [name for name in images if "/" not in name]
    is_flat = len(loose) == len(images)
    if is_flat and request.like is None and not may_be_flat:
        raise DataError(
            f"The images in {folder} have no labels. Put them in one subfolder a class, "
            "or give a table of file names and labels."
        )
    # A model predicts every image, but an image without a label can neither train nor test.
    labelled = not is_flat and (request.wants_labels or not loose)
    if labelled:
        images = [name for name in images if "/" in name]
    labels = [unicodedata.normalize("NFC", name.partition("/")[0]) for name in images]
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
