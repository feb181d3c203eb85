"""Timing, and the rows that a benchmark module's `comparisons()` yields."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    """Seconds for one job, both ways, and the least speed-up that is aimed at."""

    job: str
    seconds: float
    baseline: str
    baseline_seconds: float
    goal: float | None = None

    def row(self):
        ratio = self.baseline_seconds / self.seconds
        goal = (
            "" if self.goal is None else _ratio(self.goal) + " (missed)" * bool(ratio < self.goal)
        )
        cells = [
            self.job,
            _duration(self.seconds),
            self.baseline,
            _duration(self.baseline_seconds),
            _ratio(ratio),
            goal,
        ]
        return f"| {' | '.join(cells)} |"


def best_time(work, repeats=3, *, warm_up=True):
    """The shortest wall time of `work()`. The warm-up keeps compilation out of it."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def in_turn(ours, theirs, rounds):
    """The shortest time of each, taken in turn, so that a busy spell of the machine hits both."""
    times = [(best_time(ours, 5), best_time(theirs, 1, warm_up=False)) for _ in range(rounds)]
    return tuple(map(min, zip(*times, strict=True)))


def _ratio(ratio):
    return f"{ratio:.3g}" if ratio < 999.5 else f"{ratio:,.0f}"


def _duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else _long(seconds)


def _long(seconds):
    return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"
