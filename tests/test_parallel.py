import ctypes
import signal
import threading
import time
import warnings

import joblib
import numba
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

import clusterlib as cl
from clusterlib.analysis.parallel import run_fits, seeded
from clusterlib.core.checks import warn
from clusterlib.core.progress import Progress, watch

BACKENDS = [("sequential", 1), ("threading", 3), ("loky", 2)]


@pytest.mark.parametrize(("backend", "n_jobs"), BACKENDS)
def test_results_keep_their_order_and_each_warning_comes_once(backend, n_jobs):
    def fit(task, n_threads):
        time.sleep(0.01 * (task % 3))
        if task % 2:
            warn(f"Cut off after {task} iterations.")
        warn("Column 1 is odd.")
        warn("Column 2 is odd.")
        return task * task, n_threads

    with joblib.parallel_config(backend, n_jobs=n_jobs), pytest.warns() as caught:
        results = run_fits(fit, range(12), "test")
    assert results == [(task * task, None if n_jobs == 1 else 1) for task in range(12)]
    assert [str(w.message) for w in caught if w.category is cl.ClusteringWarning] == [
        "Column 1 is odd. (In 12 of 12 fits.)",
        "Column 2 is odd. (In 12 of 12 fits.)",
        "Cut off after 1 iterations. (In 6 of 12 fits.)",
    ]


@pytest.mark.parametrize(("backend", "n_jobs"), BACKENDS)
def test_an_error_in_a_fit_reaches_the_caller(backend, n_jobs):
    def fit(task, n_threads):
        raise ValueError("Column 'age' is odd.")

    with joblib.parallel_config(backend, n_jobs=n_jobs), pytest.raises(ValueError, match="age"):
        run_fits(fit, range(4), "test")


def test_threads_share_one_blas_thread_and_leave_the_process_as_it_was():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def fit(task, n_threads):
        return threading.get_ident(), blas_threads()

    with threadpool_limits(2, "blas"), joblib.parallel_config("threading", n_jobs=2):
        before = list(warnings.filters), warnings.showwarning, blas_threads()
        results = run_fits(fit, range(6), "test")
        assert (warnings.filters, warnings.showwarning, blas_threads()) == before
    assert all(thread != threading.get_ident() and blas <= {1} for thread, blas in results)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("backend", "n_jobs"), BACKENDS[:2])
def test_a_watcher_sees_the_progress_and_cancels_the_rest(backend, n_jobs):
    started, seen = [], []

    def fit(task, n_threads):
        started.append(task)
        time.sleep(0.02)

    def cancel_after_three(progress):
        seen.append((progress.description, progress.done, progress.total))
        if progress.done == 3:
            raise InterruptedError

    with (
        joblib.parallel_config(backend, n_jobs=n_jobs),
        watch(cancel_after_three),
        pytest.raises(InterruptedError),
    ):
        run_fits(fit, range(500), "test")
    assert seen == [("test", done, 500) for done in (1, 2, 3)]
    assert len(started) < 500


def test_seeded_reaches_every_step_of_a_pipeline_and_leaves_the_original():
    pipeline = make_pipeline(PCA(), KMeans(random_state=1))
    copy = seeded(pipeline, 7, n_threads=1)
    assert [step.random_state for step in copy] == [7, 7]
    assert [step.random_state for step in pipeline] == [None, 1]


def test_ctrl_c_inside_a_kernel_is_a_keyboard_interrupt(request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    press_ctrl_c = ctypes.CFUNCTYPE(None)(("PyErr_SetInterrupt", ctypes.pythonapi))

    @numba.njit(nogil=True)
    def two_arrays(interrupt):
        if interrupt:
            press_ctrl_c()
        return np.zeros(1), np.ones(1)

    two_arrays(False)
    with pytest.raises(KeyboardInterrupt), Progress("test", 1):
        two_arrays(True)
