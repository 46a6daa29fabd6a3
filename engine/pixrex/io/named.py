"""Public data sets by name: scikit-learn's digits, and others from OpenML through its cache."""

import time
import warnings
from concurrent.futures import Future, wait
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import from_array
from pixrex.data.schema import Size
from pixrex.errors import DataError
from pixrex.io.source import Request, Source

PATIENCE = 10.0  # seconds without a sign of progress
LONGEST_WAIT = 3600  # seconds


class OpenMlSet(NamedTuple):
    """A set's title on OpenML, and what OpenML does not say about it."""

    title: str
    shape: Size | None = None
    training_rows: int | None = None  # the standard split: the rows after these are the test


OPENML_SETS = {
    "mnist": OpenMlSet("mnist_784", (28, 28), 60_000),
    "fashion-mnist": OpenMlSet("Fashion-MNIST", (28, 28), 60_000),
    "optdigits": OpenMlSet("optdigits", (8, 8), 3823),
    "pendigits": OpenMlSet("pendigits", None, 7494),
    "mfeat-factors": OpenMlSet("mfeat-factors"),
    "mfeat-profiles": OpenMlSet("mfeat-factors"),
    "mfeat-fourier": OpenMlSet("mfeat-fourier"),
    "mfeat-karhunen": OpenMlSet("mfeat-karhunen"),
    "mfeat-morphological": OpenMlSet("mfeat-morphological"),
    "mfeat-pixel": OpenMlSet("mfeat-pixel", (16, 15)),
    "mfeat-pixels": OpenMlSet("mfeat-pixel", (16, 15)),
    "mfeat-zernike": OpenMlSet("mfeat-zernike"),
}
NAMES = ("digits", *OPENML_SETS)


def read_named(name: str, request: Request) -> Source:
    """One of `NAMES`."""
    request.refuse_columns(name)
    if name == "digits":
        table = _read_digits()
        images, labels = table[:, :-1].reshape(-1, 8, 8), table[:, -1]
        return Source(from_array(name, images, labels, request.shape))

    title, shape, training_rows = OPENML_SETS[name]
    values, labels = _fetch(name, title)
    if title.startswith("mfeat"):
        labels = labels - 1  # OpenML numbers the digits 0 to 9 from 1
    rows = from_array(name, values.reshape(-1, *shape) if shape else values, labels, request.shape)
    if training_rows is None:
        return Source(rows)
    return Source(rows.take(slice(training_rows)), rows.take(slice(training_rows, None)))


def _read_digits() -> Array:
    """The file behind `load_digits`, found without the second it takes to import scikit-learn."""
    package = find_spec("sklearn")
    assert package and package.origin
    path = Path(package.origin).parent / "datasets" / "data" / "digits.csv.gz"
    return np.loadtxt(path, np.uint8, delimiter=",")


def _fetch(name: str, title: str) -> tuple[Array, Array]:
    from http.client import HTTPException

    try:
        with warnings.catch_warnings(action="ignore"):  # each retry is announced
            fetched = _fetch_or_give_up(title)
    except (OSError, HTTPException, ValueError) as error:
        raise DataError(
            f"{name} is not in scikit-learn's cache and could not be downloaded from OpenML "
            f"({getattr(error, 'reason', error)}). Connect to the network once, give the path "
            "of a copy, or use digits, which is built in."
        ) from error
    return np.asarray(fetched.data), np.asarray(fetched.target).astype(np.int64)


def _fetch_or_give_up(title: str) -> Any:
    """`fetch_openml` has no timeout, so it runs on a thread that can be left behind.

    It is making progress while its cache grows, or while the processor is busy parsing.
    """
    from sklearn.datasets import fetch_openml, get_data_home

    fetched: Future[Any] = Future()

    def fetch() -> None:
        # With its own dtypes, it fails under pandas 3.1 on classes that are numbers.
        options = {"as_frame": True, "read_csv_kwargs": {"dtype": None}}
        try:
            fetched.set_result(fetch_openml(title, version=1, n_retries=1, delay=0.001, **options))
        except Exception as error:
            fetched.set_exception(error)

    cache = Path(get_data_home(), "openml")
    Thread(target=fetch, daemon=True).start()
    for _ in range(int(LONGEST_WAIT / PATIENCE)):
        size, worked = _bytes_under(cache), time.process_time()
        if wait([fetched], PATIENCE).done:
            return fetched.result()
        if _bytes_under(cache) == size and time.process_time() - worked < PATIENCE / 10:
            break
    raise TimeoutError("no answer")


def _bytes_under(folder: Path) -> int:
    with suppress(OSError):  # a finished download is moved
        return sum(path.stat().st_size for path in folder.rglob("*"))
    return -1
