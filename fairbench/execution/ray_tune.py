"""Training packs on Ray Tune, one trial a pack. Import it only inside `ray_session`."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import ray
from ray import cloudpickle, tune
from ray.tune.experiment import Trial

from fairbench.data.dataset import Dataset
from fairbench.data.log import Log
from fairbench.errors import InputError
from fairbench.execution.devices import Hardware
from fairbench.execution.outcome import Outcome
from fairbench.execution.worker import train_pack
from fairbench.local import LocalFile
from fairbench.planning.packs import Pack

OnPack = Callable[[Pack, Sequence[Outcome]], None]


class PackTrial(tune.Trainable):
    def setup(self, config: dict[str, Any], **shared: Any) -> None:
        os.environ.update(shared["home"])
        # The packs name classes in these files, so they are opened only now.
        for file in shared["files"]:
            file.load()
        self.shared = shared | {"packs": cloudpickle.loads(shared["packs"])}

    def step(self) -> dict[str, Any]:
        trainings = self.shared["packs"][self.config["pack"]].trainings
        dataset = self.shared["datasets"][trainings[0].source_id]
        return {"outcomes": train_pack(trainings, dataset, self.shared["device"]), "done": True}

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        return True


class Collector(tune.Callback):
    """Hands each trial's outcomes to the driver, so that workers need no shared disk."""

    def __init__(self, packs: Sequence[Pack], on_pack: OnPack) -> None:
        self.waiting = dict(enumerate(packs))
        self.on_pack = on_pack
        self.error: Exception | None = None

    def on_trial_result(
        self, iteration: int, trials: list[Trial], trial: Trial, result: dict[str, Any], **info: Any
    ) -> None:
        # Popped, or Tune would keep every score in memory.
        self._deliver(self.waiting.pop(trial.config["pack"]), result.pop("outcomes"))

    def on_trial_error(
        self, iteration: int, trials: list[Trial], trial: Trial, **info: Any
    ) -> None:
        if pack := self.waiting.pop(trial.config["pack"], None):
            error = trial.get_pickled_error()
            cause = f"the Ray worker stopped, perhaps out of memory ({type(error).__name__})"
            self._deliver(pack, [Outcome(each.id, error=cause) for each in pack.trainings])

    def _deliver(self, pack: Pack, outcomes: Sequence[Outcome]) -> None:
        try:
            self.on_pack(pack, outcomes)
        except Exception as error:
            self.error = error
            raise

    def __getstate__(self) -> dict[str, Any]:
        # Tune pickles its callbacks for a restore that is never used.
        return {}


def train_on_ray(
    packs: Sequence[Pack],
    datasets: Mapping[str, Dataset | Log],
    files: Sequence[LocalFile],
    hardware: Hardware,
    scratch: Path,
    on_pack: OnPack,
) -> None:
    resources = {"cpu": 1.0}
    if hardware.on_gpu:
        gpus = ray.cluster_resources().get("GPU", 0)
        if not gpus:
            raise InputError("--device cuda: the Ray cluster has no GPU. Use --device cpu.")
        resources["gpu"] = 1 / -(-(hardware.workers or gpus) // gpus)
    # The private Ray runs under a stand-in home; plugins get the user's own.
    home = {} if hardware.address else dict.fromkeys(("HOME", "USERPROFILE"), str(Path.home()))
    trial = tune.with_parameters(
        PackTrial,
        packs=cloudpickle.dumps(packs),
        files=files,
        datasets=datasets,
        device=hardware.device,
        home=home,
    )
    collector = Collector(packs, on_pack)
    tuner = tune.Tuner(
        tune.with_resources(trial, resources),
        param_space={"pack": tune.grid_search(list(range(len(packs))))},
        tune_config=tune.TuneConfig(
            reuse_actors=True, max_concurrent_trials=hardware.workers if hardware.address else None
        ),
        run_config=tune.RunConfig(
            name="tune",
            storage_path=str(scratch),
            verbose=0,
            callbacks=[collector],
            checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
        ),
    )
    try:
        tuner.fit()
    finally:
        # Tune wraps or swallows what a callback raises, such as a full disk.
        if collector.error:
            raise collector.error
    if collector.waiting:
        raise RuntimeError(f"Ray Tune ended with {len(collector.waiting)} packs untrained")
