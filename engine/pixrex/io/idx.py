"""IDX files, the format of MNIST: one of images and one of labels, plain or gzipped."""

import gzip
import re
import struct
from pathlib import Path

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset, from_array
from pixrex.data.limits import check_size
from pixrex.errors import DataError
from pixrex.io.source import Request, Source
from pixrex.wording import listed

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_NAME = re.compile(r"[-._](idx\d?([-._](\w?byte|int))?|ubyte)(\.gz)?$", re.IGNORECASE)
_TEST = re.compile("t10k|test", re.IGNORECASE)
_READ_BYTES = 1 << 20


def is_idx(path: Path) -> bool:
    """Whether a file is named as IDX files are."""
    return bool(_NAME.search(path.name)) and not path.name.startswith(".") and path.is_file()


def read_idx_folder(folder: Path, request: Request) -> Source:
    """A folder with a pair of IDX files, or with a training pair and a test pair."""
    images = [path for stem, path in _idx_files(folder).items() if "images" in stem]
    tests = [path for path in images if _TEST.search(path.name)]
    trains = [path for path in images if path not in tests]
    if len(images) == 1:
        return read_idx_file(images[0], request)
    if len(trains) != 1 or len(tests) != 1:
        raise DataError(
            f"{folder} has no single set of IDX training and test images "
            f"(found: {listed(path.name for path in images) or 'none'}). Name the file to use."
        )
    request.refuse_columns(str(folder))
    return Source(_read_pair(trains[0], request), _read_pair(tests[0], request))


def read_idx_file(path: Path, request: Request) -> Source:
    """A file of images, with the labels in the file of the same name beside it."""
    request.refuse_columns(str(path))
    return Source(_read_pair(path, request))


def read_label_array(path: Path) -> Array:
    """The labels of an IDX file. Of several columns, as QMNIST has, they are the first."""
    labels = _read_array(path)
    if labels.ndim > 2 or not labels.size:
        raise DataError(f"{path} holds an array of shape {labels.shape}, which is not labels.")
    return labels if labels.ndim == 1 else labels[:, 0]


def _read_pair(path: Path, request: Request) -> Dataset:
    images = _read_array(path)
    if images.ndim == 1:
        raise DataError(f"{path} holds labels. Give the file of images, or the folder of both.")
    stem = _stem(path)
    beside = _idx_files(path.parent) if "images" in stem else {}
    labels_path = beside.get(stem.replace("images", "labels"))
    if labels_path is None and request.like is None and not request.labels:
        raise DataError(
            f"{path} has no labels beside it. Name the two files alike, as in "
            "train-images-idx3-ubyte and train-labels-idx1-ubyte, or give --labels."
        )
    labels = None if labels_path is None or request.labels else read_label_array(labels_path)
    return from_array(str(path), images, labels, request.shape)


def _idx_files(folder: Path) -> dict[str, Path]:
    """The files by their stem, so that one which is there both packed and unpacked counts once."""
    return {_stem(path): path for path in sorted(folder.iterdir(), reverse=True) if is_idx(path)}


def _stem(path: Path) -> str:
    return _NAME.sub("", path.name).lower()


def _read_array(path: Path) -> Array:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        try:
            zeros, code, dimensions = struct.unpack(">HBB", file.read(4))
            if zeros or code not in _TYPES or not 1 <= dimensions <= 4:
                raise DataError(f"{path} is not an IDX file, though it is named like one.")
            shape = struct.unpack(f">{dimensions}I", file.read(4 * dimensions))
        except struct.error as error:
            raise DataError(f"{path} is cut short. Copy or download it again.") from error
        check_size(str(path), *shape)
        array = np.empty(shape, _TYPES[code])
        content = array.reshape(-1).view(np.uint8)
        for start in range(0, len(content), _READ_BYTES):
            part = content[start : start + _READ_BYTES]
            if file.readinto(part.data) < len(part):
                raise DataError(f"{path} is cut short. Copy or download it again.")
        # Reading to the end also makes gzip verify its checksum.
        if file.read(1):
            raise DataError(f"{path} is longer than its header says. Copy or download it again.")
    return array
