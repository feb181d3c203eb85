"""Local jobs as forks of a process that has loaded their libraries, which takes seconds.

The run starts one process, `python -m eigensweep.pipeline.forks CHANNEL`, for what all jobs need.
That forks a parent for each further library, and these fork the jobs. A parent runs no job itself,
and ends when the run closes its channel. multiprocessing's fork server has only one such parent.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

from eigensweep.pipeline import preloading, worker

MESSAGE_BYTES = 2**16


class Forks(ExitStack):
    """The run's side. Closing it ends the parents."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._parents: dict[tuple[str, str], socket.socket] = {}
        self._first, theirs = _channel()
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            self.enter_context(subprocess.Popen(command, pass_fds=[theirs.fileno()]))
        self.enter_context(self._first)

    def succeeds(
        self,
        arguments: list[str],
        library: str,
        log: str,
        temporary: str,
        watching: Callable[[int], AbstractContextManager[Any]],
    ) -> bool:
        """Run the worker, `watching` its process id. What it prints also goes to the `log`."""
        with (
            suppress(ConnectionError),
            subprocess.Popen(["tee", log], stdin=subprocess.PIPE) as tee,
        ):
            assert tee.stdin is not None
            channel, process = _fork(self._parent(library, threads=arguments[-1]))
            with channel, watching(process):
                _send(channel, [arguments, temporary], tee.stdin.fileno())
                return _receive(channel)[0]
        return False

    def _parent(self, library: str, threads: str) -> socket.socket:
        with self._lock:
            if (library, threads) not in self._parents:
                parent = self._parents[library, threads] = self.enter_context(_fork(self._first)[0])
                _send(parent, [library, threads])
            return self._parents[library, threads]


def _fork(parent: socket.socket) -> tuple[socket.socket, int]:
    """The channel to a new child of this parent, and its process id."""
    ours, theirs = _channel()
    with theirs:
        _send(parent, "fork", theirs.fileno())
    return ours, _receive(ours)[0]


def _serve(channel: socket.socket) -> socket.socket:
    """Fork whenever asked. This returns in each child, with its own channel."""
    with suppress(ConnectionError):
        while True:
            _, (own,) = _receive(channel)
            if os.fork() == 0:
                channel.close()
                channel = socket.socket(fileno=own)
                channel.set_inheritable(False)
                _send(channel, os.getpid())
                return channel
            os.close(own)
            _reap(os.WNOHANG)
    _reap(0)
    os._exit(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _channel() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(type=socket.SOCK_SEQPACKET)  # messages of several threads stay whole


def _send(channel: socket.socket, message: Any, *files: int) -> None:
    socket.send_fds(channel, [json.dumps(message).encode()], files)


def _receive(channel: socket.socket) -> tuple[Any, list[int]]:
    message, files, *_ = socket.recv_fds(channel, MESSAGE_BYTES, 1)
    if not message:
        raise ConnectionError
    return json.loads(message), files


def main(first: int) -> None:
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(Exception):  # a job would meet the same fault, and explain it
        preloading.load_common()
    channel = _serve(socket.socket(fileno=first))
    (library, threads), _ = _receive(channel)
    with suppress(Exception):
        preloading.load(library, threads)
    channel = _serve(channel)
    (arguments, temporary), (output,) = _receive(channel)

    for stream in (1, 2):
        os.dup2(output, stream)
    os.close(output)
    os.environ.update(dict.fromkeys(["TMPDIR", "TMP", "TEMPDIR", "TEMP"], temporary))
    tempfile.tempdir = None
    if random := sys.modules.get("numpy.random"):
        random.seed()  # or all jobs would draw the same numbers from NumPy's global generator
    signal.signal(signal.SIGINT, on_interrupt)
    worker.main(*arguments)
    _send(channel, True)


if __name__ == "__main__":
    with suppress(ConnectionError):  # the run has ended
        main(int(sys.argv[1]))
