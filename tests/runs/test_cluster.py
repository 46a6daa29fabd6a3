"""A real Dask scheduler with two worker processes, on loopback."""

import os
import signal
import socket
import sys
import time

import pytest

from pixrex.errors import ClusterError
from pixrex.runs.process import cluster
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.history import Record
from pixrex.runs.sweeps import Sweep, dask_workers
from pixrex.runs.sweeps.batch import Progress
from tests.cli.calling import output, refusal
from tests.runs.batches import loopback_cluster, outcomes, write_sweep
from tests.runs.breaks import wait_until
from tests.runs.samples import outcome, tiny


@pytest.fixture(scope="module")
def client():
    with loopback_cluster(2) as client:
        yield client


@pytest.fixture
def address(client):
    return client.scheduler.address


@pytest.fixture
def shared(monkeypatch):
    """The values that were sent to the cluster."""
    values, share = [], cluster.share
    for module in cluster, dask_workers:
        monkeypatch.setattr(module, "share", lambda to, it: (values.append(it), share(to, it))[1])
    return values


def busy_workers(client):
    return [worker for worker, tasks in client.processing().items() if tasks]


def test_a_sweep_gives_local_results_with_no_shared_disk(
    client, address, shared, strokes_csv, tmp_path, workers_here
):
    def note_opened_files():
        sys.opened = []
        sys.addaudithook(lambda event, given: event == "open" and sys.opened.append(str(given[0])))

    client.run(note_opened_files)
    path = write_sweep(tmp_path, strokes_csv, {"elite": [0, 2]}, "evolve", seeds=3)
    Sweep.read(path, scheduler=address).run(tmp_path / "far")
    Sweep.read(path).run(tmp_path / "near")
    assert len(outcomes(tmp_path / "far")) == 6
    assert outcomes(tmp_path / "far") == outcomes(tmp_path / "near")
    assert [rows.shape for rows in shared] == [(240, 36)]
    opened = [name for names in client.run(lambda: sys.opened).values() for name in names]
    assert any("history.jsonl" in name for name in opened)
    assert not any(name.startswith((str(tmp_path), str(strokes_csv))) for name in opened)


def test_a_bank_is_pruned_far_away_and_one_failure_ends_nothing(
    address, tiny_runs, tmp_path, workers_here
):
    grid = {"neighbours": [1, 5000], "time_limit": [1e-9, 1000]}
    path = write_sweep(tmp_path, tiny_runs["evolve"], grid, seeds=1)
    far = Sweep.read(path, scheduler=address).run(tmp_path / "far")
    near = Sweep.read(path).run(tmp_path / "near")
    assert (len(far.rows), far.failures) == (2, near.failures)
    assert outcomes(far.folder) == outcomes(near.folder)


@pytest.mark.parametrize("kind", ["evolve", "select"])
def test_islands_give_local_results(client, address, shared, strokes_csv, tmp_path, kind):
    def tasks_done():
        return client.run(lambda dask_worker: dask_worker.state.executed_count)

    settings, before = tiny(kind, strokes_csv, islands=2, migration_interval=2), tasks_done()
    start_run(settings.changed(scheduler=address), tmp_path / "far")
    start_run(settings, tmp_path / "near")
    assert outcome(tmp_path / "far") == outcome(tmp_path / "near")
    assert len(shared) == 1
    assert all(done > before[worker] for worker, done in tasks_done().items())


def test_the_cluster_drops_the_runs_of_an_interrupted_sweep(client, address, strokes_csv, tmp_path):
    def interrupt(event):
        if isinstance(event, Progress) and event.done:
            wait_until(executing)
            raise KeyboardInterrupt

    def executing():
        return any(client.run(lambda dask_worker: dask_worker.state.executing_count).values())

    path = write_sweep(tmp_path, strokes_csv, {"generations": [1, 10**7]}, seeds=1)
    with pytest.raises(KeyboardInterrupt):
        Sweep.read(path, scheduler=address).run(tmp_path / "far", interrupt)
    wait_until(lambda: not executing())


def test_a_sweep_survives_a_killed_worker(client, address, strokes_csv, tmp_path, workers_here):
    def kill(event):
        if isinstance(event, Progress) and event.done == 1:
            killed.append(processes[wait_until(lambda: busy_workers(client))[0]])
            os.kill(killed[0], signal.SIGKILL)

    killed, processes = [], client.run(os.getpid)
    path = write_sweep(tmp_path, strokes_csv, {"elite": [0, 2]}, seeds=3, generations=12)
    found = Sweep.read(path, scheduler=address).run(tmp_path / "far", kill)
    assert (len(killed), found.failures) == (1, [])
    assert outcomes(found.folder) == outcomes(Sweep.read(path).run(tmp_path / "near").folder)


def test_islands_survive_the_death_of_every_worker(client, address, strokes_csv, tmp_path):
    def kill(event):
        if isinstance(event, Record) and event.generation == 2:
            for process in processes.values():
                os.kill(process, signal.SIGKILL)

    client.wait_for_workers(2)
    processes, settings = client.run(os.getpid), tiny("select", strokes_csv, islands=2)
    start_run(settings.changed(scheduler=address), tmp_path / "far", kill)
    start_run(settings, tmp_path / "near")
    assert outcome(tmp_path / "far") == outcome(tmp_path / "near")


def test_the_loss_of_the_last_worker_is_told_once(caplog, monkeypatch):
    monkeypatch.setattr(cluster, "WATCH_SECONDS", 0.01)
    with loopback_cluster(1, processes=False) as own, cluster.connect(own.scheduler.address):
        time.sleep(0.1)
        assert "no worker left" not in caplog.text
        own.cluster.scale(0)
        wait_until(lambda: "no worker left" in caplog.text)
        time.sleep(0.1)
    assert caplog.text.count("no worker left") == 1


def test_a_run_goes_on_without_the_scheduler_that_it_lost(shared, strokes_csv, tmp_path):
    def end_scheduler(event):
        if isinstance(event, Record) and event.generation == 2:
            doomed.close()
            doomed.cluster.close()

    settings = tiny("select", strokes_csv, islands=2)
    with loopback_cluster(1, processes=False) as doomed, pytest.raises(ClusterError, match="gone"):
        start_run(
            settings.changed(scheduler=doomed.scheduler.address), tmp_path / "far", end_scheduler
        )
    output("resume", tmp_path / "far", "--scheduler", "")
    start_run(settings, tmp_path / "near")
    assert (outcome(tmp_path / "far"), len(shared)) == (outcome(tmp_path / "near"), 1)


def test_workers_need_the_same_pixrex(client, address, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(cluster, "version", lambda name: "2" if os.getpid() == here else "1")
    with (
        pytest.raises(ClusterError, match=r"has pixrex 1\. Install pixrex 2"),
        cluster.connect(address),
    ):
        pass


def test_a_closed_port_is_refused_and_leaves_nothing(strokes_csv, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.1)
    path = write_sweep(tmp_path, strokes_csv, {"elite": [0]})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ClusterError, match="No Dask scheduler answers"):
            Sweep.read(path, scheduler=address).run(tmp_path / "out")
        with pytest.raises(ClusterError, match="No Dask scheduler answers"):
            start_run(tiny("select", strokes_csv, scheduler=address), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_scheduler_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "FIRST_WORKER_SECONDS", 0.1)
    with loopback_cluster(0) as idle:
        assert "has no workers" in refusal("select", "--scheduler", idle.scheduler.address)


def test_the_extra_is_named_if_it_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[cluster]"' in refusal("study", "levels", "--scheduler", "127.0.0.1:1")
