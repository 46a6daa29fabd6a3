"""Sweeps for tests, and workers that cost no new process."""

from concurrent.futures import Future
from contextlib import contextmanager

import tomli_w

from pixrex.runs.sweeps.workers import carry_out
from tests.runs.samples import TINY, outcome


class WorkersHere:
    """Carries out each run at once, in this process."""

    room = 1

    def __init__(self, count):
        pass

    def submit(self, folder, split, timed):
        task = Future()
        try:
            task.set_result(carry_out(folder, timed))
        except Exception as error:
            task.set_exception(error)
        return task

    def collect(self, task):
        task.result()

    def close(self):
        pass


def write_sweep(folder, data, grid, kind="select", **fixed):
    values = {"kind": kind, "data": str(data), "seeds": 2, **TINY.get(kind, {}), **fixed}
    path = folder / "sweep.toml"
    path.write_text(tomli_w.dumps(values | {"grid": grid}))
    return path


def outcomes(folder):
    """All that must be the same in two batches that are the same."""
    return {path.parent.name: outcome(path.parent) for path in folder.glob("*/result.json")}


@contextmanager
def loopback_cluster(workers, processes=True):
    """A Dask scheduler with single-threaded workers, on 127.0.0.1 only."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=processes,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
