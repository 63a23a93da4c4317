"""A comparison laid out as grids of text, which the terminal, Markdown and LaTeX all draw."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from fairbench.analysis.comparison import Cell, Comparison, Test
from fairbench.data.scenario import Scenario
from fairbench.results.manifest import Dataset, Manifest, Row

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
    corner: str = "method"


Entries = dict[tuple[str, Scenario, str, str], Entry]


def scenario_name(scenario: Scenario, manifest: Manifest) -> str:
    name = ratio_name(scenario.attribute_ratio)
    if any(each.label_bias for each in manifest.scenarios):
        name += f", label bias {scenario.label_bias:g}"
    return name


def is_sweep(manifest: Manifest) -> bool:
    """Whether there are too many flip rates to stand side by side."""
    return len({each.label_bias for each in manifest.scenarios}) > 3


def mean_grids(comparison: Comparison) -> Iterator[Grid]:
    manifest = comparison.manifest
    significant: dict[object, bool] = {}
    for test in comparison.tests:
        significant[test.key] = significant.get(test.key, True) and _is_significant(test)
    entries = {
        cell.key: _mean_entry(cell, significant.get(cell.key, False), is_sweep(manifest))
        for cell in comparison.cells
    }
    scored = "test" if manifest.split == "test" else f"{manifest.select.view} validation"
    seeds = f"{len(manifest.seeds)} seed{'s' * (len(manifest.seeds) > 1)}"
    caption = f"{scored} rows, mean ± sd over {seeds}"
    for dataset in manifest.datasets:
        if is_sweep(manifest):
            yield from _flip_rates_down(dataset, entries, manifest, caption)
        else:
            yield _methods_down(dataset, entries, manifest, caption)


def _methods_down(dataset: Dataset, entries: Entries, manifest: Manifest, caption: str) -> Grid:
    """Methods by backbone down the side, and metrics by scenario across the top."""
    metrics = [each.name for each in manifest.shown_metrics]
    places = list(product(manifest.scenarios, metrics))
    columns = [Column(scenario_name(scenario, manifest), metric) for scenario, metric in places]
    lines = [
        Line(
            row.backbone,
            row.name + _row_marks(row),
            [entries[dataset.label, scenario, row.label, metric] for scenario, metric in places],
        )
        for row in _by_backbone(manifest.rows)
    ]
    return Grid(f"{dataset.label}: {caption}{_clean_labels(dataset, metrics)}", columns, lines)


def _flip_rates_down(
    dataset: Dataset, entries: Entries, manifest: Manifest, caption: str
) -> Iterator[Grid]:
    """For each attribute ratio and metric: flip rates down the side, and methods across the top."""
    rows = _by_backbone(manifest.rows)
    columns = [Column("", row.label + _row_marks(row)) for row in rows]
    ratios = dict.fromkeys(each.attribute_ratio for each in manifest.scenarios)
    for ratio, metric in product(ratios, (each.name for each in manifest.shown_metrics)):
        lines = [
            Line(
                "",
                f"{scenario.label_bias:g}",
                [entries[dataset.label, scenario, row.label, metric] for row in rows],
            )
            for scenario in manifest.scenarios
            if scenario.attribute_ratio == ratio
        ]
        subject = [dataset.label, *[ratio_name(ratio)] * (list(ratios) != [1])]
        title = f"{', '.join(subject)}: {metric} on {caption}{_clean_labels(dataset, [metric])}"
        yield Grid(title, columns, lines, corner="bias")


def ratio_name(ratio: float) -> str:
    return f"{100 * ratio:.6g}% of attributes"


def _row_marks(row: Row) -> str:
    return "°" * bool(row.oracle) + "§" * row.needs_test_attributes


def _clean_labels(dataset: Dataset, metrics: list[str]) -> str:
    values = [f"{k} {value:.3f}" for k, value in dataset.clean_labels.items() if k in metrics]
    return f". The clean labels have {', '.join(values)}" if values else ""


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


def _mean_entry(cell: Cell, significant: bool, narrow: bool) -> Entry:
    if cell.mean is None:
        return Entry("failed" if cell.failed else "undefined" if cell.undefined else "not run")
    numbers = [each for each in (cell.mean, cell.sd) if each is not None]
    if narrow:
        text = "±".join(f"{each:.3f}".removeprefix("0") for each in numbers)
    else:
        text = " ± ".join(f"{each:.4f}" for each in numbers)
    mark = "*" * significant + "†" * bool(cell.collapsed)
    mark += "‡" * bool(cell.failed or cell.missing or cell.undefined)
    return Entry(text, mark, cell.best)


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
