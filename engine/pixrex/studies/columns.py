"""Data with columns added or left out, saved as files so that its runs are ordinary runs."""

from typing import Any

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.data.limits import check_size
from pixrex.data.splits import Split
from pixrex.errors import SettingsError
from pixrex.runs.batch import INPUTS
from pixrex.runs.stored_data import fingerprint
from pixrex.storage import replacing
from pixrex.studies.study import Replicate


def with_noise(replicate: Replicate, count: int) -> dict[str, Any]:
    """Settings for data with `count` columns more, each uniform over the range of a real one."""
    values, originals = _all_rows(replicate.split, count), _originals(replicate, count)
    train = replicate.split.train.values[:, originals].astype(np.float64)
    # Column by column, so that a larger count has the smaller one's noise and more.
    draws = np.random.default_rng([replicate.base.seed, 1]).random((count, len(values))).T
    noise = train.min(axis=0) + draws * np.ptp(train, axis=0)
    return _saved(replicate, f"noise-{count}", np.hstack([values, noise]))


def with_copies(replicate: Replicate, count: int) -> dict[str, Any]:
    """Settings for data with `count` columns more, each a copy of a real one."""
    values, originals = _all_rows(replicate.split, count), _originals(replicate, count)
    return _saved(replicate, f"copies-{count}", np.hstack([values, values[:, originals]]))


def with_only(replicate: Replicate, count: int) -> dict[str, Any]:
    """Settings for data with `count` of its columns, drawn from those that vary."""
    varying = varying_columns(replicate.split)
    if not 1 <= count <= len(varying):
        raise SettingsError(
            f"{count} features cannot be drawn from the {len(varying)} of {replicate.base.data} "
            "that vary in the training rows. Change --points."
        )
    drawn = np.random.default_rng(replicate.base.seed).permutation(varying)[:count]
    return _saved(replicate, f"only-{count}", _all_rows(replicate.split)[:, np.sort(drawn)])


def varying_columns(split: Split) -> Integers:
    values = split.train.values
    return np.flatnonzero(values.max(axis=0) != values.min(axis=0))


def _all_rows(split: Split, added: int = 0) -> Array:
    train, test = split.train, split.test
    check_size(train.name, len(train) + len(test), train.values.shape[1] + added)
    return np.concatenate([train.values, test.values])


def _originals(replicate: Replicate, count: int) -> Integers:
    """Drawn with replacement: copying every column equally often would change no neighbour."""
    varying = varying_columns(replicate.split)
    pool = varying if len(varying) else np.zeros(1, np.int64)
    return np.random.default_rng(replicate.base.seed).choice(pool, count)


def _saved(replicate: Replicate, name: str, values: Array) -> dict[str, Any]:
    """Write the training and then the test rows to a file, which keeps them apart."""
    split, seed = replicate.split, replicate.base.seed
    path = replicate.folder / INPUTS / f"{name}-seed-{seed}-{fingerprint(split)[:8]}.npz"
    arrays: dict[str, Any] = {"y_train": split.train.labels, "y_test": split.test.labels}
    arrays["x_train"], arrays["x_test"] = np.split(values, [len(split.train)])
    if split.train.groups is not None:
        arrays["groups_train"] = split.train.groups
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            np.savez(file, **arrays)
    groups = None if split.train.groups is None else "groups"
    return {"data": str(path), "groups": groups} | dict.fromkeys(
        ["test", "label", "shape", "limit"]
    )
