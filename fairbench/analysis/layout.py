"""A comparison laid out as grids of text, which the terminal, Markdown and LaTeX all draw."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from fairbench.analysis.comparison import Cell, Comparison, Test
from fairbench.data.scenario import Scenario
from fairbench.results.manifest import Manifest, Row

SIGNIFICANCE = 0.05


class Entry(NamedTuple):
    text: str
    mark: str = ""
    bold: bool = False


class Column(NamedTuple):
    group: str
    title: str


class Line(NamedTuple):
    section: str
    name: str
    entries: list[Entry]


class Grid(NamedTuple):
    title: str
    columns: list[Column]
    lines: list[Line]


def scenario_name(scenario: Scenario, manifest: Manifest) -> str:
    name = f"{100 * scenario.attribute_ratio:.6g}% of attributes"
    if any(each.label_bias for each in manifest.scenarios):
        name += f", label bias {scenario.label_bias:g}"
    return name


def mean_grids(comparison: Comparison) -> Iterator[Grid]:
    """For each dataset: methods by backbone down the side, metrics by scenario across the top."""
    manifest = comparison.manifest
    cells = {cell.key: cell for cell in comparison.cells}
    significant: dict[object, bool] = {}
    for test in comparison.tests:
        significant[test.key] = significant.get(test.key, True) and _is_significant(test)
    places = list(product(manifest.scenarios, (each.name for each in manifest.shown_metrics)))
    columns = [Column(scenario_name(scenario, manifest), metric) for scenario, metric in places]
    scored = "test" if manifest.split == "test" else f"{manifest.select.view} validation"
    for dataset in manifest.datasets:
        lines = []
        for row in _by_backbone(manifest.rows):
            keys = [(dataset.label, scenario, row.label, metric) for scenario, metric in places]
            entries = [_mean_entry(cells[key], significant.get(key, False)) for key in keys]
            lines.append(Line(row.backbone, row.name, entries))
        seeds = f"{len(manifest.seeds)} seed{'s' * (len(manifest.seeds) > 1)}"
        yield Grid(f"{dataset.label}: {scored} rows, mean ± sd over {seeds}", columns, lines)


def difference_grids(comparison: Comparison) -> Iterator[Grid]:
    """For each dataset and scenario: every test's difference, interval and p-values."""
    manifest = comparison.manifest
    names = {row.label: row.name for row in manifest.rows}
    order = {row.label: index for index, row in enumerate(_by_backbone(manifest.rows))}
    titles = ("metric", "difference", "95% interval", "p", "p (Holm)")
    grids: dict[tuple[str, Scenario], list[Test]] = {}
    for test in comparison.tests:
        grids.setdefault(test.key[:2], []).append(test)
    for (dataset, scenario), tests in grids.items():
        tests.sort(key=lambda test: (order[test.baseline], order[test.label]))
        yield Grid(
            f"{dataset}, {scenario_name(scenario, manifest)}: paired t-tests",
            [Column("", title) for title in titles],
            [
                Line(f"against {each.baseline}", names[each.label], _test_entries(each))
                for each in tests
            ],
        )


def _by_backbone(rows: Sequence[Row]) -> list[Row]:
    backbones = list(dict.fromkeys(row.backbone for row in rows))
    return sorted(rows, key=lambda row: backbones.index(row.backbone))


def _is_significant(test: Test) -> bool:
    return test.p_holm is not None and test.p_holm < SIGNIFICANCE


def _mean_entry(cell: Cell, significant: bool) -> Entry:
    if cell.mean is None:
        return Entry("failed" if cell.failed else "undefined" if cell.undefined else "not run")
    spread = "" if cell.sd is None else f" ± {cell.sd:.4f}"
    mark = "*" * significant + "†" * bool(cell.collapsed)
    mark += "‡" * bool(cell.failed or cell.missing or cell.undefined)
    return Entry(f"{cell.mean:.4f}{spread}", mark, cell.best)


def _test_entries(test: Test) -> list[Entry]:
    def probability(p: float | None) -> str:
        return "n/a" if p is None else f"{p:.4f}" if p >= 0.0001 else "<0.0001"

    return [
        Entry(test.metric),
        Entry("n/a" if test.difference is None else f"{test.difference:+.4f}"),
        Entry("n/a" if test.p is None else f"[{test.low:+.4f}, {test.high:+.4f}]"),
        Entry(probability(test.p)),
        Entry(probability(test.p_holm), "*" * _is_significant(test)),
    ]
