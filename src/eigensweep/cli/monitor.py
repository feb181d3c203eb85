"""What a run tells you, in place of Snakemake's log: why it runs, how far it is, what it made."""

import logging
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text
from snakemake.logging import logger

from eigensweep.cli.forecast import Forecast, duration
from eigensweep.cli.launch import Launch
from eigensweep.pipeline.scheduling import Start

SECONDS_BETWEEN_LINES = 30
MOST_BARS = 12
MOST_FILES = 12
NO_NEWS = re.compile("Restored previous version|At least one job did not|Exiting because a job")
NO_RULE = re.compile(r".*No rule to produce (.*) \(if you use.*", re.DOTALL)
NO_STUDY = r"\1: no study makes this file: check its name and its results folder."


def monitored(launch: Launch) -> bool:
    """Run Snakemake, and say whether it succeeded."""
    with _diverted_output() as (terminal, diverted), ExitStack() as display:
        console = Console(file=terminal, markup=False, highlight=False, emoji=False, soft_wrap=True)
        monitor = Monitor(console, display)
        logger.addFilter(monitor)
        display.callback(logger.removeFilter, monitor)
        succeeded = launch.succeeds()
        display.close()
        if monitor.start:
            monitor.conclude(succeeded)
        elif succeeded:
            folder = Path(launch.arguments.directory or "", launch.config().settings.results)
            console.print(f"Nothing to be done: the results in {folder}{os.sep} are up to date.")
        else:
            diverted.seek(0)
            console.print("\n".join(monitor.errors) or diverted.read().decode(errors="replace"))
    return succeeded


@contextmanager
def _diverted_output() -> Iterator[tuple[IO[str], IO[bytes]]]:
    """Send all that this process and its jobs print to a file. Yield the terminal and that file."""
    streams = {1: sys.stdout, 2: sys.stderr}
    originals = {number: os.dup(number) for number in streams}
    encoding = sys.stderr.encoding
    with (
        tempfile.TemporaryFile() as diverted,
        os.fdopen(os.dup(2), "w", encoding=encoding, errors="backslashreplace") as terminal,
    ):
        try:
            for number, stream in streams.items():
                stream.flush()
                os.dup2(diverted.fileno(), number)
            yield terminal, diverted
        finally:
            for number, stream in streams.items():
                stream.flush()
                os.dup2(originals[number], number)
                os.close(originals[number])


