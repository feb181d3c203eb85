"""Compiled kernels, and the threads that run them."""

import os
import pickle
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from numba.extending import register_jitable

from eigensweep.machine import machine_cores, provide_cache_folder
from eigensweep.progress import track

# The entry point from C takes long to compile, and nothing calls it.
SHARED_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, cached on disk and free of the GIL.

    The cache notices edits to the kernel's own file alone, so a kernel must not use kernels or
    constants from another file.
    """
    options |= SHARED_OPTIONS

    def compile_lazily(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        # With no folder to write to at all, each process compiles for itself.
        with suppress(RuntimeError, OSError):
            compiled._cache = _cache_of(function, options)
        return compiled

    return compile_lazily


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of the kernels in its file, compiled into each. For Python it stays as written."""
    return register_jitable(forceinline=True, **SHARED_OPTIONS)(function)


def _cache_of(function: Callable[..., Any], options: dict[str, Any]) -> FunctionCache:
    cache: Any
    try:
        cache = FunctionCache(function)
    except RuntimeError:  # neither the package's folder nor the home is writable
        provide_cache_folder()
        cache = FunctionCache(function)
    cache._cache_file = _CheckedFiles(cache._cache_file, options)
    return cache


class _CheckedFiles:
    """numba's cache files, where a faulty entry counts as a missing one.

    numba fails on a damaged index, runs damaged code, and can file one entry under another's name
    when two processes compile at once. So each entry carries a checksum, its key and its source.
    It also carries the compiler's options, which numba's key leaves out.
    """

    def __init__(self, files: Any, options: dict[str, Any]) -> None:
        self.files = files
        self.origin = files._source_stamp, options
        self.flush = files.flush

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling damaged bytes can raise anything
            checksum, entry = self.files.load(key)
            if zlib.crc32(entry) == checksum:
                identity, code = pickle.loads(entry)
                return code if identity == (key, self.origin) else None
        return None

    def save(self, key: Any, code: Any) -> None:
        entry = dumps(((key, self.origin), code))
        with suppress(OSError):  # a full disk is no reason to fail
            try:
                self.files._load_index()
            except Exception:
                self.flush()
            self.files.save(key, (zlib.crc32(entry), entry))


def thread_count() -> int:
    """The threads that numba is set to use: unless told, no more than the cores at hand."""
    threads = numba.get_num_threads()
    return threads if "NUMBA_NUM_THREADS" in os.environ else min(threads, machine_cores())


def map_threads[Task, Answer](
    work: Callable[[Task], Answer], tasks: Sequence[Task], description: str, most: int | None = None
) -> list[Answer]:
    """`work` on each task, in order, on `thread_count()` threads, or `most`."""
    threads = min(thread_count(), len(tasks), len(tasks) if most is None else most)
    if threads <= 1:
        return list(track(map(work, tasks), description, len(tasks)))
    with ThreadPoolExecutor(threads) as pool:
        return list(track(pool.map(work, tasks), description, len(tasks)))
