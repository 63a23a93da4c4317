"""Students' real exam results, beside the results that people predicted for them."""

from pathlib import Path
from typing import Any

import pandas as pd

from fairbench.plugin import InputError, Table
from fairbench_datasets import CommonParams
from fairbench_datasets.groups import without_sensitive

NUMBERS = ["studytime", "freetime", "Walc", "goout", "Parents_edu", "absences"]
TRUTH, GUESS = "Pass", "Predicted_Pass_PassFailStrategy"
WORDS: dict[str, dict[str, Any]] = {
    "sex": {"f": "F", "m": "M"},
    "romantic": {"no": "no", "yes": "yes"},
    "reason": {word: word for word in ("course", "home", "other", "reputation")},
    TRUTH: {"false": 0, "true": 1},
    GUESS: {"false": 0, "true": 1},
}
N_ROWS = 856


def load(params: CommonParams, path: Path) -> Table:
    # This file has no published checksum, so its content is checked instead.
    cells = pd.read_csv(
        path, sep=None, engine="python", dtype=str, encoding="utf-8-sig", encoding_errors="replace"
    )
    cells = cells.rename(columns=str.strip).dropna(how="all")
    if absent := [name for name in (*NUMBERS, *WORDS) if name not in cells]:
        raise InputError(f"the first line of {path.name} lacks the columns {', '.join(absent)}.")
    rows = pd.DataFrame({name: _read_column(cells, name) for name in (*NUMBERS, *WORDS)})
    if len(rows) != N_ROWS:
        raise InputError(f"{path.name} has {len(rows)} rows, not the published {N_ROWS}.")
    return Table(
        features=without_sensitive(rows.drop(columns=[TRUTH, GUESS]), ["sex"], params),
        label=rows[TRUTH],
        attribute=rows["sex"],
        protected="M",
        favourable=1,
        test=0.2,
        biased_label=rows[GUESS],
    )


def _read_column(cells: pd.DataFrame, name: str) -> "pd.Series[Any]":
    text = cells[name].str.strip().str.lower()
    values = text.map(WORDS[name]) if name in WORDS else pd.to_numeric(text, errors="coerce")
    if values.isna().any():
        row = int(values.isna().argmax())
        expected = " or ".join(WORDS.get(name, ["a number"]))
        raise InputError(f"row {row + 1} has {name} = {cells[name].iloc[row]!r}, not {expected}.")
    return values if name in WORDS else values.astype(float)
