"""Grouping trainings of one shape into packs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from math import ceil

from fairbench.data.log import Log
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
        if isinstance(data, Log) or not (on_gpu and setting.is_objective):
            size = min(size, MAX_WORK / work)
        by_fit: dict[object, list[Training]] = {}
        for training in sorted(members, key=lambda training: training.seed):
            by_fit.setdefault(training.fit, []).append(training)
        fits = list(by_fit.values())
        count = ceil(len(fits) / max(1, int(size)))
        for index in range(count):
            part = fits[index * len(fits) // count : (index + 1) * len(fits) // count]
            packs.append(Pack(tuple(chain(*part)), work * len(part)))
    return sorted(packs, key=lambda pack: -pack.work)


def _shape(training: Training) -> str:
    setting = training.setting
    free = [*setting.params.per_run_names(), *setting.readouts]
    fixed = {key: value for key, value in setting.values.items() if key not in free}
    return repr((training.source_id, setting.method.name, fixed))
