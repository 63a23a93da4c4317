"""Features as a matrix, with every statistic taken from the training rows."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def encode(features: pd.DataFrame, train: NDArray[np.intp]) -> NDArray[np.float32]:
    blocks = [
        _standardise(column, train)
        if pd.api.types.is_numeric_dtype(column)
        else _one_hot(column, train)
        for _, column in features.items()
    ]
    return np.concatenate(blocks, axis=1, dtype=np.float32)


def _standardise(column: "pd.Series[Any]", train: NDArray[np.intp]) -> NDArray[Any]:
    """Missing values take the mean, and a second column marks them."""
    values = column.to_numpy(np.float64, na_value=np.nan)
    missing = np.isnan(values)
    seen = values[train][~missing[train]]
    if not seen.size:
        return np.zeros((len(values), 1))
    scaled = np.where(missing, 0, (values - seen.mean()) / (seen.std() or 1))
    return np.column_stack([scaled, missing] if missing[train].any() else [scaled])


def _one_hot(column: "pd.Series[Any]", train: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Missing is a category of its own. One that training never saw is all zeros."""
    codes, _ = pd.factorize(column, use_na_sentinel=False)
    return np.equal.outer(codes, pd.unique(codes[train]))
