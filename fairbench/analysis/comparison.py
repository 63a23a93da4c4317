"""Means, spreads and tests for everything in a results folder."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

import numpy as np

from fairbench.analysis.measurements import BySeed, Where, read_measurements
from fairbench.analysis.selection import choose
from fairbench.analysis.statistics import holm, paired_t_test
from fairbench.data.scenario import Scenario
from fairbench.results.manifest import Dataset, Manifest, Metric, Row
from fairbench.results.store import Store


@dataclass(frozen=True)
class Position:
    dataset: str
    attribute_ratio: float
    label_bias: float
    metric: str
    label: str
    method: str
    backbone: str

    @property
    def key(self) -> tuple[str, Scenario, str, str]:
        scenario = Scenario(self.attribute_ratio, self.label_bias)
        return self.dataset, scenario, self.label, self.metric


@dataclass(frozen=True)
class Cell(Position):
    split: str
    mean: float | None
    sd: float | None
    n: int
    """The seeds with a value. Collapsed runs count; failed, missing and undefined ones do not."""
    collapsed: int
    failed: int
    missing: int
    undefined: int
    best: bool
    oracle: bool
    needs_test_attributes: bool
    clean_labels: float | None
    chosen: str
    note: str


@dataclass(frozen=True)
class Test(Position):
    baseline: str
    pairs: int
    difference: float | None
    low: float | None
    high: float | None
    p: float | None
    p_holm: float | None
    corrected: bool
    """Whether the Nadeau–Bengio correction for redrawn splits applies."""
    note: str


@dataclass(frozen=True)
class Comparison:
    manifest: Manifest
    baselines: list[Row]
    cells: list[Cell]
    tests: list[Test]


@dataclass(frozen=True)
class Reported:
    """The runs that stand for a row in one dataset and scenario."""

    row: Row
    runs: BySeed
    chosen: str

    def values(self, metric: str) -> dict[int, float]:
        found = ((seed, run.values.get(metric)) for seed, run in self.runs.items())
        return {seed: value for seed, value in found if value is not None}


def compare(store: Store, baseline: str | None = None) -> Comparison:
    manifest = store.manifest()
    baselines = manifest.baselines(baseline or manifest.baseline)
    measurements = read_measurements(store, manifest)
    cells: list[Cell] = []
    tests: list[Test] = []
    # With one backbone or none, every row is of one family.
    named = {row.backbone for row in manifest.rows} - {""}
    for dataset, scenario in product(manifest.datasets, manifest.scenarios):
        backbones: dict[str, list[Reported]] = {}
        references = []
        for row in manifest.rows:
            reported = _report(row, dataset, scenario, measurements, manifest)
            backbones.setdefault(row.backbone if len(named) > 1 else "", []).append(reported)
            if row in baselines:
                references.append(reported)
        for family, metric in product(backbones.values(), manifest.shown_metrics):
            place = {"dataset": dataset.label, **scenario._asdict(), "metric": metric.name}
            cells += _mark_best([_cell(each, place, dataset, manifest) for each in family], metric)
            raw = [
                _test(each, reference, place, manifest.overlap(dataset))
                for each in family
                for reference in _references_for(each, references)
            ]
            adjusted = holm([test.p for test in raw])
            tests += [replace(test, p_holm=p) for test, p in zip(raw, adjusted, strict=True)]
    return Comparison(manifest, baselines, cells, tests)


def _report(
    row: Row,
    dataset: Dataset,
    scenario: Scenario,
    measurements: dict[Where, BySeed],
    manifest: Manifest,
) -> Reported:
    def runs(candidate: str, split: str, within: Scenario = scenario) -> BySeed:
        return measurements.get(
            Where(dataset.id, within, row.setting_at(candidate, within), split), {}
        )

    if len(row.candidates) == 1:
        [only] = row.candidates
        return Reported(row, dict(sorted(runs(only, manifest.split).items())), "")
    scenarios = manifest.scenarios if manifest.select.across_scenarios else [scenario]
    validation = {
        each: [runs(each, "validation", within) for within in scenarios] for each in row.candidates
    }
    choices = choose(validation, row.rule, manifest)
    counts = Counter(row.candidates[each.setting_id] for each in choices.values())
    chosen = [name if len(counts) == 1 else f"{name} (×{n})" for name, n in counts.most_common()]
    if misses := sum(not each.meets_rule for each in choices.values()):
        chosen.append(f"no candidate met the rule in {misses} of {len(choices)} seeds")
    statuses = Counter(
        run.status for by_seed in chain(*validation.values()) for run in by_seed.values()
    )
    chosen += [
        f"{statuses[status]} of {statuses.total()} candidate runs {status}"
        for status in ("failed", "collapsed")
        if statuses[status]
    ]
    reported = {
        seed: run
        for seed, each in choices.items()
        if (run := runs(each.setting_id, manifest.split).get(seed))
    }
    return Reported(row, reported, "; ".join(chosen))


def _position(row: Row, place: dict[str, Any]) -> dict[str, Any]:
    return place | {"label": row.label, "method": row.method, "backbone": row.backbone}


def _cell(reported: Reported, place: dict[str, Any], dataset: Dataset, manifest: Manifest) -> Cell:
    metric = place["metric"]
    values = list(reported.values(metric).values())
    runs = [run for run in reported.runs.values() if metric in run.values]
    statuses = Counter(run.status for run in runs)
    # The reasons for absent values matter more than remarks on present ones.
    noted = [run for run in runs if run.values[metric] is None] or runs
    uses_validation = len(reported.row.candidates) > 1 or manifest.split == "validation"
    return Cell(
        **_position(reported.row, place),
        split=manifest.split,
        mean=float(np.mean(values)) if values else None,
        sd=float(np.std(values, ddof=1)) if len(values) > 1 else None,
        n=len(values),
        collapsed=statuses["collapsed"],
        failed=statuses["failed"],
        missing=len(manifest.seeds) - len(runs),
        undefined=len(runs) - len(values) - statuses["failed"],
        best=False,
        oracle=bool(reported.row.oracle) or (uses_validation and manifest.select.view == "clean"),
        needs_test_attributes=reported.row.needs_test_attributes,
        clean_labels=dataset.clean_labels.get(metric),
        chosen=reported.chosen,
        note=next((run.notes[metric] for run in noted if metric in run.notes), ""),
    )


def _mark_best(cells: list[Cell], metric: Metric) -> list[Cell]:
    """A cell with a collapsed or failed run cannot be the best."""
    means = {
        cell.label: cell.mean
        for cell in cells
        if cell.mean is not None and not (cell.collapsed or cell.failed)
    }
    if metric.better is None or len(cells) < 2 or not means:
        return cells
    best = (max if metric.better == "higher" else min)(means.values())
    return [replace(cell, best=means.get(cell.label) == best) for cell in cells]


def _references_for(reported: Reported, references: list[Reported]) -> Iterator[Reported]:
    """The baseline on the same backbone. A method with no backbone meets every backbone."""
    backbone = reported.row.backbone
    for reference in references:
        if reference is not reported and (not backbone or reference.row.backbone in (backbone, "")):
            yield reference


def _test(reported: Reported, reference: Reported, place: dict[str, Any], overlap: float) -> Test:
    ours, theirs = reported.values(place["metric"]), reference.values(place["metric"])
    differences = [value - theirs[seed] for seed, value in ours.items() if seed in theirs]
    return Test(
        **_position(reported.row, place),
        baseline=reference.row.label,
        **paired_t_test(differences, overlap)._asdict(),
        p_holm=None,
        corrected=overlap > 0,
    )
