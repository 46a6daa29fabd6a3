"""Public data sets by name: scikit-learn's digits, and others from OpenML through its cache."""

import socket
import warnings
from http.client import HTTPException
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import Size, from_array
from pixrex.data.source import Request, Source
from pixrex.errors import DataError

PATIENCE = 5  # seconds of silence from the network


class OpenMlSet(NamedTuple):
    """Where a set is, and what OpenML does not say about it."""

    data_id: int
    shape: Size | None = None
    training_rows: int | None = None  # the standard split: the rows after these are the test


OPENML_SETS = {
    "mnist": OpenMlSet(554, (28, 28), 60_000),
    "fashion-mnist": OpenMlSet(40996, (28, 28), 60_000),
    "optdigits": OpenMlSet(28, (8, 8), 3823),
    "pendigits": OpenMlSet(32, None, 7494),
    "mfeat-factors": OpenMlSet(12),
    "mfeat-profiles": OpenMlSet(12),
    "mfeat-fourier": OpenMlSet(14),
    "mfeat-karhunen": OpenMlSet(16),
    "mfeat-morphological": OpenMlSet(18),
    "mfeat-pixel": OpenMlSet(20, (16, 15)),
    "mfeat-pixels": OpenMlSet(20, (16, 15)),
    "mfeat-zernike": OpenMlSet(22),
}
NAMES = ("digits", *OPENML_SETS)


def read_named(name: str, request: Request) -> Source:
    """One of `NAMES`."""
    request.refuse_columns(name)
    if name == "digits":
        from sklearn.datasets import load_digits

        digits = load_digits()
        return Source(from_array(name, digits.images, digits.target, request.shape))

    data_id, shape, training_rows = OPENML_SETS[name]
    values, labels = _fetch(name, data_id)
    rows = from_array(name, values.reshape(-1, *shape) if shape else values, labels, request.shape)
    if training_rows is None:
        return Source(rows)
    return Source(rows.take(slice(training_rows)), rows.take(slice(training_rows, None)))


def _fetch(name: str, data_id: int) -> tuple[Array, Array]:
    from sklearn.datasets import fetch_openml

    # fetch_openml has no timeout of its own, and insists on one retry, which it announces.
    usual_timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(PATIENCE)
    try:
        with warnings.catch_warnings(action="ignore"):
            fetched = fetch_openml(data_id=data_id, as_frame=True, n_retries=1, delay=0.001)
    except (OSError, HTTPException, ValueError) as error:
        raise DataError(
            f"{name} is not in scikit-learn's cache and could not be downloaded from OpenML "
            f"({getattr(error, 'reason', error)}). Connect to the network once, give the path "
            "of a copy, or use digits, which is built in."
        ) from error
    finally:
        socket.setdefaulttimeout(usual_timeout)
    return np.asarray(fetched.data), np.asarray(fetched.target).astype(str)
