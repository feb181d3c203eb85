"""Progress of long loops, as a bar on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich import progress
lazy from rich.console import Console

from eigensweep.progress import shown_by


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show tracked loops on standard error, if that is a terminal. The bar leaves no trace."""
    if not sys.stderr.isatty():
        yield
        return
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", visible=False)

    def display(description: str, done: int, total: int) -> None:
        if done == 0:
            bar.reset(task)
        bar.update(task, description=description, completed=done, total=total or None, visible=True)

    with bar, shown_by(display):
        yield
