"""Histories and splits by time."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairbench.plugin import NO_ITEM
from fairbench_datasets.clicks.params import NewsParams

Times = NDArray[Any]
TEST_SHARE, VALIDATION_SHARE = 0.2, 0.1


def histories(
    clicks: pd.DataFrame, user: NDArray[Any], time: Times, length: int
) -> NDArray[np.int32]:
    """For each user and time, the latest strictly earlier `clicks` (user, time, item)."""
    clicks = clicks.drop_duplicates().sort_values(["user", "time"], kind="stable")
    moments = np.unique(np.r_[clicks["time"].to_numpy(), time])
    keys = clicks["user"].to_numpy(np.int64) * len(moments) + moments.searchsorted(clicks["time"])
    own = user.astype(np.int64) * len(moments)
    end = keys.searchsorted(own + moments.searchsorted(time))
    start = np.maximum(keys.searchsorted(own), end - length)
    items = np.append(clicks["item"].to_numpy(np.int32), np.int32(NO_ITEM))
    history = np.empty((len(user), length), np.int32)
    for column in range(length):
        history[:, column] = items[np.where(start + column < end, start + column, -1)]
    return history


def split_at_a_moment(time: Times, params: NewsParams) -> dict[str, Any]:
    """The masks `validation` and `test`, and notes. Impressions of one moment stay together."""
    start = _start_of_last(time, TEST_SHARE)
    if params.test_from:
        # As for the log's own times, one without a zone is taken as UTC.
        start = pd.to_datetime(params.test_from, utc=True).tz_localize(None).to_datetime64()
    elif params.test_days:
        start = time.max() - np.timedelta64(round(params.test_days * 86_400), "s")
    test = time >= start
    earlier = start if test.all() else _start_of_last(time[~test], VALIDATION_SHARE)
    notes = {
        "validation from": str(pd.Timestamp(earlier)),
        "test from": str(pd.Timestamp(start)),
    }
    return {"validation": ~test & (time >= earlier), "test": test, "notes": notes}


def split_within_users(user: NDArray[Any], time: Times) -> dict[str, Any]:
    """Each user's latest fifth is for testing, and the latest tenth of the rest for validation."""
    place = pd.Series(time).groupby(user).rank(method="min", pct=True).to_numpy()
    test = place > 1 - TEST_SHARE
    return {"validation": ~test & (place > (1 - TEST_SHARE) * (1 - VALIDATION_SHARE)), "test": test}


def _start_of_last(time: Times, share: float) -> Any:
    return np.sort(time)[-max(1, round(share * len(time)))]
