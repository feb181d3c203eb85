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

from eigensweep.machine import machine_cores, provide_cache_folder
from eigensweep.progress import track


def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, cached on disk and free of the GIL.

    The cache notices edits to the kernel's own file alone, so a kernel must not use kernels or
    constants from another file. Only other kernels may call one that is marked `forceinline`.
    """
    # The entry points from C and from Python take a quarter of the time to compile.
    options |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": options.get("forceinline", False)}

    def compile_lazily(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        # With no folder to write to at all, each process compiles for itself.
        with suppress(RuntimeError, OSError):
            compiled._cache = _cache_of(function)
        return compiled

    return compile_lazily


def _cache_of(function: Callable[..., Any]) -> FunctionCache:
    cache: Any
    try:
        cache = FunctionCache(function)
    except RuntimeError:  # neither the package's folder nor the home is writable
        provide_cache_folder()
        cache = FunctionCache(function)
    cache._cache_file = _CheckedFiles(cache._cache_file)
    return cache


class _CheckedFiles:
    """numba's cache files, where a faulty entry counts as a missing one.

    numba fails on a damaged index, runs damaged code, and can file one entry under another's name
    when two processes compile at once. So each entry carries a checksum, its key and its source.
    """

    def __init__(self, files: Any) -> None:
        self.files = files
        self.flush = files.flush

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling damaged bytes can raise anything
            checksum, entry = self.files.load(key)
            if zlib.crc32(entry) == checksum:
                identity, code = pickle.loads(entry)
                return code if identity == (key, self.files._source_stamp) else None
        return None

    def save(self, key: Any, code: Any) -> None:
        entry = dumps(((key, self.files._source_stamp), code))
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
