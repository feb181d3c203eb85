"""Options in messages, named as the caller spells them: an argument, a flag or a config key."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Spelling = Callable[[str, object], str]

_SINGULAR_FLAGS = {"terms": "term", "groups": "group"}


def as_argument(name: str, value: object) -> str:
    return name if value is None else f"{name}={value!r}"


def as_key(name: str, value: object) -> str:
    if value is None:
        return name
    return f"{name}: {str(value).lower() if isinstance(value, bool) else value}"


def as_flag(name: str, value: object) -> str:
    flag = "--" + "no-" * (value is False) + _SINGULAR_FLAGS.get(name, name).replace("_", "-")
    return flag if value is None or isinstance(value, bool) else f"{flag} {shlex.quote(str(value))}"


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_argument)


def option(name: str, value: object = None) -> str:
    """The Python argument `name`, with its `value` if any, as the present caller would type it."""
    return _spelling.get()(name, value)


@contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    """Within this block or decorated function, `option` uses this spelling."""
    with _spelling.set(spelling):
        yield
