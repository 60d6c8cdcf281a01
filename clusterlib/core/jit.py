"""How kernels are compiled.

A kernel is serial, releases the GIL and is cached on disk. It may call only kernels in its own
file: numba notices a change to that file alone, so a callee elsewhere would leave the cache stale.
"""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, with floating-point arithmetic exactly as written."""
    return njit(cache=True, nogil=True, error_model="numpy", fastmath=False)(function)


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function whose sums may be reordered, so that they use vector instructions.

    Unlike blanket ``fastmath``, this keeps infinities and NaN working.
    """
    reorder = {"reassoc", "contract", "nsz"}
    return njit(cache=True, nogil=True, error_model="numpy", fastmath=reorder)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Paste a small function into the kernels that call it for every row, to spare the calls."""
    return njit(inline="always", error_model="numpy")(function)
