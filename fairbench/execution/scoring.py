"""From a training's scores to the rows of `runs/`."""

import json
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any

from fairbench.data.measuring import is_collapsed, measure
from fairbench.data.protocol import Split, Truth, observe, split_rows
from fairbench.data.scenario import Scenario
from fairbench.execution.outcome import Outcome
from fairbench.planning.datasets import Source
from fairbench.planning.plan import Plan, Run
from fairbench.plugin import Predictions
from fairbench.results.manifest import FORMAT_VERSION

Key = tuple[str, str, str]
"""A row's run, split and metric."""


def view_of(split: str, plan: Plan) -> str:
    return plan.manifest.select.view if split == "validation" else "clean"


def result_rows(
    run: Run, outcome: Outcome, plan: Plan, stored: Container[Key]
) -> Iterator[dict[str, Any]]:
    """The run's rows that are not stored yet."""
    common = _describe_run(run) | outcome.provenance
    data = run.source.data
    rows, observed = _draw(run.source, run.scenario, run.seed)
    for split in plan.manifest.scored_splits:
        view = view_of(split, plan)
        predictions, status = None, "failed"
        if outcome.error is None:
            truth = observed if view == "observed" else Truth(data.label, data.attribute)
            y, attribute = (column[getattr(rows, split)] for column in truth)
            predictions = Predictions(y, outcome.scores[split], attribute, data.groups)
            for array in (y, attribute, predictions.score, predictions.predicted):
                array.flags.writeable = False
            positive_share = float(observed.label[rows.train].mean())
            status = "collapsed" if is_collapsed(predictions, positive_share) else "ok"
        for metric in plan.metrics:
            if (run.id, split, metric.name) in stored:
                continue
            value, note = measure(metric, predictions) if predictions else (None, outcome.error)
            yield common | {
                "status": status,
                "split": split,
                "view": view,
                "metric": metric.name,
                "metric_version": metric.version,
                "value": value,
                "note": note or None,
            }


@lru_cache(maxsize=16)
def _draw(source: Source, scenario: Scenario, seed: int) -> tuple[Split, Truth]:
    rows = split_rows(source.data, seed)
    return rows, observe(source.data, rows, scenario, seed)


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
