"""Each group's flip rates, from how its labels differ from others' with the same features.

With q(x) = p(a | x) and g(x) = p(ỹ | x), a group's observed label is low_a + slope_a · f(x) on
average, so ỹ − g(x) is a linear function of 1[a] − q(x) and of that times f(x). Regressing one
residual on the others, as in double machine learning, is insensitive to small errors in g and q.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chi2

SIGNIFICANCE = 0.001
LEAST_RATE = 0.1
"""Smaller rates are also what a group's real, direct effect on the label looks like."""
LEAST_SLOPE = 0.2
PRIOR_SPREAD = 0.3
"""How far groups' rates are expected to differ. It steadies what few rows cannot tell."""


class Flips(NamedTuple):
    up: NDArray[np.float64]
    """For each group, P(ỹ = 1 | y = 0)."""
    down: NDArray[np.float64]
    """For each group, P(ỹ = 0 | y = 1)."""

    @property
    def found(self) -> bool:
        return bool(self.up.any() or self.down.any())


def estimate_flips(
    y: NDArray[Any], members: NDArray[Any], shares: NDArray[Any], g: NDArray[Any]
) -> Flips:
    """From the known rows, with `shares` and `g` from models that did not see them.

    Flips that all groups share cannot be told from uncertainty, so the least rate is taken as 0.
    """
    n_groups = members.shape[1]
    none = flips = Flips(np.zeros(n_groups), np.zeros(n_groups))
    surprise = members - shares
    for _ in range(6):
        f = np.clip((g - shares @ flips.up) / (shares @ (1 - flips.up - flips.down)), 0, 1)[:, None]
        design = np.c_[surprise * (1 - f), -surprise * f]
        spread = flips.up + (1 - flips.up - flips.down) * f
        weight = 1 / ((shares * spread * (1 - spread)).sum(1) + 0.05)
        prior = np.eye(2 * n_groups) / PRIOR_SPREAD**2
        inverse = np.linalg.inv(design.T @ (weight[:, None] * design) + prior)
        rates = inverse @ design.T @ (weight * (y - g))
        up, down = (each - each.min() for each in np.split(rates, 2))
        shrink = np.minimum(1, (1 - LEAST_SLOPE) / np.maximum(up + down, 1e-9))
        flips = Flips(up * shrink, down * shrink)
    scores = design * (weight * (y - g - design @ rates))[:, None]
    covariance = inverse @ scores.T @ scores @ inverse
    wald = rates @ np.linalg.pinv(covariance, 1e-8, hermitian=True) @ rates
    is_real = chi2.sf(wald, 2 * (n_groups - 1)) < SIGNIFICANCE
    return flips if is_real and np.max(flips) >= LEAST_RATE else none
