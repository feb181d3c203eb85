"""Long loops report their progress here; whoever runs them decides how to show it."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar

Display = Callable[[str, int, int], None]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display | None) -> Iterator[None]:
    """Call `display(description, done, total)` as the outermost tracked loop advances."""
    previous = _display.get()
    _display.set(display)
    try:
        yield
    finally:
        _display.set(previous)


def track[Item](items: Iterable[Item], description: str, total: int = 0) -> Iterator[Item]:
    """Yield the items, reporting each to the current display. Loops inside stay silent."""
    display = _display.get()
    if display is None:
        yield from items
        return
    total = len(items) if isinstance(items, Sized) else total
    with shown_by(None):
        display(description, 0, total)
        for done, item in enumerate(items, start=1):
            yield item
            display(description, done, total)
