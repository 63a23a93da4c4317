"""ProPublica's COMPAS data, with ProPublica's own filter: 6,172 defendants."""

from pathlib import Path

import pandas as pd

from fairbench.plugin import Table
from fairbench_datasets import CompasParams
from fairbench_datasets.groups import against_the_rest, without_sensitive

FEATURES = [
    *("sex", "race", "age", "age_cat", "c_charge_degree"),
    *("priors_count", "juv_fel_count", "juv_misd_count", "juv_other_count"),
]
FILTERS = ["days_b_screening_arrest", "is_recid", "score_text"]


def load(params: CompasParams, path: Path) -> Table:
    # Names and birth dates are in the file too, and are never read.
    rows = pd.read_csv(path, usecols=list({*FEATURES, *FILTERS, params.target}))
    rows = rows[
        rows["days_b_screening_arrest"].between(-30, 30)
        & (rows["is_recid"] != -1)
        & (rows["c_charge_degree"] != "O")
        & rows["score_text"].notna()
    ].reset_index(drop=True)
    traits = pd.DataFrame(
        {"sex": rows["sex"] == "Male", "race": rows["race"] == "African-American"}
    )
    sensitive = params.sensitive.split("+")
    protected = "Black male" if "sex" in sensitive else "Black"
    return Table(
        features=without_sensitive(rows[FEATURES], sensitive, params),
        label=rows[params.target],
        attribute=against_the_rest(traits[sensitive].all(axis=1), protected),
        protected=protected,
        favourable=params.favourable,
        test=0.1,
        traits=traits[sensitive],
    )
