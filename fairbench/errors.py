"""Errors that are the user's to fix, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The command line prints the message alone and exits with status 2."""


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest choice or else all of them."""
    options = sorted(set(choices))
    nearest = get_close_matches(str(name).lower(), options, n=1)
    if nearest:
        return f"unknown {what} '{name}'. Did you mean '{nearest[0]}'?"
    if options:
        return f"unknown {what} '{name}'. Choose from: {', '.join(options)}."
    return f"unknown {what} '{name}'. There is none to choose from; remove it."


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
