"""Differences between groups. All rest on `group_rates`."""

import numpy as np
from numpy.typing import NDArray

from fairbench.plugin import UNKNOWN, Predictions, Score, Undefined


def group_rates(rows: Predictions, label: int | None = None) -> NDArray[np.float64]:
    """P(ŷ = 1 | group), or P(ŷ = 1 | group, y = label), for each group that has rows."""
    known = rows.attribute != UNKNOWN
    present = np.bincount(rows.attribute[known], minlength=len(rows.groups)) > 0
    if present.sum() < 2:
        raise Undefined("fewer than two groups have rows with a known attribute")
    counted = known if label is None else known & (rows.y == label)
    sizes = np.bincount(rows.attribute[counted], minlength=len(rows.groups))
    if empty := _names(rows, present & (sizes == 0)):
        raise Undefined(f"no {'positive' if label else 'negative'} rows in group {empty}")
    hits = np.bincount(rows.attribute[counted & rows.predicted], minlength=len(rows.groups))
    return hits[present] / sizes[present]


def dp_gap(rows: Predictions) -> Score:
    """max P(ŷ = 1 | a) − min P(ŷ = 1 | a), over groups a."""
    return _score(np.ptp(group_rates(rows)), rows)


def dp_ratio(rows: Predictions) -> Score:
    """min P(ŷ = 1 | a) / max P(ŷ = 1 | a), over groups a."""
    rates = group_rates(rows)
    if not rates.any():
        raise Undefined("no row of any group is predicted positive")
    return _score(rates.min() / rates.max(), rows)


def opp_gap(rows: Predictions) -> Score:
    """max P(ŷ = 1 | a, y = 1) − min P(ŷ = 1 | a, y = 1), over groups a."""
    return _score(np.ptp(group_rates(rows, label=1)), rows)


def odds_gap(rows: Predictions) -> Score:
    """The larger of the gaps in true and in false positive rate, so that they cannot cancel."""
    return _score(max(np.ptp(group_rates(rows, label)) for label in (1, 0)), rows)


def _score(value: float, rows: Predictions) -> Score:
    known = rows.attribute[rows.attribute != UNKNOWN]
    notes = []
    if left_out := len(rows.y) - len(known):
        notes.append(f"{left_out} of {len(rows.y)} rows have no attribute and are left out")
    if absent := _names(rows, np.bincount(known, minlength=len(rows.groups)) == 0):
        notes.append(f"no rows in group {absent}")
    return Score(float(value), "; ".join(notes))


def _names(rows: Predictions, mask: NDArray[np.bool_]) -> str:
    return ", ".join(rows.groups[index] for index in np.flatnonzero(mask))
