"""Metrics that ignore the attribute."""

import numpy as np

from fairbench.plugin import Predictions, Undefined


def accuracy(rows: Predictions) -> float:
    """P(ŷ = y)."""
    return float(np.mean(rows.predicted == rows.y))


def positive_rate(rows: Predictions) -> float:
    """P(ŷ = 1)."""
    return float(np.mean(rows.predicted))


def auc(rows: Predictions) -> float:
    """P(a positive row scores above a negative one), with ties counted as half."""
    positives, negatives = rows.score[rows.y == 1], np.sort(rows.score[rows.y == 0])
    if not len(positives) or not len(negatives):
        raise Undefined("all rows have the same label")
    below = np.searchsorted(negatives, positives, "left").sum()
    not_above = np.searchsorted(negatives, positives, "right").sum()
    return float((below + not_above) / (2 * len(positives) * len(negatives)))
