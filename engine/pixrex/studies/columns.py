"""Data with columns added or left out, saved as files so that its runs are ordinary runs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pixrex.arrays import Array, Integers
from pixrex.data.limits import check_size
from pixrex.data.splits import Split
from pixrex.errors import SettingsError
from pixrex.runs.store.rows import fingerprint
from pixrex.runs.sweeps.batch import INPUTS
from pixrex.storage import replacing
from pixrex.studies.study import Replicate


def with_noise(replicate: Replicate, count: int) -> dict[str, Any]:
    """Settings for data with `count` columns more, each uniform over the range of a real one."""

    def add_noise(values: Array) -> Array:
        train = replicate.split.train.values[:, _originals(replicate, count)].astype(np.float64)
        # Column by column, so that a larger count has the smaller one's noise and more.
        noise = np.random.default_rng([replicate.base.seed, 1]).random((count, len(values))).T
        noise *= np.ptp(train, axis=0)
        noise += train.min(axis=0)
        return np.hstack([values, noise], dtype=np.promote_types(values.dtype, np.float32))

    return _saved(replicate, f"noise-{count}", add_noise, added=count)


def with_copies(replicate: Replicate, count: int) -> dict[str, Any]:
    """Settings for data with `count` columns more, each a copy of a real one."""

    def add_copies(values: Array) -> Array:
        return np.hstack([values, values[:, _originals(replicate, count)]])

    return _saved(replicate, f"copies-{count}", add_copies, added=count)


def with_only(replicate: Replicate, count: int) -> dict[str, Any]:
    """Settings for data with `count` of its columns, drawn from those that vary."""
    varying = varying_columns(replicate.split)
    if not 1 <= count <= len(varying):
        raise SettingsError(
            f"{count} features cannot be drawn from the {len(varying)} of {replicate.base.data} "
            "that vary in the training rows. Change --points."
        )
    drawn = np.random.default_rng(replicate.base.seed).permutation(varying)[:count]
    return _saved(replicate, f"only-{count}", lambda values: values[:, np.sort(drawn)])


def varying_columns(split: Split) -> Integers:
    values = split.train.values
    return np.flatnonzero(values.max(axis=0) != values.min(axis=0))


def _originals(replicate: Replicate, count: int) -> Integers:
    """Drawn with replacement: copying every column equally often would change no neighbour."""
    varying = varying_columns(replicate.split)
    pool = varying if len(varying) else np.zeros(1, np.int64)
    return np.random.default_rng(replicate.base.seed).choice(pool, count)


def _saved(
    replicate: Replicate, name: str, remake: Callable[[Array], Array], added: int = 0
) -> dict[str, Any]:
    """Settings for a file of all the rows, remade, which keeps the test rows apart."""
    split, seed = replicate.split, replicate.base.seed
    train, test = split.train, split.test
    check_size(train.name, len(train) + len(test), train.values.shape[1] + added)
    path = replicate.folder / INPUTS / f"{name}-seed-{seed}-{fingerprint(split)[:8]}.npz"
    if not path.exists():
        values = remake(np.concatenate([train.values, test.values]))
        arrays: dict[str, Any] = {"y_train": train.labels, "y_test": test.labels}
        arrays["x_train"], arrays["x_test"] = np.split(values, [len(train)])
        if train.groups is not None:
            arrays["groups_train"] = train.groups
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            np.savez(file, **arrays)
    done_with: dict[str, Any] = dict.fromkeys(
        ["test", "label", "labels", "test_labels", "shape", "limit"]
    )
    done_with |= dict.fromkeys(["id", "drop", "feature"], ())
    return {"data": str(path), "groups": None if train.groups is None else "groups", **done_with}
