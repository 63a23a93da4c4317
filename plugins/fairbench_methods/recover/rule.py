"""The most accurate decision rule within the budgets.

Without the attribute, that rule moves each row's threshold by a linear function of q(x) for a
parity budget, and of f(x) · q(x) for an opportunity budget. This finds the coefficients.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from fairbench_methods.recover.gaps import GroupRates

Array = NDArray[Any]
SOFTNESS = 0.02


class Budget(NamedTuple):
    name: str
    limit: float
    rates: GroupRates


def basis(f: Array, shares: Array) -> Array:
    return np.hstack([shares, f[:, None] * shares])


def margins(f: Array, shares: Array, coefficients: Array) -> Array:
    """Positive where the rule predicts 1."""
    return np.asarray(f - 0.5 + basis(f, shares) @ coefficients)


def fit_rule(f: Array, shares: Array, budgets: Sequence[Budget], caution: float) -> Array:
    """Aim `caution` standard errors inside each budget, but no more than half way to zero."""
    coefficients = np.zeros(2 * shares.shape[1])
    free = np.arange(len(coefficients))
    if [each.name for each in budgets] == ["dp_gap"]:
        free = free[: shares.shape[1]]
    slack = np.zeros(len(budgets))
    for _ in range(4):
        own = margins(f, shares, coefficients)
        gaps, errors = np.array([each.rates.gap(own > 0) for each in budgets]).T
        limits = np.array([each.limit for each in budgets])
        aims = np.maximum(limits - caution * errors, limits / 2)
        if coefficients.any():
            # The search sees softened decisions, whose gaps differ a little from the real ones.
            slack = np.array([each.rates.gap(expit(own / SOFTNESS))[0] for each in budgets]) - gaps
        if (gaps <= aims + 1e-4).all() and (not coefficients.any() or (aims - gaps).min() < 0.002):
            break
        start, aims = coefficients[free], np.maximum(aims + slack - 2e-4, 0)
        coefficients[free] = _search(f, basis(f, shares)[:, free], budgets, aims, start)
    return coefficients


def _search(f: Array, terms: Array, budgets: Sequence[Budget], aims: Array, start: Array) -> Array:
    """The unknowns are the coefficients and, for each budget, the floor of its groups' rates."""
    size, n_groups = len(start), budgets[0].rates.weights.shape[1]
    readouts = np.column_stack([(1 - 2 * f) / len(f), *(each.rates.weights for each in budgets)])
    floors = np.repeat(np.eye(len(budgets)), n_groups, axis=0)
    remembered: dict[bytes, tuple[Array, Array]] = {}

    def measure(point: Array) -> tuple[Array, Array]:
        """The loss and the rates above their floors, and their derivatives."""
        if point.tobytes() not in remembered:
            soft = expit((f - 0.5 + terms @ point[:size]) / SOFTNESS)
            slopes = (readouts.T * (soft * (1 - soft) / SOFTNESS)) @ terms
            lowered = np.vstack([np.zeros(len(budgets)), floors])
            remembered[point.tobytes()] = (
                soft @ readouts - lowered @ point[size:],
                np.c_[slopes, -lowered],
            )
        return remembered[point.tobytes()]

    within = {
        "type": "ineq",
        "fun": lambda at: np.r_[measure(at)[0][1:], floors @ aims - measure(at)[0][1:]],
        "jac": lambda at: np.r_[measure(at)[1][1:], -measure(at)[1][1:]],
    }
    first = [each.rates(f - 0.5 + terms @ start > 0).min() for each in budgets]
    found = minimize(
        lambda at: (measure(at)[0][0], measure(at)[1][0].copy()),
        np.r_[start, first],
        jac=True,
        method="SLSQP",
        bounds=[(-3, 3)] * size + [(-1, 1)] * len(budgets),
        constraints=within,
        options={"maxiter": 60, "ftol": 1e-6},
    )
    return np.asarray(found.x[:size])
