"""Data for a run, and inputs for its model."""

import gzip
from math import isqrt
from pathlib import Path

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Dataset, Reading
from pixrex.data.splits import Split, choose_validation, hold_out, stratified_sample
from pixrex.errors import DataError
from pixrex.settings.common import DataSettings


def load_dataset(settings: DataSettings) -> Dataset:
    """All labelled rows of the data; of a source with its own split, the training part."""
    return _read(settings.data, settings.shape)[0]


def load_split(settings: DataSettings) -> Split:
    """The training, validation and test rows of a run."""
    train, test = _read(settings.data, settings.shape)
    if settings.test is not None:
        test = load_inputs(settings.test, train.reading)
    if test is None:
        kept, held = hold_out(
            train.labels, None, settings.test_share, settings.stratify, settings.seed
        )
        train, test = train.take(kept), train.take(held)
    if settings.limit is not None:
        train = train.take(stratified_sample(train.labels, settings.limit, settings.seed))
    validation = choose_validation(train.labels, None, settings.validation_share, settings.seed)
    return Split(train, test, validation)


def load_inputs(source: str, reading: Reading) -> Dataset:
    """Data for a model, read as its training data was."""
    train, test = _read(source, reading.shape)
    return train if test is None else test


def _read(name: str, shape: tuple[int, int] | None) -> tuple[Dataset, Dataset | None]:
    path = Path(name)
    if name == "digits":
        from sklearn.datasets import load_digits

        return _dataset(name, *load_digits(return_X_y=True), shape), None
    if path.is_dir():
        return _idx(path, "train"), _idx(path, "t10k")
    if not path.exists():
        raise DataError(f"{name} does not exist.")
    import pandas as pd

    table = pd.read_csv(path, header=0 if path.suffix == ".csv" else None).to_numpy()
    return _dataset(name, table[:, :-1], table[:, -1], shape), None


def _idx(folder: Path, part: str) -> Dataset:
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    values = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    return _dataset(str(folder), values, np.frombuffer(labels, np.uint8, offset=8), None)


def _dataset(name: str, values: Array, labels: Array, shape: tuple[int, int] | None) -> Dataset:
    side = isqrt(values.shape[1])
    if shape is None and side * side == values.shape[1] and side >= 4:
        shape = (side, side)
    small = values.astype(np.uint8)
    values = small if np.array_equal(small, values) else values.astype(np.float64)
    columns = tuple(f"x{column + 1}" for column in range(values.shape[1]))
    ids = np.arange(1, len(values) + 1).astype(str)
    reading = Reading(columns=columns, shape=shape)
    return Dataset(name, values, labels.astype(np.int64), ids, reading)
