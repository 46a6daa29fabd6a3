"""Public data sets by name: scikit-learn's digits, and others from OpenML through its cache."""

import socket
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import from_array
from pixrex.data.schema import Size
from pixrex.errors import DataError
from pixrex.io.source import Request, Source

PATIENCE = 5  # seconds of silence from the network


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

    from sklearn.datasets import fetch_openml

    # fetch_openml has no timeout of its own, and insists on one retry, which it announces.
    # Asked for a number rather than a title, it ignores `n_retries` and `delay` at first.
    usual_timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(PATIENCE)
    try:
        with warnings.catch_warnings(action="ignore"):
            fetched = fetch_openml(title, version=1, as_frame=True, n_retries=1, delay=0.001)
    except (OSError, HTTPException, ValueError) as error:
        raise DataError(
            f"{name} is not in scikit-learn's cache and could not be downloaded from OpenML "
            f"({getattr(error, 'reason', error)}). Connect to the network once, give the path "
            "of a copy, or use digits, which is built in."
        ) from error
    finally:
        socket.setdefaulttimeout(usual_timeout)
    return np.asarray(fetched.data), np.asarray(fetched.target).astype(str)
