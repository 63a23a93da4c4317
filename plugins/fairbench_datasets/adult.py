"""UCI Adult: 32,561 training and 16,281 test rows, shipped in the package."""

from pathlib import Path

import pandas as pd

from fairbench.plugin import Table
from fairbench_datasets import AdultParams
from fairbench_datasets.groups import against_the_rest, without_sensitive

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
    rows = _read("adult.data.xz")
    test: pd.Series[bool] | float = 0.1
    if params.preparation == "dbrf":
        rows = _as_dbrf(rows)
    else:
        n_train = len(rows)
        rows = pd.concat([rows, _read("adult.test.xz")], ignore_index=True)
        test = pd.Series(rows.index >= n_train)
    if not params.relationship:
        rows = rows.drop(columns="relationship", errors="ignore")
    attribute, protected, traits = rows["sex"], "Female", None
    if params.sensitive == "sex+race":
        traits = pd.DataFrame({"sex": rows["sex"] == "Female", "race": rows["race"] != "White"})
        protected = "non-white female"
        attribute = against_the_rest(traits.all(axis=1), protected)
    return Table(
        features=without_sensitive(
            rows.drop(columns="income"), params.sensitive.split("+"), params
        ),
        # The test file's labels end in a dot.
        label=rows["income"].str.startswith(">50K").astype(int),
        attribute=attribute,
        protected=protected,
        favourable=1,
        test=test,
        traits=traits,
    )


def _as_dbrf(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.dropna(subset=["workclass", "occupation"]).reset_index(drop=True)
    rows["native-country"] = against_the_rest(rows["native-country"] == "United-States", "US")
    # education-num repeats education, and relationship gives sex away.
    return rows.drop(columns=["fnlwgt", "education", "relationship"])


def _read(name: str) -> pd.DataFrame:
    path = Path(__file__).parent / "data" / name
    return pd.read_csv(path, names=COLUMNS, skipinitialspace=True, na_values="?", comment="|")
