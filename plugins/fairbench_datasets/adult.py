"""UCI Adult: 32,561 training and 16,281 test rows, shipped in the package."""

from pathlib import Path

import pandas as pd

from fairbench.plugin import Table
from fairbench_datasets import AdultParams

COLUMNS = [
    "age",
    "workclass",
    "fnlwgt",
    "education",
    "education-num",
    "marital-status",
    "occupation",
    "relationship",
    "race",
    "sex",
    "capital-gain",
    "capital-loss",
    "hours-per-week",
    "native-country",
    "income",
]


def load(params: AdultParams) -> Table:
    train, test = _read("adult.data.xz"), _read("adult.test.xz")
    rows = pd.concat([train, test], ignore_index=True)
    return Table(
        features=rows.drop(
            columns=["income"] if params.sensitive_as_feature else ["income", "sex"]
        ),
        # The test file's labels end in a dot.
        label=rows["income"].str.startswith(">50K").astype(int),
        attribute=rows["sex"],
        protected="Female",
        test=pd.Series(rows.index >= len(train)),
    )


def _read(name: str) -> pd.DataFrame:
    path = Path(__file__).parent / "data" / name
    return pd.read_csv(path, names=COLUMNS, skipinitialspace=True, na_values="?", comment="|")
