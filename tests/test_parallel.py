import pytest
import sklearn.neighbors  # noqa: F401  It loads OpenMP.
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from pixrex.parallel import count_jobs, serial_blas


@pytest.fixture(autouse=True)
def no_limits(monkeypatch):
    for name in "PIXREX_JOBS", "OMP_NUM_THREADS":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pixrex.parallel._cores", lambda: 8)
    with threadpool_limits(8, "openmp"):
        yield


def test_unset_jobs_are_all_the_cores():
    with serial_blas():
        assert count_jobs(None) == 8


def test_unset_jobs_keep_to_openmps_limits(monkeypatch):
    with threadpool_limits(2, "openmp"):
        assert count_jobs(None) == 2
    monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
    assert (count_jobs(None), count_jobs(5), count_jobs(-1)) == (3, 5, 8)


def test_unset_jobs_keep_to_joblibs_limits():
    with parallel_config(n_jobs=3):
        assert count_jobs(None) == 3
    assert Parallel(2, "threading")(delayed(count_jobs)(None) for _ in range(2)) == [1, 1]
    with parallel_config("loky", inner_max_num_threads=1):
        assert Parallel(2)(delayed(count_jobs)(None) for _ in range(2)) == [1, 1]
