"""Training one pack. The same code runs in process and in a Ray trial."""

import json
import platform
import sys
import time
import traceback
from bdb import BdbQuit
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

from threadpoolctl import threadpool_limits

from fairbench import __version__
from fairbench.data.dataset import Dataset
from fairbench.data.log import Log
from fairbench.data.log_protocol import LogSplit
from fairbench.data.protocol import EncodedSplit, shuffled
from fairbench.errors import describe
from fairbench.execution import fitting
from fairbench.execution.fitting import Progress
from fairbench.execution.outcome import Outcome
from fairbench.planning.plan import Training


def train_pack(
    trainings: Sequence[Training],
    dataset: Dataset | Log,
    device: str,
    on_progress: Progress = lambda runs_done: None,
) -> list[Outcome]:
    """One outcome for each training. Whatever a plugin raises fails only the runs that raise it."""
    start = time.perf_counter()
    # A plugin's prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        outcomes = _train_apart_on_error(trainings, dataset, device, on_progress)
    on_torch = trainings[0].setting.is_objective
    provenance = {
        "versions": _versions(),
        "device": device if on_torch else "cpu",
        "precision": "float32",
        "seconds": (time.perf_counter() - start) / len(trainings),
    }
    return [replace(outcome, provenance=provenance) for outcome in outcomes]


def _train_apart_on_error(
    trainings: Sequence[Training], dataset: Dataset | Log, device: str, on_progress: Progress
) -> list[Outcome]:
    try:
        return _train(trainings, dataset, device, on_progress)
    except BdbQuit:
        raise KeyboardInterrupt from None
    except (Exception, SystemExit) as error:
        if len(trainings) == 1:
            setting = trainings[0].setting
            specs = filter(None, (setting.method, setting.backbone))
            packages = " and ".join(dict.fromkeys(spec.package for spec in specs))
            cause = f"{describe(error)} (from {packages})"
            return [Outcome(trainings[0].id, error=cause, traceback=traceback.format_exc())]
    return [_train_apart_on_error([each], dataset, device, on_progress)[0] for each in trainings]


def _train(
    trainings: Sequence[Training], dataset: Dataset | Log, device: str, on_progress: Progress
) -> list[Outcome]:
    splits = {
        seed: LogSplit(dataset, seed)
        if isinstance(dataset, Log)
        else EncodedSplit.draw(dataset, seed)
        for seed in {each.seed for each in trainings}
    }
    fits = list({each.fit: each for each in trainings}.values())
    runs = [(each.setting, splits[each.seed].training_data(each.scenario)) for each in fits]

    def advance(fits_done: float) -> None:
        on_progress(fits_done * len(trainings) / len(fits))

    # Thread limits reach only the libraries that are already loaded.
    trainings[0].setting.load()
    with threadpool_limits(1):
        return [
            _outcome(each, splits[each.seed], model)
            for shared, model in zip(fits, fitting.fit(runs, device, advance), strict=True)
            for each in trainings
            if each.fit == shared.fit
        ]


def _outcome(training: Training, split: EncodedSplit | LogSplit, model: Any) -> Outcome:
    losses = model.losses if training.setting.is_objective else {}
    if cause := fitting.divergence(losses):
        return Outcome(training.id, losses=losses, error=cause)
    scores, representations = {}, {}
    for part in ("validation", "test"):
        inputs = split.inputs(part, training.scenario)[
            : 1 + training.setting.method.needs.test_attributes
        ]
        if isinstance(split, LogSplit):
            scores[part] = fitting.rank(model, training.setting, inputs, split.log.catalogue)
            continue
        scores[part] = fitting.predict(model, training.setting, inputs)
        if training.kept_rows:
            kept = shuffled(split.rows, part)[: training.kept_rows]
            representations[part] = fitting.represent(model, [each[kept] for each in inputs])
    findings = {str(k): float(v) for k, v in getattr(model, "findings", {}).items()}
    return Outcome(training.id, scores, losses, representations, findings)


@cache
def _versions() -> str:
    libraries = {name: version(name) for name in ("torch", "numpy", "pandas")}
    return json.dumps({"fairbench": __version__, "python": platform.python_version(), **libraries})
