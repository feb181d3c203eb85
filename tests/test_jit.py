import types
from importlib import import_module

import pytest
from numba.extending import is_jitted

import eigensweep
from eigensweep.bundle import ROOT
from eigensweep.jit import map_threads

SOURCE = ROOT / "src"
KERNEL_MODULES = sorted(
    ".".join(path.relative_to(SOURCE).with_suffix("").parts)
    for path in SOURCE.rglob("*.py")
    if "@kernel" in path.read_text(encoding="utf-8")
)


@pytest.mark.parametrize("name", KERNEL_MODULES)
def test_kernels_use_nothing_from_other_files(name):
    """numba's cache would keep serving the old code after an edit to the other file."""
    module = import_module(name)
    for kernel in filter(is_jitted, vars(module).values()):
        if kernel.py_func.__module__ != name:
            continue
        for used in kernel.py_func.__code__.co_names:
            value = vars(module).get(used)
            home = value.__name__ if isinstance(value, types.ModuleType) else None
            home = home or getattr(value, "__module__", name)
            assert home == name or not home.startswith(eigensweep.__name__), (kernel, used)


def test_threads_keep_the_order_of_tasks():
    assert map_threads(lambda n: n * n, range(50), "squares") == [n * n for n in range(50)]
