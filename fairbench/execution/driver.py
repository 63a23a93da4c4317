"""Sending packs to wherever they train, and recording what comes back."""

from collections.abc import Callable, Sequence

from fairbench.execution.devices import Hardware, count_gpus
from fairbench.execution.ledger import Ledger
from fairbench.execution.outcome import Outcome
from fairbench.execution.ray_session import ray_session
from fairbench.execution.worker import train_pack
from fairbench.planning.packs import Pack

OnProgress = Callable[[float, int], None]
"""Takes the work done so far and the number of runs stored."""


def train_packs(
    packs: Sequence[Pack], ledger: Ledger, hardware: Hardware, on_progress: OnProgress
) -> None:
    datasets = {id: source.data for id, source in ledger.plan.sources.items()}
    work, runs = 0.0, 0

    def on_pack(pack: Pack, outcomes: Sequence[Outcome]) -> None:
        nonlocal work, runs
        work, runs = work + pack.work, runs + len(ledger.runs_of(pack.trainings))
        ledger.record(outcomes)
        on_progress(work, runs)

    def train_here(pack: Pack) -> list[Outcome]:
        share = 0.0

        def advance(trainings_done: float) -> None:
            nonlocal share
            share = min(1.0, share + trainings_done / len(pack.trainings))
            on_progress(work + share * pack.work, runs)

        dataset = datasets[pack.trainings[0].source_id]
        return train_pack(pack.trainings, dataset, hardware.device, advance)

    workers = hardware.local_workers(packs)
    if workers == 1 and not hardware.address:
        for pack in packs:
            on_pack(pack, train_here(pack))
        return
    gpus = count_gpus() if hardware.on_gpu and not hardware.address else 0
    with ray_session(hardware.address, workers, gpus) as scratch:
        from fairbench.execution.ray_tune import train_on_ray

        train_on_ray(packs, datasets, ledger.plan.files, hardware, scratch, on_pack)
