"""Compiled kernels, and the threads that run them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba

from eigensweep.progress import track

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Answer = TypeVar("Answer")


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, cached on disk and free of the GIL.

    The cache notices edits to the kernel's own file alone, so a kernel must not use kernels or
    constants from another file.
    """
    return numba.njit(cache=True, nogil=True, error_model="numpy", **options)


def map_threads(
    work: Callable[[Task], Answer], tasks: Sequence[Task], description: str, most: int | None = None
) -> list[Answer]:
    """`work` on each task, in order, on as many threads as numba is set to use, or `most`."""
    threads = min(numba.get_num_threads(), len(tasks), len(tasks) if most is None else most)
    if threads <= 1:
        return list(track(map(work, tasks), description, len(tasks)))
    with ThreadPoolExecutor(threads) as pool:
        return list(track(pool.map(work, tasks), description, len(tasks)))
