"""Results go to stdout, and everything else to stderr."""

from rich.console import Console


def results_console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)
