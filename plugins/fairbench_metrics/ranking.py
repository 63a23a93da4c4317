"""Means over impressions. Tied candidates count as they would on average in a random order."""

import numpy as np
from numpy.typing import NDArray

from fairbench.plugin import Rankings, Score

Values = NDArray[np.float64]


def auc(rows: Rankings) -> Score:
    """P(a clicked candidate scores above an unclicked one of the same impression)."""
    clicks, sizes = _sum(rows, np.ones(len(rows.score))), np.bincount(rows.impression)
    best, worst = rows.ranks
    above = _sum(rows, (best + worst) / 2) - clicks * (clicks + 1) / 2
    return _mean("auc", 1 - above / (clicks * (sizes - clicks)), rows)


def mrr(rows: Rankings) -> Score:
    """The mean of 1 / rank over an impression's clicks, as in MIND's own evaluation."""
    gains = 1 / np.arange(1, rows.ranks[1].max() + 1)
    return _mean("mrr", _gained(rows, gains) / _sum(rows, np.ones(len(rows.score))), rows)


def ndcg_at(rows: Rankings, k: int) -> Score:
    """Σ 1 / log₂(1 + rank) over clicks in the top k, divided by its largest possible value."""
    ranks = np.arange(1, rows.ranks[1].max() + 1)
    gains = (ranks <= k) / np.log2(1 + ranks)
    clicks = _sum(rows, np.ones(len(rows.score))).astype(np.intp)
    return _mean(f"ndcg_at_{k}", _gained(rows, gains) / np.cumsum(gains)[clicks - 1], rows)


def _gained(rows: Rankings, gains: Values) -> Values:
    (best, worst), totals = rows.ranks, np.r_[0, np.cumsum(gains)]
    return _sum(rows, (totals[worst] - totals[best - 1]) / (worst - best + 1))


def _sum(rows: Rankings, values: Values) -> Values:
    """Over each impression's clicks."""
    return np.asarray(np.bincount(rows.impression, values * rows.clicked), np.float64)


def _mean(name: str, values: Values, rows: Rankings) -> Score:
    members = np.vstack([rows.attribute == np.c_[: len(rows.groups)], rows.attribute < np.inf])
    totals, sizes = (
        (members * np.bincount(rows.user, each, len(rows.attribute))) @ rows.weights
        for each in (values, None)
    )
    return Score((totals / sizes)[-1], by_group={name: (totals / sizes)[:-1]})
