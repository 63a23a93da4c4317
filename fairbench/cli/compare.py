"""`fairbench compare`."""

import sys

from fairbench.analysis.comparison import compare
from fairbench.analysis.formats.latex import as_latex
from fairbench.analysis.formats.markdown import as_markdown
from fairbench.analysis.formats.records import as_csv, as_json
from fairbench.analysis.formats.terminal import print_tables
from fairbench.analysis.layout import difference_grids, is_sweep, mean_grids
from fairbench.analysis.notes import notes
from fairbench.cli.output import results_console, tell
from fairbench.results.store import Store


def print_comparison(store: Store, baseline: str | None, format: str, tests: bool | None) -> None:
    comparison = compare(store, baseline)
    for path in sorted(store.damaged):
        tell(f"Skipped the damaged file {path}. Run the suite again to replace it.")
    if format in ("json", "csv"):
        sys.stdout.write((as_json if format == "json" else as_csv)(comparison))
        return
    if tests is None:
        tests = not is_sweep(comparison.manifest)
    means = list(mean_grids(comparison))
    differences = list(difference_grids(comparison)) if tests else []
    if format == "table":
        print_tables(results_console(), means, notes(comparison), differences)
    else:
        write = as_latex if format == "latex" else as_markdown
        sys.stdout.write(write(means, notes(comparison), differences))
