"""Judging one set of predictions."""

from math import isfinite

import numpy as np

from fairbench.errors import describe
from fairbench.plugin import MetricSpec, Predictions, Score, Undefined

METRIC_ERROR = "the metric raised "


def is_collapsed(predictions: Predictions, positive_share: float) -> bool:
    """Whether the rarer predicted class is under a tenth of that class's training share."""
    rate = float(np.mean(predictions.predicted))
    return rate < positive_share / 10 if rate < 0.5 else 1 - rate < (1 - positive_share) / 10


def measure(metric: MetricSpec, predictions: Predictions) -> tuple[float | None, str]:
    try:
        score = metric.load()(predictions)
        value, note = score if isinstance(score, Score) else (score, "")
        return (float(value), note) if isfinite(value) else (None, f"the metric gave {value}")
    except Undefined as reason:
        return None, str(reason)
    except Exception as error:
        return None, METRIC_ERROR + describe(error)
