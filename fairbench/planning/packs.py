"""Grouping trainings of one shape into packs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil

from fairbench.planning.datasets import Source
from fairbench.planning.plan import Training
from fairbench.plugin import TrainingParams

MAX_RUNS = 32
MAX_WORK = 4e6
"""About half a minute on one core: all that an interruption can cost a worker."""
MAX_DATA_BYTES = 256e6


@dataclass(frozen=True)
class Pack:
    trainings: tuple[Training, ...]
    work: float
    """In rows passed through two dense layers of 256, each of which takes about 8 µs."""


def make_packs(
    trainings: Iterable[Training], sources: Mapping[str, Source], on_gpu: bool = False
) -> list[Pack]:
    """Packs, longest first, so that no worker is left with a long one at the end."""
    shapes: dict[str, list[Training]] = {}
    for training in trainings:
        shapes.setdefault(_shape(training), []).append(training)
    packs = []
    for members in shapes.values():
        data = sources[members[0].source_id].data
        setting = members[0].setting
        work = data.n_train * setting.method.cost
        if isinstance(setting.params, TrainingParams):
            work *= setting.params.epochs_for(data.n_train)
        work *= setting.backbone.cost if setting.backbone else 1
        size = min(MAX_RUNS, MAX_DATA_BYTES / data.encoded_bytes)
        if not (on_gpu and setting.method.is_objective):
            size = min(size, MAX_WORK / work)
        count = ceil(len(members) / max(1, int(size)))
        members.sort(key=lambda training: training.seed)
        for index in range(count):
            part = members[index * len(members) // count : (index + 1) * len(members) // count]
            packs.append(Pack(tuple(part), work * len(part)))
    return sorted(packs, key=lambda pack: -pack.work)


def _shape(training: Training) -> str:
    setting = training.setting
    free = setting.params.per_run_names()
    fixed = {key: value for key, value in setting.values.items() if key not in free}
    return repr((training.source_id, setting.method.name, fixed))
