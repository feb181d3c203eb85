"""Why jobs failed. Snakemake's own output would bury it, so the run repeats it last of all."""

import atexit
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from eigensweep.errors import InputError

KILLED = (
    "a job was stopped. If not by you, it ran out of memory or time: "
    "run fewer jobs at once with --cores, or on a cluster ask for more with --set-resources."
)


@contextmanager
def explained(notes: Path, study: str, digest: str) -> Iterator[None]:
    """End a job that fails with one message, and leave that message among the `notes`."""
    leave = partial(leave_note, notes, study, digest)
    # A job that is killed cannot speak afterwards.
    leave(KILLED)
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except InputError as error:
        sys.exit(leave(str(error)))
    except OSError as error:
        sys.exit(leave(f"{error}: check the free disk space, and run the command again."))
    except MemoryError:
        sys.exit(leave("a job ran out of memory: make the study smaller, or give it more."))
    except Exception as error:
        traceback.print_exc()
        cause = traceback.format_exception_only(error)[0].splitlines()[0]
        sys.exit(leave(f"the code failed with {cause}: the job's log shows where."))
    (notes / f"{study}.{digest}").unlink(missing_ok=True)


def leave_note(notes: Path, study: str, digest: str, cause: str) -> str:
    message = f"studies.{study}: {cause}"
    with suppress(OSError):
        (notes / f"{study}.{digest}").write_text(message, encoding="utf-8", errors="replace")
    return message


@contextmanager
def stopping_at_bad_input() -> Iterator[None]:
    """End the run with one message, which Snakemake would wrap in a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error}: check that the results folder can be written and the disk has room.")


def failure_of(notes: Path, study: str, digest: str) -> str:
    """The message of a job that failed in the last run, or nothing."""
    try:
        return (notes / f"{study}.{digest}").read_text(encoding="utf-8")
    except OSError:
        return ""


def repeat_at_exit(notes: Path) -> None:
    """Forget the failures of earlier runs, and print those of this one when it ends."""
    notes.mkdir(parents=True, exist_ok=True)
    for note in notes.iterdir():
        note.unlink()
    atexit.register(_repeat, notes.absolute())


def _repeat(notes: Path) -> None:
    messages = sorted({note.read_text(encoding="utf-8") for note in notes.glob("*")} - {""})
    if messages:
        print("", *messages, sep="\n", file=sys.stderr)
