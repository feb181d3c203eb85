import os
import sys
import tempfile
import types
from importlib import import_module

import numba
import pytest
from numba.extending import is_jitted

import eigensweep
from eigensweep.bundle import ROOT
from eigensweep.jit import SHARED_OPTIONS, inlined, map_threads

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
    pending = [kernel.py_func for kernel in vars(module).values() if is_jitted(kernel)]
    for kernel in pending:
        if kernel.__module__ != name:
            continue
        for used in kernel.__code__.co_names:
            value = vars(module).get(used)
            if isinstance(value, types.FunctionType) and value not in pending:
                pending.append(value)
            home = value.__name__ if isinstance(value, types.ModuleType) else None
            home = home or getattr(value, "__module__", name)
            assert home == name or not home.startswith(eigensweep.__name__), (kernel, used)


def test_threads_keep_the_order_of_tasks():
    assert map_threads(lambda n: n * n, range(50), "squares") == [n * n for n in range(50)]


SQUARE = "from eigensweep.jit import kernel\n\n@kernel()\ndef square(x):\n    return x * x\n"


@pytest.fixture
def square(tmp_path, monkeypatch):
    """Calls a kernel as a new process would, and says whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "squares.py").write_text(SQUARE)
    monkeypatch.syspath_prepend(tmp_path)

    def call(x):
        monkeypatch.delitem(sys.modules, "squares", raising=False)
        compiled = import_module("squares").square
        assert compiled(x) == x * x
        return bool(compiled.stats.cache_hits)

    return call


def zeroed(content):
    at = content.index(b"ELF") + 100 if b"ELF" in content else len(content) // 2
    return content[:at] + bytes(200) + content[at + 200 :]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:50], zeroed])
def test_a_damaged_cache_is_replaced(tmp_path, square, ending, damage):
    square(3)
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert [square(3), square(3)] == [False, True]


def test_code_filed_under_another_signature_is_not_run(tmp_path, square):
    square(3), square(0.5)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert not square(0.5)


def test_code_compiled_with_other_options_is_not_run(square, monkeypatch):
    square(3)
    monkeypatch.setitem(SHARED_OPTIONS, "boundscheck", True)
    assert [square(3), square(3)] == [False, True]


def test_an_inlined_part_serves_kernels_and_python():
    @inlined
    def twice(x):
        return 2 * x

    assert twice(3) == numba.njit(lambda x: twice(x))(3) == 6


def test_a_read_only_install_without_a_home_still_caches(tmp_path, square, monkeypatch):
    # Not even root can make a folder inside a file.
    (tmp_path / "__pycache__").touch()
    homeless = os.environ | {"HOME": str(tmp_path / "__pycache__")}
    homeless.pop("XDG_CACHE_HOME", None)
    monkeypatch.setattr(os, "environ", homeless.copy())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [square(3), square(3)] == [False, True]
    monkeypatch.setattr(os, "environ", homeless.copy())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "__pycache__"))
    assert not square(3)
