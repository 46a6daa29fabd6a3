"""The named sets, through scikit-learn's own fetch_openml. Only the network is answered here."""

import hashlib
import io
import json
import socket
import threading
from urllib.error import URLError

import numpy as np
import pytest
from sklearn.datasets import _openml

from pixrex.errors import DataError
from pixrex.io import named
from tests.io.samples import dataset_of, digits, split_of

VALUES, LABELS = digits()


class Response(io.BytesIO):
    def info(self):
        return {}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))


def openml(title, labels):
    """A stand-in for urlopen that serves the digits under a title, in OpenML's forms."""
    types = {f"att{number}": "numeric" for number in range(64)} | {"class": "nominal"}
    classes = "{" + ",".join(map(str, np.unique(labels))) + "}"
    lines = [
        f"@attribute {name} {kind}".replace("nominal", classes) for name, kind in types.items()
    ]
    rows = [",".join(map(str, row)) for row in np.c_[VALUES, labels]]
    arff = "\n".join(["@relation digits", *lines, "@data", *rows]).encode()
    about = {"did": 1, "name": title, "version": 1, "status": "active", "format": "ARFF"}
    about |= {"url": "https://openml.invalid/data/v1/download/1", "file_id": 1, "description": ""}
    about |= {"md5_checksum": hashlib.md5(arff).hexdigest()}
    flags = {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
    features = [
        {"index": index, "name": name, "data_type": kind, "is_target": json.dumps(name == "class")}
        | flags
        for index, (name, kind) in enumerate(types.items())
    ]
    answers = {
        f"/data_name/{title}/": {"data": {"dataset": [about]}},
        "/features/1": {"data_features": {"feature": features}},
        "/qualities/1": {"data_qualities": {"quality": []}},
        "/json/data/1": {"data_set_description": about},
    }

    def urlopen(request):
        assert socket.getdefaulttimeout() is None
        if "/download/" in request.full_url:
            return Response(arff)
        [answer] = [answer for part, answer in answers.items() if part in request.full_url]
        return Response(json.dumps(answer).encode())

    return urlopen


def offline(request):
    raise URLError("no route")


def test_a_named_set_has_its_standard_split_and_is_cached(monkeypatch):
    small = named.OPENML_SETS["mnist"]._replace(shape=(8, 8), training_rows=40)
    monkeypatch.setitem(named.OPENML_SETS, "mnist", small)
    for network in openml("mnist_784", LABELS), offline:
        monkeypatch.setattr(_openml, "urlopen", network)
        split = split_of("MNIST")
        np.testing.assert_array_equal(split.train.values, VALUES[:40], strict=True)
        np.testing.assert_array_equal(split.test.labels, LABELS[40:], strict=True)


def test_the_mfeat_labels_are_the_digits(monkeypatch):
    monkeypatch.setattr(_openml, "urlopen", openml("mfeat-zernike", LABELS + 1))
    np.testing.assert_array_equal(dataset_of("mfeat-zernike").labels, LABELS)


def test_offline_there_is_a_message(monkeypatch):
    monkeypatch.setattr(_openml, "urlopen", offline)
    with pytest.raises(DataError, match=r"fashion-mnist .*no route.*digits"):
        dataset_of("fashion-mnist")


def test_a_silent_network_is_given_up_on(monkeypatch):
    over, threads = threading.Event(), set(threading.enumerate())
    monkeypatch.setattr(_openml, "urlopen", lambda request: over.wait() and offline(request))
    monkeypatch.setattr(_openml, "warn", lambda message: None)
    monkeypatch.setattr(named, "PATIENCE", 0.1)
    with pytest.raises(DataError, match="no answer"):
        dataset_of("optdigits")
    over.set()
    for thread in set(threading.enumerate()) - threads:
        thread.join()  # while the stand-in is still there to answer its retry


def test_an_unknown_name_gets_a_hint():
    with pytest.raises(DataError, match="Did you mean fashion-mnist"):
        dataset_of("fashion_mnist")
