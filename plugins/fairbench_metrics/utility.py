"""Metrics of the task. Each gives a value for each draw, overall and by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairbench.plugin import Predictions, Rankings, Score, Undefined
from fairbench_metrics import ranking
from fairbench_metrics.gaps import left_out, names, present_groups


def accuracy(rows: Predictions) -> Score:
    """P(ŷ = y)."""
    return _share("accuracy", rows.counts[:, 0, 0] + rows.counts[:, 1, 1], rows)


def positive_rate(rows: Predictions) -> Score:
    """P(ŷ = 1)."""
    return _share("positive_rate", rows.counts[:, :, 1].sum(1), rows)


def auc(rows: Predictions | Rankings) -> Score:
    """P(a positive row scores above a negative one), with ties counted as half."""
    if isinstance(rows, Rankings):
        return ranking.auc(rows)
    overall = area(rows.y == 1, rows.score, rows.weights)
    if np.isnan(overall[0]):
        raise Undefined("all rows have the same label")
    return Score(overall, by_group={"auc": _areas(rows)})


def auc_gap(rows: Predictions | Rankings) -> Score:
    """The largest group's AUC minus the smallest."""
    present = present_groups(rows)
    areas = ranking.auc(rows).by_group["auc"] if isinstance(rows, Rankings) else _areas(rows)
    if lacking := names(rows, present & np.isnan(areas[:, 0])):
        raise Undefined(f"all rows have the same label in group {lacking}")
    return Score(np.ptp(areas[present], axis=0), left_out(rows), {"auc": areas})


def _share(name: str, hits: NDArray[np.float64], rows: Predictions) -> Score:
    sizes = rows.counts.sum((1, 2))
    return Score(hits.sum(0) / sizes.sum(0), by_group={name: (hits / sizes)[:-1]})


def _areas(rows: Predictions) -> NDArray[np.float64]:
    groups = (rows.attribute == group for group in range(len(rows.groups)))
    return np.array([area(rows.y[at] == 1, rows.score[at], rows.weights[at]) for at in groups])


def area(
    is_positive: NDArray[np.bool_], score: NDArray[Any], weights: NDArray[np.float32]
) -> NDArray[np.float64]:
    """The AUC of each draw, and NaN where it has one label only."""
    positives, negatives = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
    negatives = negatives[np.argsort(score[negatives])]
    below = np.zeros((1 + len(negatives), weights.shape[1]), np.float32)
    np.cumsum(weights[negatives], axis=0, out=below[1:])
    beaten = below[score[negatives].searchsorted(score[positives], "left")]
    not_lost_to = below[score[negatives].searchsorted(score[positives], "right")]
    wins = (weights[positives] * (beaten + not_lost_to)).sum(0, dtype=np.float64) / 2
    areas: NDArray[np.float64] = wins / weights[positives].sum(0, dtype=np.float64) / below[-1]
    return areas
