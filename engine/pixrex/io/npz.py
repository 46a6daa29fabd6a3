"""NumPy's .npz archives and .npy files. Nothing is unpickled."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset, from_array
from pixrex.data.labels import as_text
from pixrex.data.limits import check_size
from pixrex.data.schema import InputSchema
from pixrex.errors import DataError
from pixrex.io.source import Request, Source
from pixrex.wording import listed

_VALUES = re.compile(r"xs?|images?|imgs?|data|features|fea|inputs|arr0")
_LABELS = re.compile(r"ys?|labels?|targets?|class(es)?|gnd|arr1")
_PARTS = ("train(ing)?", "test(ing)?", "(?<![a-z])val(?!ue)(idation|id)?")


def read_npz(path: Path, request: Request) -> Source:
    return read_arrays(str(path), _load(path), request)


def read_label_array(path: Path) -> Array:
    """The labels of a file that holds only them."""
    arrays = _load(path)
    key = next(iter(arrays)) if len(arrays) == 1 else _find(list(arrays), _LABELS)
    if key is None:
        raise DataError(f"{path} has no array that is clearly the labels: {listed(arrays)}.")
    return _label_vector(str(path), arrays[key])


def read_arrays(
    name: str, arrays: dict[str, Array], request: Request, fills_gaps: bool = False
) -> Source:
    """Values and labels under their usual names, such as X and y, or x_train and y_test."""
    read = partial(_dataset, name, fills_gaps=fills_gaps)
    train, test, validation = (
        {key: array for key, array in arrays.items() if re.search(part, key.lower())}
        for part in _PARTS
    )
    # A name such as x_train_val is of training rows, which must not be tested on.
    test, validation = ({k: part[k] for k in part if k not in train} for part in (test, validation))
    if train and (test or validation):
        rows, notes = read(train, request), []
        like = replace(request, like=rows.schema)
        if test and validation and request.like is None:
            rows = _joined(rows, read(validation, like))
            notes.append(f"The validation rows of {name} have joined its training rows.")
        return Source(rows, read(test or validation, like), tuple(notes))
    return Source(read(arrays, request))


def _joined(train: Dataset, more: Dataset) -> Dataset:
    """Both as one, renumbered. A run sets its own validation rows aside."""
    if not len(more.labels) or more.values.shape[1] != train.values.shape[1]:
        raise DataError(f"The validation rows of {train.name} lack labels, or differ in size.")
    groups = train.groups
    if groups is not None:  # rows without a group are one of their own
        groups = np.append(groups, np.full(len(more), "") if more.groups is None else more.groups)
    return replace(
        train,
        values=np.concatenate([train.values, more.values]),
        labels=np.concatenate([train.labels, more.labels]),
        ids=np.arange(1, len(train) + len(more) + 1).astype(str),
        groups=groups,
    )


def _load(path: Path) -> dict[str, Array]:
    try:
        loaded = np.load(path, mmap_mode="r")
        if isinstance(loaded, np.ndarray):
            _check_shape(path, loaded.shape)
            return {"x": np.array(loaded)}
        with loaded:
            for member in loaded.zip.namelist():
                with loaded.zip.open(member) as file:
                    is_first_version = npy.read_magic(file) == (1, 0)
                    read = (
                        npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
                    )
                    _check_shape(path, read(file)[0])
            return dict(loaded)
    except DataError:
        raise
    except (ValueError, TypeError, IndexError) as error:
        raise DataError(
            f"{path} is damaged, or holds pickled objects, which pixrex does not load. "
            "Save arrays of numbers or text: numpy.savez(file, X=images, y=labels)."
        ) from error


def _check_shape(path: Path, shape: tuple[int, ...]) -> None:
    """Refuse an array before it is read. Colours become one value."""
    sides = [side for side in shape[1:] if len(shape) < 4 or side > 4]
    check_size(str(path), shape[0] if shape else 1, *sides)


def _dataset(name: str, arrays: dict[str, Array], request: Request, fills_gaps: bool) -> Dataset:
    stacks = [key for key, array in arrays.items() if array.ndim >= 2]
    values_key = _find(stacks or list(arrays), _VALUES) or (stacks[0] if len(stacks) == 1 else None)
    if values_key is None:
        raise DataError(
            f"{name} has no array that is clearly the images or rows (found: {listed(arrays)}). "
            "Name it X, and the labels y."
        )
    values = arrays[values_key]
    if request.like is not None and request.like.is_one_input(values.shape):
        values = values[None]
    beside = {
        key: array
        for key, array in arrays.items()
        if key != values_key and array.shape[:1] == values.shape[:1]
    }
    groups_key = _named(name, request.groups, list(beside), request)
    others = [key for key in beside if key != groups_key]
    labels_key = (
        _named(name, None if request.labels else request.label, others, request)
        or _find(others, _LABELS)
        or _find(list(arrays), _LABELS)
        or (others[0] if len(others) == 1 and request.like is None else None)
    )
    if labels_key is None and request.like is None and not request.labels:
        raise DataError(
            f"{name} has no array that is clearly the labels (found: {listed(arrays)}). "
            "Name it y, or choose it with --label, or give a file with --labels."
        )
    labels = None if labels_key is None else _label_vector(name, arrays[labels_key])
    is_table = fills_gaps and _can_be_filled(values, request.like)
    dataset = from_array(name, values, labels, request.shape, {} if is_table else None)
    if groups_key is None:
        return dataset
    return replace(dataset, groups=as_text(_label_vector(name, arrays[groups_key])))


def _can_be_filled(values: Array, like: InputSchema | None) -> bool:
    """Whether values are a table's rows of numbers, in which NaN is a gap."""
    if values.ndim != 2 or values.dtype.kind not in "iuf" or np.isinf(values).any():
        return False
    return like is None or len(like.features) == len(like.columns) == values.shape[1]


def _find(keys: list[str], pattern: re.Pattern[str]) -> str | None:
    found = [key for key in keys if pattern.fullmatch(_plain(key))]
    return found[0] if len(found) == 1 else None


def _named(name: str, wanted: str | None, keys: list[str], request: Request) -> str | None:
    """The array that an option names, in whichever part these keys are."""
    if wanted is None:
        return None
    found = next((key for key in keys if _plain(key) == _plain(wanted)), None)
    if found is None and request.like is None:
        raise DataError(f"{name} has no array {wanted} with a value a row. It has {listed(keys)}.")
    return found


def _plain(key: str) -> str:
    return re.sub("|".join([*_PARTS, r"[\W_]"]), "", key.lower())


def _label_vector(name: str, labels: Array) -> Array:
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.ndim != 1:
        raise DataError(f"{name} has labels of shape {labels.shape}. Give one label a row.")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise DataError(f"{name} has no label in row {np.isfinite(labels).argmin() + 1}.")
    return labels
