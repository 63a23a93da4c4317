"""A table file's columns, found by name whatever their case or spacing."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairbench.errors import InputError, unknown
from fairbench.tables.cells import key, read_cells
from fairbench.tables.columns import Column
from fairbench.tables.numbers import Decimal

MISSING = ("NA", "N/A", "#N/A", "NaN", "null", "<NA>", "NaT", "?", "-", ".")


class Sheet:
    def __init__(
        self,
        cells: pd.DataFrame,
        file: str,
        missing: Sequence[str] = MISSING,
        decimal: Decimal | None = None,
        date_format: str | None = None,
        delimiter: str = "",
    ) -> None:
        self._cells, self._file = cells, file
        self._options = (missing, decimal, date_format, delimiter)
        empty = {"", *map(key, missing)}

        @cache
        def file_decimal() -> Decimal | None:
            proven = {column.proven_decimal for column in self.columns.values()} - {None}
            if decimal or len(proven) == 1:
                return decimal or proven.pop()
            # Files with decimal commas use another delimiter, unless they quote their numbers.
            is_plain = delimiter == "," and not any(
                "," in each
                for each in map(str, cells.head(1000).to_numpy().ravel())
                if each[:1].isdigit()
            )
            return "." if is_plain and not proven else None

        self.columns: dict[str, Column] = {}
        for position, (name, values) in enumerate(cells.items()):
            column = Column(str(name), values, file, empty, file_decimal, date_format)
            if not name and column.is_missing.all():
                continue
            column.name = column.name or f"unnamed {position + 1}"
            if self.columns.setdefault(key(column.name), column) is not column:
                raise InputError(f"{file} has two columns named '{name}'. Rename one.")

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, name: str) -> Column:
        if key(name) not in self.columns:
            names = [column.name for column in self.columns.values()]
            hint = unknown("column", name, names).partition(". Choose")[0].rstrip(".")
            listed = ", ".join(names[:60]) + ", ..." * (len(names) > 60)
            raise InputError(f"{hint}{'.' * (hint[-1] != '?')} {self._file} has: {listed}.")
        return self.columns[key(name)]

    def only(self, rows: NDArray[np.bool_]) -> "Sheet":
        return Sheet(self._cells[rows], self._file, *self._options)


def read_sheet(
    path: Path,
    wanted: Sequence[str],
    missing: Sequence[str] | None = None,
    decimal: Decimal | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Sheet:
    """Read a CSV, TSV, Parquet or spreadsheet file that must have the `wanted` columns."""
    cells, delimiter = read_cells(path, wanted, encoding, sheet)
    found = Sheet(
        cells, str(path), MISSING if missing is None else missing, decimal, date_format, delimiter
    )
    for name in wanted:
        found[name]
    return found
