"""Refusing a YAML file that would take too long, before anything is built from it."""

from pathlib import Path

from ruamel.yaml import YAML, events

from fairbench.errors import InputError

MAX_BYTES = 500_000
MAX_DEPTH = 30
MAX_VALUES = 200_000
"""With every alias written out."""


def read_within_limits(path: Path) -> bytes:
    with path.open("rb") as file:
        text = file.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a YAML file.")
    total, deepest = 0, 0
    anchored: dict[str, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    for event in YAML(typ="safe", pure=True).parse(text):
        depth = len(opened)
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, total, deepest))
            # Until it closes, an alias to it would hold itself.
            anchored[event.anchor] = (1, MAX_DEPTH)
            total, deepest = total + 1, depth + 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start, outer = opened.pop()
            anchored[anchor or ""] = (total - start, deepest - depth + 1)
            deepest = max(deepest, outer)
        elif isinstance(event, events.NodeEvent):
            is_alias = isinstance(event, events.AliasEvent)
            size, height = anchored.get(event.anchor, (1, 0)) if is_alias else (1, 0)
            total, deepest = total + size, max(deepest, depth + height)
        place = f"{path}:{event.start_mark.line + 1}"
        if deepest > MAX_DEPTH:
            raise InputError(f"{place}: the nesting is over the limit of {MAX_DEPTH} levels.")
        if total > MAX_VALUES:
            raise InputError(f"{place}: with its aliases, the file has over {MAX_VALUES:,} values.")
    return text
