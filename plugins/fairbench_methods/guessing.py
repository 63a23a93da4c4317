"""Estimating hidden attributes from the features."""

from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression

from fairbench.plugin import TrainingData
from fairbench_methods.backbones.gbdt import REPEATABLE

Shares = NDArray[np.float64]
"""A probability for each row and group."""
LINEAR_ROWS = 3000


def deal_folds(data: TrainingData, count: int) -> NDArray[np.int64]:
    """A fold for each known row, with each group spread evenly, and −1 for the other rows."""
    known = np.random.default_rng(data.seed).permutation(np.flatnonzero(data.known))
    folds = np.full(len(data.y), -1)
    folds[known[np.argsort(data.attribute[known], kind="stable")]] = np.arange(len(known)) % count
    return folds


class GroupModel:
    """p(a | x): a logistic regression, and small trees on what it leaves. One for each fold."""

    def __init__(self, data: TrainingData, folds: int = 2) -> None:
        self.n_groups, self.shift = data.n_groups, np.zeros(data.n_groups)
        fold = deal_folds(data, folds)
        rows = [np.flatnonzero(data.known & (fold != each)) for each in range(folds)]
        self._members = [self._fit(data.x[each], data.attribute[each]) for each in rows]
        self.logits = np.zeros((len(data.y), data.n_groups))
        """For the training rows, from the members that did not see them."""
        for index, member in enumerate(self._members):
            for mask, share in ((fold == index, 1), (fold < 0, 1 / folds)):
                if mask.any():
                    self.logits[mask] += share * self._logits(member, data.x[mask])

    @property
    def on_training_rows(self) -> Shares:
        return np.asarray(softmax(self.logits + self.shift, axis=1))

    def __call__(self, x: NDArray[Any]) -> Shares:
        logits = np.mean([self._logits(member, x) for member in self._members], axis=0)
        return np.asarray(softmax(logits + self.shift, axis=1))

    def _fit(self, x: NDArray[Any], group: NDArray[np.int64]) -> tuple[Any, Any]:
        # One row of zeros for every group, so that none is absent from a fold.
        few = np.random.default_rng(0).permutation(len(x))[:LINEAR_ROWS]
        padded = np.r_[x[few], np.zeros((self.n_groups, x.shape[1]), x.dtype)]
        linear = LogisticRegression(C=0.7, tol=1e-3, max_iter=500)
        linear.fit(padded, np.r_[group[few], np.arange(self.n_groups)])
        if len(x) < 500:
            return linear, None
        start = self._linear_logits(linear, x)
        options: dict[str, Any] = REPEATABLE | {"num_leaves": 8, "lambda_l2": 10, "max_bin": 63}
        if self.n_groups == 2:
            options, start = options | {"objective": "binary"}, start[:, 1] - start[:, 0]
        else:
            options |= {"objective": "multiclass", "num_class": self.n_groups}
        trees = int(min(60, np.sqrt(len(x)) / 2))
        return linear, lightgbm.train(options, lightgbm.Dataset(x, group, init_score=start), trees)

    def _logits(self, member: tuple[Any, Any], x: NDArray[Any]) -> Shares:
        linear, trees = member
        logits = self._linear_logits(linear, x)
        if trees is not None:
            added = trees.predict(x, raw_score=True, num_threads=1).reshape(len(x), -1)
            logits[:, -added.shape[1] :] += added
        return np.asarray(log_softmax(logits, axis=1))

    def _linear_logits(self, linear: Any, x: NDArray[Any]) -> Shares:
        logits = np.zeros((len(x), self.n_groups))
        logits[:, -len(linear.coef_) :] = x @ linear.coef_.T + linear.intercept_
        return logits


def memberships(data: TrainingData) -> Shares:
    """One-hot where the attribute is known, and estimated elsewhere."""
    shares = np.eye(data.n_groups)[data.attribute]
    if not data.known.all():
        shares[~data.known] = GroupModel(data).on_training_rows[~data.known]
    return shares
