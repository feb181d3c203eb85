"""The run that is writing to a results folder: one at a time, and its workers end with it."""

import fcntl
import json
import math
import os
import select
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

lazy import psutil

from eigensweep.errors import InputError

# Other machines cannot see the run's process, so it touches the file as a sign of life.
BEAT_SECONDS = 15
PATIENCE_SECONDS = 300
GRACE_SECONDS = 2


class Holder(NamedTuple):
    """A run's process. Its start tells it from a later one with the same id."""

    machine: str
    process: int
    started: float

    def is_here(self) -> bool:
        return self.machine == _machine()

    def is_alive(self) -> bool:
        # Setting the clock can shift the time of boot by a second.
        return abs(_started(self.process) - self.started) < 2


@dataclass(frozen=True)
class Lock:
    """A file that names the run's process. It is empty between runs."""

    path: Path

    @contextmanager
    def held(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_taken = False
            except BlockingIOError:
                is_taken = True
            except OSError:  # a file system without locks
                is_taken = self.holder() is not None
            if is_taken:
                raise InputError(
                    f"{self.path.parents[1]}: another run is writing here: wait for it, "
                    "or set `results` to another folder."
                )
            file.truncate(0)
            json.dump(Holder(_machine(), os.getpid(), _started(os.getpid())), file)
            file.flush()
            ended = threading.Event()
            threading.Thread(target=self._beat, args=(ended,), daemon=True).start()
            try:
                yield
            finally:
                ended.set()
                file.truncate(0)

    def holder(self) -> Holder | None:
        """The run that is alive, if one is."""
        with suppress(OSError):
            run, beat = self._read()
            if run and (run.is_alive() if run.is_here() else time.time() - beat < PATIENCE_SECONDS):
                return run
        return None

    def _read(self) -> tuple[Holder | None, float]:
        """The run that the file names, and the time of its last sign of life."""
        with self.path.open(encoding="utf-8") as file, suppress(ValueError, TypeError):
            return Holder(*json.load(file)), os.fstat(file.fileno()).st_mtime
        return None, 0

    @contextmanager
    def ending_with_run(self) -> Iterator[None]:
        """End this process when the run ends or is interrupted.

        The watch is kept by a child process, as Python handles no signal inside a long kernel.
        """
        worker, (closed, held) = os.getpid(), os.pipe()
        watchdog = os.fork()
        if watchdog == 0:
            try:
                os.close(held)
                self._watch(worker, closed)
            finally:
                os._exit(0)
        try:
            yield
        finally:
            os.kill(watchdog, signal.SIGKILL)
            os.waitpid(watchdog, 0)

    def _watch(self, worker: int, closed: int) -> None:
        def worker_ends_within(seconds: float) -> bool:
            return bool(select.select([closed], [], [], seconds)[0]) or os.getppid() != worker

        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: signals.append(number))
        run, _ = self._read()
        if run is None:  # the worker was started by hand
            return
        # A cluster's file system is not to be asked every second by every job.
        pause = 0.5 if run.is_here() else BEAT_SECONDS
        for _ in self._lasting(run):
            if worker_ends_within(pause):
                return
            if signals:
                break
        # The first signal lets the worker remove its half-written file.
        for number in (signal.SIGTERM, signal.SIGKILL):
            os.kill(worker, number)
            if worker_ends_within(GRACE_SECONDS):
                return

    def _lasting(self, run: Holder) -> Iterator[None]:
        """Yield while the run lasts. Its signs of life are timed here, as clocks may differ."""
        last, heard = 0.0, time.monotonic()
        while run.is_alive() if run.is_here() else time.monotonic() - heard < PATIENCE_SECONDS:
            with suppress(OSError):
                named, beat = self._read()
                if named != run:
                    return
                if beat != last:
                    last, heard = beat, time.monotonic()
            yield

    def _beat(self, ended: threading.Event) -> None:
        while not ended.wait(BEAT_SECONDS):
            with suppress(OSError):
                os.utime(self.path)


def _machine() -> str:
    """A name for all processes that see the same process ids. A container has its own."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.exists() else ''}"


def _started(process: int) -> float:
    """Seconds from boot to the start of a living process."""
    with suppress(psutil.Error):
        found = psutil.Process(process)
        if found.status() != psutil.STATUS_ZOMBIE:
            return found.create_time() - psutil.boot_time()
    return math.inf
