"""Rules of the source tree that no other test would notice breaking."""

import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
from numba import config
from numba.extending import is_jitted

import clusterlib as cl


@pytest.mark.skipif(config.DISABLE_JIT, reason="kernels are plain functions")
def test_kernels_call_only_kernels_of_their_own_file():
    """numba would not notice a change to a callee in another file, and run stale code."""
    modules = [
        import_module(info.name) for info in pkgutil.walk_packages(cl.__path__, "clusterlib.")
    ]
    kernels = {value for module in modules for value in vars(module).values() if is_jitted(value)}
    assert len(kernels) > 30
    for function in (kernel.py_func for kernel in kernels):
        for name in function.__code__.co_names:
            callee = function.__globals__.get(name)
            assert not is_jitted(callee) or callee.__module__ == function.__module__, function


def test_the_methods_load_no_drawing_library():
    program = (
        "import sys, clusterlib as cl; cl.KMeans, cl.Forel2, cl.CLARANS, cl.KModes, cl.compare;"
        "sys.exit('matplotlib' in sys.modules or 'ipywidgets' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", cl.__all__)
def test_public_names_load_and_are_documented(name):
    assert len(getattr(cl, name).__doc__) > 30
