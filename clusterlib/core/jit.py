"""How kernels are compiled. A kernel is serial, releases the GIL and is cached on disk."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from numba import njit
from numba.extending import is_jitted

from clusterlib.core import lane_instructions, lanes

_REORDER = {"reassoc", "contract", "nsz"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, with floating-point arithmetic exactly as written."""
    return _cached(function, fastmath=False)


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function whose sums may be reordered, so that they use vector instructions.

    Unlike blanket ``fastmath``, this keeps infinities and NaN working.
    """
    return _cached(function, fastmath=_REORDER)


def inner_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a `summing_kernel` that makes no array, and so need not count references to any.

    In a function that runs for every few rows, the counting can take longer than the work.
    """
    return _cached(function, fastmath=_REORDER, _nrt=False)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Paste a small function into the kernels that call it for every row, to spare the calls."""
    return njit(inline="always", error_model="numpy")(function)


def _cached(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    # numba notices a change to a kernel's own file alone, and files its cache under this name.
    function.__qualname__ += f"_{_borrowed_code(sys.modules[function.__module__])}"
    options.update(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    return njit(**options)(function)


@cache
def _borrowed_code(module: ModuleType) -> str:
    """Return a digest of the other files whose code may be compiled into this module's kernels."""
    lenders = {sys.modules[value.__module__] for value in vars(module).values() if is_jitted(value)}
    digest = hashlib.sha256()
    for lender in sorted((lenders - {module}) | {lanes, lane_instructions}, key=inspect.getfile):
        digest.update(Path(inspect.getfile(lender)).read_bytes())
        digest.update(_borrowed_code(lender).encode() if lender in lenders else b"")
    return digest.hexdigest()[:8]
