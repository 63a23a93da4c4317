"""The DBRF paper's synthetic data (its Appendix C)."""

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import multivariate_normal

from fairbench.plugin import Table
from fairbench_datasets import SyntheticParams
from fairbench_datasets.groups import against_the_rest, without_sensitive

POSITIVE = multivariate_normal([2, 2], [[5, 1], [1, 5]])
NEGATIVE = multivariate_normal([-2, -2], [[10, 1], [1, 3]])


def load(params: SyntheticParams) -> Table:
    random = np.random.default_rng(params.data_seed)
    label = np.arange(params.rows) % 2
    # Cholesky factors are unique, so every machine draws the same rows.
    x = random.standard_normal((params.rows, 2))
    for value, each in enumerate((NEGATIVE, POSITIVE)):
        x[label == value] = each.mean + x[label == value] @ np.linalg.cholesky(each.cov).T
    x = x.round(6)
    cos, sin = np.cos(params.angle), np.sin(params.angle)
    rotated = x @ np.array([[cos, -sin], [sin, cos]])
    a = random.random(params.rows) < expit(POSITIVE.logpdf(rotated) - NEGATIVE.logpdf(rotated))
    rows = pd.DataFrame({"x1": x[:, 0], "x2": x[:, 1], "a": a})
    return Table(
        features=without_sensitive(rows, ["a"], params),
        label=pd.Series(label),
        attribute=against_the_rest(rows["a"], "a=1", "a=0"),
        protected="a=1",
        favourable=1,
        test=0.1,
    )
