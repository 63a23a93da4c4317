"""Training one pack. The same code runs in process and in a Ray trial."""

import json
import platform
import sys
import time
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from fairbench import __version__
from fairbench.data.dataset import Dataset
from fairbench.data.protocol import EncodedSplit, observe, shuffled
from fairbench.data.streams import seed_global_generators
from fairbench.errors import describe
from fairbench.execution.outcome import Arrays, Outcome
from fairbench.planning.plan import Training
from fairbench.plugin import UNKNOWN, TrainingData

Progress = Callable[[float], None]


def train_pack(
    trainings: Sequence[Training],
    dataset: Dataset,
    device: str,
    on_progress: Progress = lambda runs_done: None,
) -> list[Outcome]:
    """One outcome for each training. Whatever a plugin raises fails only the runs that raise it."""
    start = time.perf_counter()
    # A plugin's prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        outcomes = _train_apart_on_error(trainings, dataset, device, on_progress)
    on_torch = trainings[0].setting.method.is_objective
    provenance = {
        "versions": _versions(),
        "device": device if on_torch else "cpu",
        "precision": "float32",
        "seconds": (time.perf_counter() - start) / len(trainings),
    }
    return [replace(outcome, provenance=provenance) for outcome in outcomes]


def _train_apart_on_error(
    trainings: Sequence[Training], dataset: Dataset, device: str, on_progress: Progress
) -> list[Outcome]:
    try:
        return _train(trainings, dataset, device, on_progress)
    except BdbQuit:
        raise KeyboardInterrupt from None
    except (Exception, SystemExit) as error:
        if len(trainings) == 1:
            return [
                Outcome(trainings[0].id, error=describe(error), traceback=traceback.format_exc())
            ]
    return [_train_apart_on_error([each], dataset, device, on_progress)[0] for each in trainings]


def _train(
    trainings: Sequence[Training], dataset: Dataset, device: str, on_progress: Progress
) -> list[Outcome]:
    method = trainings[0].setting.method
    target = method.load()
    splits = {seed: EncodedSplit.draw(dataset, seed) for seed in {each.seed for each in trainings}}
    fits = list({each.fit: each for each in trainings}.values())
    data = [splits[each.seed].training_data(each.scenario) for each in fits]
    if method.needs.training_attributes == "none":
        data = [_without_attributes(each) for each in data]

    def advance(fits_done: float) -> None:
        on_progress(fits_done * len(trainings) / len(fits))

    outcomes = []
    with threadpool_limits(1):
        models: Iterable[Any]
        if method.is_objective:
            models = _fit_objectives(target, fits, data, device, advance)
        else:
            # Lazily, so that each predicts straight after its own fit, with its own random state.
            models = map(partial(_fit_estimator, target, advance), fits, data)
        for fit, model in zip(fits, models, strict=True):
            losses = model.losses if method.is_objective else {}
            sharing = [each for each in trainings if each.fit == fit.fit]
            outcomes += [_predict(each, splits[each.seed], model, losses) for each in sharing]
    return outcomes


def _without_attributes(data: TrainingData) -> TrainingData:
    attribute = np.full_like(data.attribute, UNKNOWN)
    return replace(data, attribute=attribute, traits=np.zeros_like(data.traits))


def _fit_objectives(
    objective: Any,
    trainings: Sequence[Training],
    data: Sequence[TrainingData],
    device: str,
    on_progress: Progress,
) -> list[Any]:
    from fairbench.nn import Setup, train

    runs = [
        (Setup.of(rows, each.params, each.backbone, each.backbone_params), rows)
        for each, rows in zip((training.setting for training in trainings), data, strict=True)
    ]
    return train(objective, runs, device, on_progress)


def _fit_estimator(
    estimator: Any, on_progress: Progress, training: Training, data: TrainingData
) -> Any:
    seed_global_generators(training.seed)
    model = estimator(training.setting.params)
    model.fit(data)
    on_progress(1)
    return model


def _predict(training: Training, split: EncodedSplit, model: Any, losses: Arrays) -> Outcome:
    for term, by_epoch in losses.items():
        if not np.isfinite(by_epoch).all():
            epoch = np.isfinite(by_epoch).argmin() + 1
            cause = f"diverged: the {term} loss was not finite in epoch {epoch}"
            return Outcome(training.id, losses=losses, error=cause)
    scores, representations = {}, {}
    for part in ("validation", "test"):
        inputs = [getattr(split, part)]
        if training.setting.method.needs.test_attributes:
            seen = observe(split.dataset, split.rows, training.scenario, training.seed)
            inputs.append(seen.attribute[getattr(split.rows, part)])
        scores[part] = _as_scores(
            model.predict_proba(*inputs, **training.setting.readouts), len(inputs[0])
        )
        if training.kept_rows:
            kept = shuffled(split.rows, part)[: training.kept_rows]
            representations[part] = _represent(model, [each[kept] for each in inputs])
    return Outcome(training.id, scores, losses, representations)


def _represent(model: Any, inputs: list[NDArray[Any]]) -> NDArray[np.float32]:
    n_rows = len(inputs[0])
    if hasattr(model, "transform"):
        with suppress(NotImplementedError):
            values = np.asarray(model.transform(*inputs), np.float32)
            if values.ndim != 2 or len(values) != n_rows:
                raise ValueError(f"transform gave the shape {values.shape} for {n_rows} rows")
            return values
    return np.empty((n_rows, 0), np.float32)


def _as_scores(predicted: Any, n_rows: int) -> NDArray[np.float32]:
    is_indexed = isinstance(predicted, pd.Series | pd.DataFrame)
    if is_indexed and not predicted.index.equals(pd.RangeIndex(len(predicted))):
        raise ValueError("predict_proba's index is not 0, 1, 2...; return the rows in their order")
    scores = np.asarray(predicted, np.float32)
    if scores.shape not in ((n_rows,), (n_rows, 1), (n_rows, 2)):
        raise ValueError(f"predict_proba gave the shape {scores.shape} for {n_rows} rows")
    if not ((scores >= 0) & (scores <= 1)).all():
        raise ValueError("predict_proba gave values that are not probabilities from 0 to 1")
    return scores.reshape(n_rows, -1)[:, -1].copy()


@cache
def _versions() -> str:
    libraries = {name: version(name) for name in ("torch", "numpy", "pandas")}
    return json.dumps({"fairbench": __version__, "python": platform.python_version(), **libraries})
