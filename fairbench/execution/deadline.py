"""The time limit of a run."""

import faulthandler
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

GRACE_SECONDS = 5


class TimeLimitPassed(BaseException):
    """Not an `Exception`, so that a plugin's own error handling does not swallow it."""


@contextmanager
def deadline(limit: float | None, runs: int, expendable: bool) -> Iterator[None]:
    """Interrupt the block after `limit` seconds for each run.

    Compiled code may never notice the interruption. An `expendable` process then ends.
    """

    def interrupt(*_: object) -> None:
        raise TimeLimitPassed(f"the run took more than the time limit of {limit:g} s")

    with ExitStack() as stack:
        if limit and expendable:
            nowhere = stack.enter_context(Path(os.devnull).open("w"))
            faulthandler.dump_traceback_later(limit * runs + GRACE_SECONDS, file=nowhere, exit=True)
            stack.callback(faulthandler.cancel_dump_traceback_later)
        if (
            limit
            and hasattr(signal, "SIGALRM")
            and threading.current_thread() is threading.main_thread()
        ):
            stack.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, interrupt))
            stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, limit * runs)
        yield
