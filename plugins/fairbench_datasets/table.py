"""The user's own table."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairbench.plugin import InputError, Table
from fairbench.tables import Column, Sheet, groups_of, is_positive, named_group, read_sheet
from fairbench_datasets.table_params import TableParams

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|no|nr|number)$|^id[\W_]|^unnamed)|[a-z]I[Dd]$"
)


def load(params: TableParams) -> Table:
    roles: dict[str, Sequence[str | None]] = {
        "target": [params.target],
        "clean labels": [params.clean_target],
        "row ids": [params.id],
        "split": [params.split_column, params.time_column],
        "dropped": params.drop,
        "sensitive": params.sensitive,
    }
    named = [(name, role) for role, names in roles.items() for name in names if name]
    options = params.model_dump(include={"missing", "decimal", "date_format", "encoding", "sheet"})
    wanted = [*(name for name, _ in named), *params.categories, *params.numbers]
    sheet = read_sheet(params.path, wanted, **options)
    rows = len(sheet)
    positions = np.arange(rows)
    if sheet[params.target].is_missing.all():
        raise InputError(f"{params.path}: '{params.target}' is empty in every row.")
    if params.skip_unlabelled:
        labelled = ~sheet[params.target].is_missing
        sheet, positions = sheet.only(labelled), positions[labelled]
    index = pd.Index(sheet[params.id].spellings if params.id else positions)

    def labels(name: str) -> "pd.Series[Any]":
        return pd.Series(is_positive(sheet[name], params.positive, params.negative), index, int)

    label = labels(params.clean_target or params.target)
    attribute = groups_of([sheet[name] for name in params.sensitive], params.cuts)
    notes = {sheet[name].name: role for name, role in named}
    features = {}
    for column in sheet.columns.values():
        role = notes.get(column.name)
        if role is None or (role == "sensitive" and params.sensitive_as_feature):
            values, notes[column.name] = _feature(column, sheet, params)
            if values is not None:
                features[column.name] = values
    if not features:
        raise InputError(f"{params.path} has no column left to learn from.")
    notes[sheet[params.target].name] += f", {labels(params.target).mean():.1%} positive"
    if skipped := rows - len(positions):
        notes[sheet[params.target].name] += f"; {skipped:,} rows without it are left out"
    return Table(
        features=pd.DataFrame(features).set_axis(index),
        label=label,
        attribute=attribute.set_axis(index),
        protected=named_group(params.protected, attribute) if params.protected else None,
        favourable=int(params.favourable == "positive"),
        test=_test_rows(sheet, params, index),
        biased_label=labels(params.target) if params.clean_target else None,
        notes={column.name: notes[column.name] for column in sheet.columns.values()},
    )


def _feature(column: Column, sheet: Sheet, params: TableParams) -> tuple[Any, str]:
    """The column's values, or None if it is of no use, and how it was read."""
    is_category = any(sheet[name] is column for name in params.categories)
    is_number = any(sheet[name] is column for name in params.numbers)
    filled = int((~column.is_missing).sum())
    gaps = f", {len(sheet) - filled:,} missing" * (filled < len(sheet))
    if column.kind == "empty":
        return None, "empty, left out"
    if not is_category and (is_number or column.kind != "words"):
        if not is_number and _is_serial(column):
            return None, "identifier, left out (list it under numbers to keep it)"
        return column.numbers, f"{'date' if column.kind == 'date' else 'number'}{gaps}"
    count = len(column.words.categories)
    if not is_category and count > max(20, 0.9 * filled):
        return None, "identifier, left out (list it under categories to keep it)"
    return column.words.rename_categories(str.casefold), f"{count:,} categories{gaps}"


def _is_serial(column: Column) -> bool:
    """Whole numbers that rarely repeat, and that count the rows or are named like a key."""
    values = column.numbers[~column.is_missing]
    if column.kind != "number" or len(values) < 10 or (values % 1).any():
        return False
    is_counter = (np.diff(np.sort(values)) == 1).all()
    is_key = ID_NAME.search(column.name) and len(np.unique(values)) > 0.9 * len(values)
    return bool(is_counter or is_key)


def _test_rows(sheet: Sheet, params: TableParams, index: pd.Index) -> "pd.Series[Any] | float":
    if params.split_column:
        column = sheet[params.split_column]
        marks = list(column.words.categories)
        try:
            return pd.Series(is_positive(column, params.test_value, marks), index)
        except InputError as error:
            raise InputError(f"{error} test_value says which rows are for testing.") from None
    if not params.time_column:
        return params.test_share
    column = sheet[params.time_column]
    if column.kind == "words":
        raise InputError(f"'{column.name}' holds no dates or numbers. If it does, set date_format.")
    if column.is_missing.any():
        place = column.place(int(column.is_missing.argmax()))
        raise InputError(f"{place}: '{column.name}' is empty, so the row has no place in time.")
    # Rows of one moment stay together, so no training row is as late as a test row.
    start = np.sort(column.numbers)[-max(1, round(params.test_share * len(sheet)))]
    return pd.Series(column.numbers >= start, index)
