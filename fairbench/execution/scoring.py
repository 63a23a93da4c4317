"""From a training's outcome to the rows that are stored for its runs."""

import json
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairbench.data.measuring import Measured, is_collapsed, measure
from fairbench.data.protocol import PROBED_ROWS, Split, Truth, observe, shuffled, split_rows
from fairbench.data.resampling import resample
from fairbench.data.scenario import Scenario
from fairbench.data.streams import stream
from fairbench.execution.outcome import Outcome
from fairbench.planning.datasets import Source
from fairbench.planning.plan import Plan, Run
from fairbench.plugin import Predictions, Representation
from fairbench.results.manifest import FORMAT_VERSION
from fairbench.results.tables import DEVIATION

Key = tuple[str, str, str]
"""A row's run, split and metric."""


def view_of(split: str, plan: Plan) -> str:
    return plan.manifest.select.view if split == "validation" else "clean"


class Scorer:
    """Scores the runs of one training."""

    def __init__(self, outcome: Outcome, plan: Plan, stored: Container[Key]) -> None:
        self._outcome, self._plan, self._stored = outcome, plan, stored
        self._representations: dict[object, Representation] = {}

    def rows(self, run: Run) -> Iterator[dict[str, Any]]:
        """The run's rows that are not stored yet."""
        common = _describe_run(run) | self._outcome.provenance
        for split in self._plan.manifest.scored_splits:
            metrics = [m for m in self._plan.metrics if (run.id, split, m.name) not in self._stored]
            if not metrics:
                continue
            predictions, status = self._predictions(run, split)
            for metric in metrics:
                failure = Measured(None, self._outcome.error or "")
                measured = measure(metric, predictions) if predictions else failure
                low, high = measured.interval
                # Only a fixed split's draws are the same for every seed, and so can be paired.
                is_paired = split == "test" and not run.source.data.redraws_test
                yield common | {
                    "status": status,
                    "split": split,
                    "view": view_of(split, self._plan),
                    "metric": metric.name,
                    "metric_version": metric.version,
                    "value": measured.value,
                    "note": measured.note or None,
                    "low": low,
                    "high": high,
                    "by_group": json.dumps([each._asdict() for each in measured.by_group]),
                    "draws": _deviations(measured) if is_paired else None,
                }

    def _predictions(self, run: Run, split: str) -> tuple[Predictions | None, str]:
        if self._outcome.error is not None:
            return None, "failed"
        data = run.source.data
        parts, observed = _draw(run.source, run.scenario, run.seed)
        is_observed = view_of(split, self._plan) == "observed"
        truth = observed if is_observed else Truth(data.label, data.attribute)
        y, attribute = (column[getattr(parts, split)] for column in truth)
        seed = 0 if split == "test" and not data.redraws_test else run.seed
        representation = None
        if (values := self._outcome.representations.get(split)) is not None and values.size:
            sample = shuffled(parts, split)[:PROBED_ROWS]
            # One object for equal rows, so that a metric can remember its work.
            representation = self._representations.setdefault(
                (split, attribute.tobytes()),
                Representation(values[: len(sample)], attribute[sample], sample),
            )
        predictions = Predictions(
            y,
            run.setting.rescore(self._outcome.scores[split]),
            attribute,
            data.groups,
            _resamples(attribute.tobytes(), split, seed),
            representation,
        )
        for array in (y, attribute, predictions.score, predictions.predicted):
            array.flags.writeable = False
        positive_share = float(observed.label[parts.train].mean())
        return predictions, "collapsed" if is_collapsed(predictions, positive_share) else "ok"


def _deviations(measured: Measured) -> bytes | None:
    if measured.draws is None or measured.value is None:
        return None
    return (measured.draws - measured.value).astype(DEVIATION).tobytes()


@lru_cache(maxsize=16)
def _draw(source: Source, scenario: Scenario, seed: int) -> tuple[Split, Truth]:
    rows = split_rows(source.data, seed)
    return rows, observe(source.data, rows, scenario, seed)


@lru_cache(maxsize=3)
def _resamples(attribute: bytes, split: str, seed: int) -> NDArray[np.float32]:
    return resample(np.frombuffer(attribute, np.int64), stream(seed, f"bootstrap {split}"))


def _describe_run(run: Run) -> dict[str, Any]:
    return {
        "run_id": run.id,
        "method": run.setting.method.name,
        "backbone": run.setting.backbone_name,
        "params": json.dumps(run.setting.values),
        "scenario": json.dumps(run.scenario._asdict()),
        **run.scenario._asdict(),
        "seed": run.seed,
        **names_of(run),
        "dataset_params": json.dumps(run.source.params),
        "dataset_id": run.source.id,
        "setting_id": run.setting.id,
        "training_id": run.training.id,
        "data_hash": run.source.data.digest,
        "format_version": FORMAT_VERSION,
    }


def names_of(run: Run) -> dict[str, Any]:
    """The columns that follow the suite rather than the training."""
    return {"dataset": run.source.label, "label": run.label, "current": True}
