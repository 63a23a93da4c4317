"""JSON and CSV, at full precision."""

import csv
import io
import json
from dataclasses import fields

from fairbench.analysis.comparison import Cell, Comparison, Test

_CELL = [field.name for field in fields(Cell)]
_TEST = [field.name for field in fields(Test) if field.name not in _CELL]


def as_json(comparison: Comparison) -> str:
    records = {"cells": comparison.cells, "tests": comparison.tests}
    return json.dumps(records, default=vars, indent=2, allow_nan=False) + "\n"


def as_csv(comparison: Comparison) -> str:
    """One line for each cell and baseline, with the cell's test beside it."""
    tests: dict[object, list[Test]] = {}
    for test in comparison.tests:
        tests.setdefault(test.key, []).append(test)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*_CELL, *_TEST, "test_note"])
    for cell in comparison.cells:
        own = [_inert(getattr(cell, name)) for name in _CELL]
        beside = [
            [_inert(getattr(test, name)) for name in (*_TEST, "note")]
            for test in tests.get(cell.key, [])
        ]
        writer.writerows(own + each for each in beside or [[None] * (len(_TEST) + 1)])
    return text.getvalue()


def _inert(value: object) -> object:
    """Keep a spreadsheet from reading text as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
