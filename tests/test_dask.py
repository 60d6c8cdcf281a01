"""compare and choose_k on a real Dask cluster: two worker processes on this machine."""

import os
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import joblib
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_info, threadpool_limits

import clusterlib as cl
from clusterlib.analysis.parallel import run_fits

distributed = pytest.importorskip("distributed")

X, y = make_blobs(400, 4, centers=4, random_state=0)  # large enough for joblib to want to park it


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    with (
        mock.patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS in this process too
        distributed.LocalCluster(host="127.0.0.1", dashboard_address=None, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def run_compare(model):
    runs = cl.compare({"model": model}, X, y, runs=12, summary=False)
    return runs.drop(columns="seconds")


def run_choose_k(model):
    choice = cl.choose_k(model, X, range(2, 9))
    return pd.concat([choice.table, pd.DataFrame(choice.labels).T], axis=1)


def watched_kmeans(folder, stop_at_fit=None):
    """A KMeans that notes where and how it ran, and can end its worker once, without warning."""

    class Watched(cl.KMeans):
        def fit(self, X, y=None, sample_weight=None):
            log = folder / f"{os.getpid()}.log"
            with log.open("a", encoding="utf-8") as file:
                print(self.n_threads, file=file)
            if len(log.read_text(encoding="utf-8").split()) == stop_at_fit:
                try:
                    (folder / "stopped").mkdir()
                except FileExistsError:
                    pass
                else:
                    os._exit(1)
            return super().fit(X, y, sample_weight)

    return Watched(4, init="random", n_init=1, n_threads=8)


@pytest.mark.parametrize("stop_at_fit", [None, 3], ids=["all well", "a worker stops"])
@pytest.mark.parametrize("analysis", [run_compare, run_choose_k])
def test_same_results_as_a_serial_run(client, tmp_path, analysis, stop_at_fit):
    serial = analysis(cl.KMeans(4, init="random", n_init=1))
    client.wait_for_workers(2, timeout=60)
    with joblib.parallel_config(backend="dask"):
        spread = analysis(watched_kmeans(tmp_path, stop_at_fit))
    pd.testing.assert_frame_equal(spread, serial, check_exact=True)

    logs = {int(log.stem): log.read_text(encoding="utf-8") for log in tmp_path.glob("*.log")}
    assert len(logs) >= 2
    assert os.getpid() not in logs
    assert set("".join(logs.values()).split()) == {"1"}
    assert (tmp_path / "stopped").exists() == (stop_at_fit is not None)


def test_blas_keeps_to_one_thread_where_the_worker_would_allow_more(client):
    def blas_threads(task, n_threads):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def allow_more():
        # From a thread that ends, since threadpoolctl heeds one living thread at a time.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(threadpool_limits, 2, "blas").result()

    client.wait_for_workers(2, timeout=60)
    client.run(allow_more)
    with joblib.parallel_config(backend="dask"):
        assert set().union(*run_fits(blas_threads, range(6), "test")) <= {1}


def test_warnings_come_back_from_the_workers_once(client):
    cut_short = cl.KMeans(4, init="random", n_init=1, max_iter=1)
    with joblib.parallel_config(backend="dask"), pytest.warns(cl.ClusteringWarning) as caught:
        cl.compare([cut_short], X, runs=6)
    assert sum("cut off" in str(warning.message) for warning in caught) == 1
