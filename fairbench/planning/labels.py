"""Names for rows and datasets: the plugin's name, plus whatever tells its settings apart."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fairbench.planning.methods import Variant


def spell(values: Mapping[str, Any], keys: Iterable[str]) -> list[str]:
    """`key=value` for each key, with values as a suite would write them."""
    return [
        f"{key}={values[key] if isinstance(values[key], str) else json.dumps(values[key])}"
        for key in keys
        if key in values
    ]


def differing(settings: Sequence[Mapping[str, Any]], keys: Iterable[str]) -> list[str]:
    """The keys that take more than one value among the settings."""
    return [
        key for key in dict.fromkeys(keys) if len({repr(each.get(key)) for each in settings}) > 1
    ]


def name_variants(variants: Sequence[Variant]) -> list[str]:
    """A name for each variant that tells it from the others on its backbone."""
    namesakes: dict[tuple[str, str], list[int]] = {}
    for index, variant in enumerate(variants):
        stem = variant.entry.label or variant.entry.name
        namesakes.setdefault((stem, variant.candidates[0].backbone_name), []).append(index)
    names: dict[int, str] = {}
    for (stem, _), indices in namesakes.items():
        group = [variants[index] for index in indices]
        values = [
            each.candidates[0].values | dict.fromkeys(each.entry.tune, "tuned") for each in group
        ]
        entries = [each.entry for each in group]
        keys = differing(
            values, (k for each in entries for k in each.params | each.grid | each.tune)
        )
        has_plain_twin = not all(each.from_label_bias for each in entries)
        for index, entry, own in zip(indices, entries, values, strict=True):
            tuned = [f"tuned:{key}" for key in keys if key in entry.tune]
            fixed = spell(own, (key for key in keys if key not in entry.tune))
            oracle = ["oracle"] * (bool(entry.from_label_bias) and has_plain_twin)
            names[index] = " ".join([stem, *fixed, *tuned, *oracle])
    return [names[index] for index in range(len(variants))]


def full_label(name: str, backbone: str, several_backbones: bool) -> str:
    return f"{name}/{backbone}" if several_backbones and backbone else name
