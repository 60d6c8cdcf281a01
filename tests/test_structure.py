"""Rules of the source tree that no other test would notice breaking."""

import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
from numba import config
from numba.extending import is_jitted

import clusterlib as cl
from clusterlib.core import lanes


@pytest.mark.skipif(config.DISABLE_JIT, reason="kernels are plain functions")
def test_a_change_to_a_kernel_reaches_its_cached_callers_in_other_files(tmp_path):
    header = "from clusterlib.core.jit import kernel\n"
    for name, callee in (("outer", "middle"), ("middle", "inner")):
        body = f"from {callee} import {callee}\n@kernel\ndef {name}():\n    return {callee}()\n"
        (tmp_path / f"{name}.py").write_text(header + body)

    def run(value):
        (tmp_path / "inner.py").write_text(f"{header}@kernel\ndef inner():\n    return {value}\n")
        program = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"
        command = [sys.executable, "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert [run(1), run(1), run(20)] == [["1", "0"], ["1", "1"], ["20", "0"]]


@pytest.mark.skipif(config.DISABLE_JIT, reason="kernels are plain functions")
def test_kernels_import_the_kernels_that_they_call_by_name():
    """The cache would not notice a change to one that is reached as ``module.kernel``."""
    modules = [
        import_module(info.name) for info in pkgutil.walk_packages(cl.__path__, "clusterlib.")
    ]
    kernels = {value for module in modules for value in vars(module).values() if is_jitted(value)}
    assert len(kernels) > 30
    for function in (kernel.py_func for kernel in kernels):
        for name in function.__code__.co_names:
            value = function.__globals__.get(name)
            assert value is lanes or not any(value is module for module in modules), function


def test_the_methods_load_no_drawing_library():
    program = (
        "import sys, clusterlib as cl; cl.KMeans, cl.Forel2, cl.CLARANS, cl.KModes, cl.compare;"
        "sys.exit('matplotlib' in sys.modules or 'ipywidgets' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", cl.__all__)
def test_public_names_load_and_are_documented(name):
    assert len(getattr(cl, name).__doc__) > 30
