"""How far a run has come, and how long it has left."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from eigensweep.pipeline.jobs import Job

# The estimates count for this many seconds of evidence, against the jobs that have ended.
TRUST = 10
# How a job's log ends while it is in a long loop.
LOOP = re.compile(rb": ([^\n]*) \[[#.]+\] (\d+/\d+), about (\d+) s left\n\Z")


@dataclass(frozen=True)
class Outlook:
    """What each running study is doing, and the seconds left: for each by itself, and for all."""

    doing: dict[str, str]
    left: dict[str, float]
    total: float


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
        self._waiting = dict(self.jobs)

    def start(self, number: int, log: Path) -> None:
        self._waiting.pop(number, None)
        self.failed.discard(number)
        self.running[number] = (time.monotonic(), log)

    def finish(self, number: int) -> None:
        self._taken += time.monotonic() - self.running.pop(number)[0]
        self._estimated += self.jobs[number].seconds
        self.done[self.jobs[number].study] += 1

    def fail(self, number: int) -> None:
        self.running.pop(number, None)
        self.failed.add(number)

    def outlook(self) -> Outlook:
        now = time.monotonic()
        running = [(self.jobs[n], now - at, log) for n, (at, log) in list(self.running.items())]
        expected = self._corrected([(job, elapsed) for job, elapsed, _ in running])
        doing = {job.study: "" for job, _, _ in running}
        stages: dict[tuple[str, str], list[float]] = defaultdict(list)
        for job, elapsed, log in running:
            # A job that is late is not about to end.
            rest = max(expected(job) - elapsed, elapsed / 4 if elapsed < expected(job) else elapsed)
            if loop := _last_loop(log):
                doing[job.study], rest = loop
            stages[job.study, job.stage].append(rest)
        for job in list(self._waiting.values()):
            stages[job.study, job.stage].append(expected(job))
        left: dict[str, float] = defaultdict(float)
        for (study, _), rests in stages.items():  # a study's stages follow each other
            left[study] += max(sum(rests) / self.slots, *rests)
        work = sum(map(sum, stages.values()))
        return Outlook(doing, left, max([work / self.slots, *left.values()]))

    def _corrected(self, running: list[tuple[Job, float]]) -> Callable[[Job], float]:
        """A job's seconds, going by those that have ended, and by those that are late already."""
        taken, estimated = self._taken, self._estimated
        for job, elapsed in running:
            if elapsed > job.seconds * self._taken / self._estimated:
                taken, estimated = taken + elapsed, estimated + job.seconds
        # Compiling delays short jobs many times over, which says little of much longer ones.
        return lambda job: job.seconds + (taken - estimated) * min(1, job.seconds / estimated)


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
