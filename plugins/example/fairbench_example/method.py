"""A starting point: remove the directions in which the known groups' means differ."""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from fairbench.plugin import TrainingData

from . import MethodParams


class Method:
    def __init__(self, params: MethodParams) -> None:
        self.strength = params.strength
        self.model = LogisticRegression(max_iter=500)

    def fit(self, train: TrainingData) -> None:
        # train.attribute is -1 wherever train.known is false.
        groups = np.unique(train.attribute[train.known])
        means = np.array([train.x[train.attribute == group].mean(0) for group in groups])
        self.directions = np.linalg.qr((means[1:] - means[0]).T)[0]
        self.model.fit(self.transform(train.x), train.y)
        self.plain = LogisticRegression(max_iter=500).fit(train.x, train.y)

    def predict_proba(self, x: NDArray[np.float32]) -> NDArray[np.float64]:
        fair = self.model.predict_proba(self.transform(x))
        return self.strength * fair + (1 - self.strength) * self.plain.predict_proba(x)

    def transform(self, x: NDArray[np.float32]) -> NDArray[np.float32]:
        return x - x @ self.directions @ self.directions.T
