"""Hand independent fits to joblib: in this thread, in other processes, or on a Dask cluster."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import joblib
from joblib.parallel import get_active_backend
from sklearn.base import clone

from clusterlib.analysis.process_wide import Caught, collecting_warnings, one_blas_thread
from clusterlib.core.progress import Progress, watch

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_fits(
    fit: Callable[[Task, int | None], Result],
    tasks: Sequence[Task],
    description: str,
    n_jobs: int | None = None,
) -> list[Result]:
    """Return ``fit(task, n_threads)`` for each task, in order.

    Parameters
    ----------
    fit : callable
        A module-level function, or a ``partial`` of one that holds the data. It must use at most
        `n_threads` threads: 1 beside other workers, and None (its own choice) when alone.
    tasks : sequence
        Each holds its own seed, so that no result depends on where or when it is computed.
    description : str
        The label of the progress bar.
    n_jobs : int, optional
        The number of workers, as in joblib. By default what ``joblib.parallel_config`` says, or 1.

    Notes
    -----
    The fits' warnings are given here, each kind once, with the number of fits that gave it.
    """
    alone = joblib.effective_n_jobs(n_jobs) == 1
    calls = [_Call(fit, task, alone) for task in tasks]
    results, caught = [], []
    with Progress(description, len(calls)) as progress, ExitStack() as stack:
        outcomes = map(_run, calls) if alone else stack.enter_context(_dispatch(calls, n_jobs))
        for result, messages in outcomes:
            results.append(result)
            caught.append(messages)
            progress.advance()
    _warn_once_each(caught)
    return results


def seeded(model: Any, seed: int, n_threads: int | None = None) -> Any:
    """Return an unfitted copy of a model or pipeline, with this seed and at most these threads."""
    model = clone(model)
    wanted = {"random_state": seed} | ({} if n_threads is None else {"n_threads": n_threads})
    endings = {name: name.rpartition("__")[2] for name in model.get_params()}
    return model.set_params(**{name: wanted[end] for name, end in endings.items() if end in wanted})


@dataclass(frozen=True, slots=True)
class _Call:
    """One fit, with its data.

    joblib parks a large argument on one Dask worker, and it is lost if that worker stops. It does
    so only for objects that take weak references, which slots rule out: so this data travels with
    its task, and the scheduler can send both again.
    """

    fit: Callable[[Any, int | None], Any]
    task: Any
    alone: bool


def _run(call: _Call) -> tuple[Any, Caught]:
    with collecting_warnings() as caught:
        if call.alone:
            return call.fit(call.task, None), caught
        with one_blas_thread(), watch(lambda progress: None):  # a worker draws no bar of its own
            return call.fit(call.task, 1), caught


@contextmanager
def _dispatch(calls: list[_Call], n_jobs: int | None) -> Iterator[Any]:
    """Yield the outcomes as they come, and call off the rest on leaving early."""
    as_they_come = get_active_backend()[0].supports_return_generator
    parallel = joblib.Parallel(n_jobs, return_as="generator" if as_they_come else "list")
    with one_blas_thread():  # for workers that are threads of this process
        outcomes = parallel(joblib.delayed(_run)(call) for call in calls)
        try:
            yield outcomes
        finally:
            if as_they_come:
                with collecting_warnings():  # joblib would warn of the tasks called off
                    outcomes.close()


def _warn_once_each(caught_by_fit: list[Caught]) -> None:
    """Messages of different fits that differ only in their numbers count as one."""
    fits_by_kind: dict[Any, list[str]] = {}
    for caught in caught_by_fit:
        seen: Counter[Any] = Counter()
        for category, message in dict.fromkeys(caught):
            shape = category, re.sub(r"\b\d[\d.,]*", "", message)
            seen[shape] += 1
            fits_by_kind.setdefault((*shape, seen[shape]), []).append(message)
    for (category, _, _), messages in fits_by_kind.items():
        count = f"(In {len(messages)} of {len(caught_by_fit)} fits.)"
        warnings.warn(f"{messages[0]} {count}", category, stacklevel=4)
