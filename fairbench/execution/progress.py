"""The progress of training, on stderr."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from fairbench.execution.driver import OnProgress


@contextmanager
def show_progress(
    total_work: float, total_runs: int, ticking: bool, tell: Callable[[str], None]
) -> Iterator[OnProgress]:
    """A bar on a terminal; in a log, a line whenever runs are stored.

    Without `ticking` the bar is drawn only when work advances, which leaves pdb's prompt alone.
    """
    console = Console(stderr=True)
    start, logged = time.monotonic(), 0
    bar = Progress(
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}"),
        console=console,
        auto_refresh=ticking,
        redirect_stdout=False,
        redirect_stderr=False,
        transient=True,
    )
    task = bar.add_task(f"0/{total_runs} runs", total=total_work)

    def advance(work: float, runs: int) -> None:
        nonlocal logged
        left = (time.monotonic() - start) * max(0, total_work - work) / work
        status = f"{runs}/{total_runs} runs, about {timedelta(seconds=round(left))} left"
        if console.is_interactive:
            bar.update(task, completed=work, description=status, refresh=True)
        elif runs > logged:
            logged = runs
            tell(status)

    if console.is_interactive:
        with bar:
            yield advance
    else:
        yield advance
