"""Every run that a suite asks for."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

from fairbench.data.scenario import Scenario
from fairbench.errors import InputError
from fairbench.planning import pairings
from fairbench.planning.datasets import Source, load_sources
from fairbench.planning.identity import digest
from fairbench.planning.labels import full_label, name_variants, spell
from fairbench.planning.methods import Setting, Variant, expand
from fairbench.plugin import MetricSpec
from fairbench.registry import Registry
from fairbench.results import manifest
from fairbench.suite.schema import MAX_RUNS, Rule, Suite
from fairbench.suite.source import Mistake, at


@dataclass(frozen=True)
class Training:
    """One model to fit. It is all that a worker learns of a run."""

    source_id: str
    setting: Setting
    scenario: Scenario
    seed: int

    @cached_property
    def id(self) -> str:
        return digest(self.source_id, self.setting.id, self.scenario, self.seed)


@dataclass(frozen=True)
class Run:
    source: Source
    setting: Setting
    scenario: Scenario
    seed: int
    label: str

    @cached_property
    def id(self) -> str:
        return digest(self.source.id, self.setting.id, self.scenario, self.seed)

    @cached_property
    def training(self) -> Training:
        needs, scenario = self.setting.method.needs, self.scenario
        if needs.training_attributes == "none" and not needs.test_attributes:
            scenario = scenario._replace(attribute_ratio=0.0)
        return Training(self.source.id, self.setting, scenario, self.seed)


@dataclass(frozen=True)
class Plan:
    manifest: manifest.Manifest
    sources: dict[str, Source]
    metrics: list[MetricSpec]
    runs: dict[str, Run]


def make_plan(suite: Suite, registry: Registry) -> Plan:
    _check_size(suite)
    metrics = _find_metrics(suite, registry)
    variants: list[Variant] = []
    for position, entry in enumerate(suite.methods):
        with at("methods", position):
            variants += expand(position, entry, registry)
    rows = _rows(variants, suite)
    sources = load_sources(suite.datasets, registry)
    scenarios = [
        Scenario(*values)
        for values in product(suite.scenario.attribute_ratio, suite.scenario.label_bias)
    ]
    for source in sources:
        _check_pairings(suite, source, scenarios, variants, metrics)
    runs: dict[str, Run] = {}
    for variant, row in zip(variants, rows, strict=True):
        for setting in variant.candidates:
            label = " ".join([row.label, *spell(setting.values, variant.entry.tune)])
            for source, scenario, seed in product(sources, scenarios, suite.seeds):
                run = Run(source, setting, scenario, seed, label)
                runs.setdefault(run.id, run)
    summary = manifest.Manifest(
        name=suite.name,
        seeds=suite.seeds,
        split=suite.split,
        select=suite.select,
        baseline=suite.baseline,
        scenarios=scenarios,
        datasets=[_describe(source) for source in sources],
        rows=rows,
        metrics=[
            manifest.Metric(name=each.name, better=each.better, shown=each.name in suite.metrics)
            for each in metrics
        ],
    )
    with at("baseline"):
        summary.baselines(suite.baseline)
    return Plan(summary, {source.id: source for source in sources}, metrics, runs)


def _check_size(suite: Suite) -> None:
    settings = sum(prod(map(len, (each.grid | each.tune).values())) for each in suite.methods)
    axes: list[list[Any]] = [suite.datasets, suite.seeds, *dict(suite.scenario).values()]
    runs = settings * prod(map(len, axes))
    if runs > MAX_RUNS:
        message = f"this makes {runs:,} runs, over the limit of {MAX_RUNS:,}. Shrink the grids."
        raise Mistake(["methods"], message)


def _find_metrics(suite: Suite, registry: Registry) -> list[MetricSpec]:
    """The suite's metrics, then any others that tuning needs."""
    found: dict[str, MetricSpec] = {}
    for position, name in enumerate(suite.metrics):
        with at("metrics", position):
            found[name] = registry.get(MetricSpec, name)
    with at("select"):
        shared = _metrics_of(suite.select, registry)
    for position, entry in enumerate(suite.methods):
        with at("methods", position, "select"):
            needed = _metrics_of(entry.select, registry) if entry.select else shared
        if entry.tune:
            found |= {metric.name: metric for metric in needed}
    return list(found.values())


def _metrics_of(rule: Rule, registry: Registry) -> list[MetricSpec]:
    metrics = []
    for key, name in zip(("metric", "gap"), rule.metrics, strict=False):
        with at(key):
            metrics.append(registry.get(MetricSpec, name))
            if metrics[-1].better is None:
                raise InputError(f"{name} is neither better high nor low. Choose another.")
    low, high = metrics[-1].bounds
    if rule.budget is not None and not low <= rule.budget <= high:
        raise Mistake(
            ["budget"], f"{rule.gap} lies from {low:g} to {high:g}. Choose a budget between."
        )
    return metrics


def _rows(variants: list[Variant], suite: Suite) -> list[manifest.Row]:
    several_backbones = len({each.candidates[0].backbone_name for each in variants} - {""}) > 1
    rows: list[manifest.Row] = []
    taken: dict[str, Variant] = {}
    for variant, name in zip(variants, name_variants(variants), strict=True):
        first = variant.candidates[0]
        label = full_label(name, first.backbone_name, several_backbones)
        twin = taken.setdefault(label, variant)
        if twin is not variant:
            raise Mistake(
                ("methods", variant.position),
                f"this gives the row '{label}', as methods[{twin.position}] does. "
                "Remove one, or give it a label of its own.",
            )
        rows.append(
            manifest.Row(
                name=name,
                label=label,
                method=first.method.name,
                backbone=first.backbone_name,
                default_baseline=first.method.baseline,
                needs_test_attributes=first.method.needs.test_attributes,
                candidates={
                    each.id: " ".join(spell(each.values, variant.entry.tune))
                    for each in variant.candidates
                },
                rule=variant.entry.select or suite.select,
            )
        )
    return rows


def _check_pairings(
    suite: Suite,
    source: Source,
    scenarios: list[Scenario],
    variants: list[Variant],
    metrics: list[MetricSpec],
) -> None:
    with at("scenario", "label_bias"):
        for scenario in scenarios:
            pairings.check_scenario(scenario, source)
    with at("metrics"):
        for metric in metrics:
            pairings.check_dataset(metric, source)
    for variant in variants:
        setting = variant.candidates[0]
        with at("methods", variant.position):
            for spec in filter(None, (setting.method, setting.backbone)):
                pairings.check_dataset(spec, source)
            pairings.check_attributes(setting.method, source, min(scenarios))
    if suite.select.across_seeds and source.data.redraws_test:
        raise Mistake(
            ("select", "across_seeds"),
            f"{source.label} draws new test rows for each seed, so one seed's validation rows "
            "are another's test rows. Remove across_seeds.",
        )


def _describe(source: Source) -> manifest.Dataset:
    data = source.data
    return manifest.Dataset(
        id=source.id,
        label=source.label,
        settings=source.settings,
        redraws_test=data.redraws_test,
        n_train=data.n_train,
        n_validation=data.n_validation,
        n_test=data.n_test,
    )