class Monitor(logging.Filter):
    """Reads Snakemake's log records, and lets them pass on to its log file."""

    def __init__(self, console: Console, display: ExitStack) -> None:
        self.console, self.display = console, display
        self.start: Start | None = None
        self.forecast = Forecast({}, 1)
        self.live: Live | None = None
        self.shown: set[str] = set()
        self.errors: list[str] = []
        self.began = time.monotonic()

    def filter(self, record: Any) -> bool:
        forecast, event = self.forecast, str(getattr(record, "event", ""))
        number = getattr(record, "jobid", getattr(record, "job_id", None))
        if hasattr(record, "start"):
            self._begin(record.start)
        elif number in forecast.jobs:
            study = forecast.jobs[number].study
            if event == "job_info":
                forecast.start(number, Path(record.log[0]))
                if self.live and study not in self.shown:  # its bar need not wait for the clock
                    self.shown.add(study)
                    self.live.refresh()
            elif event == "job_error":
                forecast.fail(number)
                cause = (record.rule_msg or "").partition("\n")[0]
                self.console.print(f"{study}: {cause or f'a job failed: see {record.log[0]}'}")
            elif event == "job_finished":
                forecast.finish(number)
                if forecast.done[study] == forecast.totals[study]:
                    self.console.print(f"{study}: done", style="green")
        elif record.levelno < logging.WARNING or NO_NEWS.search(record.getMessage()):
            pass
        elif record.levelno > logging.WARNING:
            self.errors.append(NO_RULE.sub(NO_STUDY, record.getMessage()))
        else:
            self.console.print(record.getMessage(), style="yellow")
        return True

    def _begin(self, start: Start) -> None:
        self.start, self.forecast = start, Forecast(start.jobs, start.slots)
        studies, jobs = self.forecast.totals, len(start.jobs)
        self.console.print(
            f"Running {jobs:,} job{'s' * (jobs > 1)} for {len(studies)} of {len(start.run.plans)} "
            f"{'study' if len(start.run.plans) == 1 else 'studies'}:"
        )
        by_reason: dict[str, list[str]] = {}
        for study, reason in start.reasons().items():
            by_reason.setdefault(reason, []).append(study)
        for reason, names in by_reason.items():
            self.console.print(f"  {', '.join(names)}: {reason}")
        if self.console.is_interactive:
            self.live = self.display.enter_context(
                Live(
                    get_renderable=self._bars,
                    console=self.console,
                    refresh_per_second=1,
                    transient=True,
                    redirect_stdout=False,
                    redirect_stderr=False,
                )
            )
        else:
            ended = threading.Event()
            threading.Thread(target=self._write_lines, args=[ended], daemon=True).start()
            self.display.callback(ended.set)

    def _bars(self) -> RenderableType:
        forecast, outlook = self.forecast, self.forecast.outlook()
        doing = outlook.doing
        begun = [s for s, n in forecast.totals.items() if s in doing or 0 < forecast.done[s] < n]
        figures = Column(justify="right"), Column(justify="right")
        bars = Table.grid(Column(), Column(), *figures, Column(no_wrap=True), padding=(0, 2))
        for study in sorted(begun, key=lambda study: study not in doing)[:MOST_BARS]:
            done, total = forecast.done[study], forecast.totals[study]
            bar, left = ProgressBar(total, done, width=20), f"{duration(outlook.left[study])} left"
            note = Text(doing.get(study, "waiting"), "dim")
            bars.add_row(study, bar, f"{done}/{total}", left, note)
        return Group(bars, Text(self._total(outlook.total), "bold"))

    def _write_lines(self, ended: threading.Event) -> None:
        """For a log file: ever more rarely, so that it stays short however long the run."""
        forecast = self.forecast
        while not ended.wait(max(SECONDS_BETWEEN_LINES, (time.monotonic() - self.began) / 10)):
            outlook = forecast.outlook()
            parts = (
                f"{study} {forecast.done[study]}/{forecast.totals[study]} "
                f"({duration(outlook.left[study])} left) {at}".strip()
                for study, at in outlook.doing.items()
            )
            self.console.print(f"{self._total(outlook.total)}: {', '.join(parts)}")

    def _total(self, seconds: float) -> str:
        done, total = self.forecast.done.total(), len(self.forecast.jobs)
        return f"{done:,} of {total:,} jobs done, about {duration(seconds)} left"

    def conclude(self, succeeded: bool) -> None:
        """The causes of failed jobs follow this, as the workflow prints them last of all."""
        assert self.start is not None
        taken, folder = duration(time.monotonic() - self.began), self.start.run.store.folder
        if not succeeded:
            if not self.forecast.failed and self.errors:
                self.console.print("\n".join(self.errors))
            done, total = self.forecast.done.total(), len(self.forecast.jobs)
            self.console.print(
                f"Stopped after {taken}, with {done:,} of {total:,} jobs done. "
                "The same command goes on from there.",
                style="red",
            )
            return
        made = [job for job in self.start.jobs.values() if job.stage != "chunk"]
        files = sorted(str(folder / job.outputs[0]) for job in made)
        where = f"Done in {taken}. The results are in {folder}{os.sep}"
        if len(files) <= MOST_FILES:
            self.console.print("\n  ".join([where, *files]))
        else:
            self.console.print(f"{where}, and the figures in {folder / 'figures'}{os.sep}")
