"""Short processes spend a fifth of their time looking for garbage among imported modules."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading() -> Iterator[None]:
    """Collect no garbage in this block, never scan what it made, and scan nothing at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        exit_quickly()


def exit_quickly() -> None:
    atexit.register(gc.freeze)
