"""Results go to stdout, and everything else to stderr."""

import sys

from rich.console import Console

from fairbench.text import one_line


def results_console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def tell(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
