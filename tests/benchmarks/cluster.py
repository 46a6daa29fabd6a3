"""A sweep on two single-threaded Dask workers against one, and on local processes likewise."""

import tempfile
import time
from pathlib import Path

from pixrex.runs.sweeps import Sweep
from tests.runs.batches import loopback_cluster, outcomes

SWEEP = """
kind = "select"
data = "{data}/optdigits.tra"
test = "{data}/optdigits.tes"
seeds = 4
[grid]
max_features = [16, 24, 32, 40]
"""


def seconds(path, out, **settings):
    start = time.perf_counter()
    assert not Sweep.read(path, **settings).run(out).failures
    return time.perf_counter() - start


def on_dask(path, out, workers):
    """The workers are up and have loaded their kernels, as those of a standing cluster have."""
    with loopback_cluster(workers) as client:
        address = client.scheduler.address
        seconds(path, out.with_suffix(".warm"), scheduler=address, seeds=1, generations=5)
        return seconds(path, out, scheduler=address)


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "sweep.toml")
        path.write_text(SWEEP.format(data=data))
        outs = [Path(scratch, str(number)) for number in range(4)]
        times = {
            "Dask workers": (on_dask(path, outs[0], 1), on_dask(path, outs[1], 2)),
            "local processes": (seconds(path, outs[2], jobs=1), seconds(path, outs[3], jobs=2)),
        }
        first, *others = map(outcomes, outs)
        print(f"{len(first)} selections on optdigits")
        for name, (one, two) in times.items():
            print(f"{name}: one {one:.1f} s, two {two:.1f} s, {one / two:.2f} times as fast")
        print(f"the same results in all four: {all(other == first for other in others)}")
