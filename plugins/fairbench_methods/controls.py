"""Controls that know nothing of fairness, and that a fair method has to beat."""

import numpy as np
from numpy.typing import NDArray

from fairbench.plugin import Params, TrainingData


class Constant:
    def __init__(self, params: Params) -> None:
        self.share = np.nan

    def fit(self, train: TrainingData) -> None:
        self.share = float(train.y.mean())

    def predict_proba(self, x: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.full(len(x), self.share, np.float32)


def move_threshold(score: NDArray[np.float32], threshold: float) -> NDArray[np.float32]:
    """Scale the odds so that `threshold` comes to lie at 0.5."""
    for_, against = score * np.float64(1 - threshold), (1 - score) * np.float64(threshold)
    return np.asarray(for_ / (for_ + against), np.float32)
