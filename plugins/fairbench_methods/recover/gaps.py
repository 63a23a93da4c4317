"""Groups' rates from all rows, with the known ones correcting the guesses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

Array = NDArray[Any]


def known_shares(members: Array, shares: Array) -> Array:
    """For each group, the share of its rows whose attribute is known.

    Groups are taken to be hidden alike, unless the hidden rows clearly look like other groups
    than the known ones do; their mix then follows from the mean guess, as in label-shift methods.
    """
    known = members.any(1)
    alike = np.full(members.shape[1], known.mean())
    if (~known).sum() < 2:
        return alike
    error = np.sqrt(shares.var(0) * (1 / known.sum() + 1 / (~known).sum())) + 1e-9
    if (np.abs(shares[known].mean(0) - shares[~known].mean(0)) < 3.5 * error).all():
        return alike
    counts = members.sum(0)
    mix = nnls((shares.T @ members) / counts, shares[~known].mean(0))[0]
    return np.asarray(counts / (counts + (~known).sum() * mix / mix.sum()))


class GroupRates:
    """P(ŷ = 1 | a) among the rows that `counts` weights, by augmented inverse weighting.

    Every row counts by its guessed groups, and each known row adds its error, scaled up.
    """

    def __init__(self, members: Array, guessed: Array, known: Array, counts: Array) -> None:
        scale = members @ (1 / known)
        weights = counts * (guessed + scale[:, None] * (members - guessed))
        self.weights = weights / np.maximum(weights.sum(0), 1e-9)
        self.totals = (counts * members).sum(0)

    def __call__(self, decisions: Array) -> Array:
        return np.asarray(decisions @ self.weights)

    def gap(self, decisions: Array) -> tuple[float, float]:
        """The largest rate minus the smallest, and its standard error."""
        rates = self(decisions)
        influence = self.weights * (decisions[:, None] - rates)
        error = np.linalg.norm(influence[:, rates.argmax()] - influence[:, rates.argmin()])
        return float(np.ptp(rates)), float(error)
