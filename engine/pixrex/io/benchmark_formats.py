"""ARFF, LIBSVM and MATLAB files, in which the benchmarks of feature selection come."""

import bz2
import gzip
import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pixrex.data.dataset import compact, from_array
from pixrex.data.limits import MAX_COLUMNS, check_size
from pixrex.errors import DataError
from pixrex.io.npz import read_arrays
from pixrex.io.source import Request, Source
from pixrex.io.tables.layout import no_rows
from pixrex.io.tables.reading import table_source
from pixrex.io.tables.table import Table, Text

_LIBSVM_ROW = re.compile(rb"^[-+\d.,]+(\s+qid:\d+)?([ \t]+\d+:[-+\d.eE]+)+\s*(#|$)", re.MULTILINE)
_DATE_OR_INTEGER = re.compile(
    r"""(@attribute\s+(?:'.*?'|".*?"|\S+))\s+(?:(date)|integer)\b""", re.I
)
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}


def is_arff(path: Path) -> bool:
    return path.name.lower().endswith((".arff", ".arff.gz"))


def read_arff(path: Path, request: Request) -> Source:
    """Weka's and OpenML's tables. Their columns get roles as those of any table do."""
    import arff

    try:
        with _open(path, "rt", encoding="utf-8-sig") as file:
            loaded = arff.load(map(_with_known_type, file))
    except arff.ArffException as error:
        raise DataError(f"{path} cannot be read as ARFF: {_explain(error)}") from error
    names, types = zip(*loaded["attributes"], strict=True)
    if not loaded["data"]:
        raise no_rows(str(path))
    cells = np.array(loaded["data"], object)
    is_text = np.array([kind not in ("NUMERIC", "REAL") for kind in types])
    values = compact(np.where(is_text, 0, cells).astype(np.float64))
    texts = {
        at: Text.of(cell or "" for cell in cells[:, at]) for at in np.flatnonzero(is_text).tolist()
    }
    rows = np.arange(1, len(cells) + 1)
    ends_with_label = isinstance(types[-1], list)
    table = Table(
        str(path), list(names), values, texts, rows, "Row", ends_with_label=ends_with_label
    )
    return table_source(table, request)


def is_libsvm(path: Path) -> bool:
    """These files often have no suffix, so their first rows decide."""
    with _open(path, "rb") as file:
        lines = [line for line in file.read(4000).splitlines() if not line.startswith(b"#")]
    whole = [line.rpartition(b" ")[0] if len(line) > 2000 else line for line in lines[:3]]
    return any(map(_LIBSVM_ROW.match, whole))


def read_libsvm(path: Path, request: Request) -> Source:
    """Rows of a label and then index:value. A feature is named after its index."""
    from sklearn.datasets import load_svmlight_file

    request.refuse_columns(str(path))
    try:
        with _open(path, "rb") as file:
            sparse, labels = load_svmlight_file(file, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise DataError(f"{path} cannot be read as LIBSVM: {error}") from error
    like = request.like
    first = int(0 not in sparse.indices and not (like and like.features[0] == "x0"))
    if like:  # a file does not list features that are always 0
        sparse.resize(len(labels), first + len(like.features))
    check_size(str(path), len(labels), min(sparse.shape[1] - first, MAX_COLUMNS + 1))
    rows = from_array(str(path), sparse[:, first:].toarray(), labels, request.shape)
    names = tuple(f"x{index}" for index in range(first, sparse.shape[1]))
    return Source(replace(rows, schema=rows.schema.model_copy(update={"columns": names})))


def read_matlab(path: Path, request: Request) -> Source:
    """A .mat file's variables, which are named as the arrays of an .npz are."""
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import MatReadError

    try:
        with warnings.catch_warnings(action="ignore"):
            for _, shape, _ in whosmat(path):
                check_size(str(path), *sorted(shape[:2], reverse=True), *shape[2:])
            variables = loadmat(path, squeeze_me=True)
    except DataError:
        raise
    except NotImplementedError as error:
        raise DataError(f"{path} is of MATLAB's version 7.3. Save it with -v7.") from error
    except (MatReadError, ValueError, TypeError, IndexError) as error:
        raise DataError(f"{path} is not a MATLAB file, or is damaged ({error}).") from error
    arrays = {}
    for name, variable in variables.items():
        array = np.asarray(variable.toarray() if hasattr(variable, "toarray") else variable)
        if array.ndim and not name.startswith("__") and not array.dtype.names:
            is_text = array.dtype.kind in "OU" and array.ndim == 1
            arrays[name] = np.strings.strip(array.astype(str)) if is_text else array
    return read_arrays(str(path), arrays, request, fills_gaps=True)


def _open(path: Path, mode: str, **options: str) -> Any:
    return _OPENERS.get(path.suffix.lower(), open)(path, mode, **options)


def _with_known_type(line: str) -> str:
    """The library refuses dates, and cuts off the fractions that "integer" columns often have."""
    typed = _DATE_OR_INTEGER.match(line)
    return f"{typed[1]} {'string' if typed[2] else 'numeric'}" if typed else line


def _explain(error: Any) -> str:
    """The library's message is a template, which fails on a value that has a percent sign."""
    return str(error.message).replace("%d", str(error.line))
