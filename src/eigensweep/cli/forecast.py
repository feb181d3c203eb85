"""How far a run has come, and how long it has left."""

import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from eigensweep.pipeline.jobs import Job

# The estimates count for this many seconds of evidence, against the jobs that have ended.
TRUST = 10
# How a job's log ends while it is in a long loop.
LOOP = re.compile(rb": ([^\n]*) \[[#.]+\] (\d+/\d+), about (\d+) s left\n\Z")


@dataclass
class Forecast:
    """`jobs` by Snakemake's numbers. They share `slots` cores, or places in a queue."""

    jobs: dict[int, Job]
    slots: int
    running: dict[int, tuple[float, Path]] = field(default_factory=dict)
    done: Counter[str] = field(default_factory=Counter)
    failed: set[int] = field(default_factory=set)
    _taken: float = TRUST
    _estimated: float = TRUST

    def __post_init__(self) -> None:
        self.totals = Counter(job.study for job in self.jobs.values())
        self._waiting = sum(job.seconds for job in self.jobs.values())

    def start(self, number: int, log: Path) -> None:
        self._waiting -= 0 if number in self.failed else self.jobs[number].seconds
        self.failed.discard(number)
        self.running[number] = (time.monotonic(), log)

    def finish(self, number: int) -> None:
        self._taken += time.monotonic() - self.running.pop(number)[0]
        self._estimated += self.jobs[number].seconds
        self.done[self.jobs[number].study] += 1

    def fail(self, number: int) -> None:
        self.running.pop(number, None)
        self.failed.add(number)

    def outlook(self) -> tuple[dict[str, str], float]:
        """What each running study is doing, and the seconds until all are done."""
        slowness = self._taken / self._estimated
        doing: dict[str, str] = {}
        rests = []
        for number, (started, log) in list(self.running.items()):
            job, elapsed = self.jobs[number], time.monotonic() - started
            # A job that is late is not about to end.
            rest = max(slowness * job.seconds - elapsed, elapsed / 4)
            doing.setdefault(job.study, "")
            if loop := _last_loop(log):
                doing[job.study], rest = loop
            rests.append(rest)
        work = sum(rests) + slowness * self._waiting
        return doing, max([work / self.slots, *rests])


def _last_loop(log: Path) -> tuple[str, float] | None:
    with suppress(OSError), log.open("rb") as lines:
        lines.seek(max(0, log.stat().st_size - 300))
        if found := LOOP.search(lines.read()):
            return f"{found[1].decode(errors='replace')} {found[2].decode()}", float(found[3])
    return None


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
