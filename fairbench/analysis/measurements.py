"""The stored rows that belong to a folder's suite, indexed for comparison."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fairbench.data.scenario import Scenario
from fairbench.results.manifest import Manifest
from fairbench.results.store import Store

_COLUMNS = [
    *("dataset_id", "attribute_ratio", "label_bias", "setting_id", "split", "seed"),
    *("status", "metric", "value", "note"),
]


class Where(NamedTuple):
    dataset_id: str
    scenario: Scenario
    setting_id: str
    split: str


@dataclass(slots=True)
class Measurement:
    """One run on one split."""

    status: str
    values: dict[str, float | None] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)


BySeed = dict[int, Measurement]


def read_measurements(store: Store, manifest: Manifest) -> dict[Where, BySeed]:
    seeds = set(manifest.seeds)
    found: dict[tuple[str, float, float, str, str], BySeed] = {}
    for _, table in store.read("runs", _COLUMNS):
        for row in zip(*table.to_pydict().values(), strict=True):
            seed, status, metric, value, note = row[5:]
            if seed in seeds:
                by_seed = found.setdefault(row[:5], {})
                measurement = by_seed.get(seed) or by_seed.setdefault(seed, Measurement(status))
                measurement.values[metric] = value
                if note:
                    measurement.notes[metric] = note
    return {
        Where(dataset, Scenario(ratio, bias), setting, split): by_seed
        for (dataset, ratio, bias, setting, split), by_seed in found.items()
    }
