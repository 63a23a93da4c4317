"""What the manifest says of a plan's rows and datasets."""

from statistics import fmean

import numpy as np

from fairbench.data.measuring import measure
from fairbench.data.protocol import split_rows
from fairbench.planning.datasets import Source
from fairbench.planning.labels import full_label, name_variants, spell
from fairbench.planning.methods import Variant
from fairbench.plugin import MetricSpec, Predictions
from fairbench.results import manifest
from fairbench.suite.schema import Suite
from fairbench.suite.source import Mistake


def describe_rows(variants: list[Variant], suite: Suite) -> list[manifest.Row]:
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
                replacements={
                    rate: {candidate: setting.id for candidate, setting in step.items()}
                    for rate, step in variant.replacements.items()
                },
                oracle="; ".join(
                    f"{' '.join(spell(changes, changes))} from {rate:g}"
                    for rate, changes in sorted(variant.entry.from_label_bias.items())
                ),
            )
        )
    return rows


def describe_dataset(source: Source, suite: Suite, metrics: list[MetricSpec]) -> manifest.Dataset:
    data = source.data
    is_biased = any(suite.scenario.label_bias) or data.biased_label is not None
    return manifest.Dataset(
        id=source.id,
        label=source.label,
        settings=source.settings,
        redraws_test=data.redraws_test,
        n_train=data.n_train,
        n_validation=data.n_validation,
        n_test=data.n_test,
        clean_labels=_measure_labels(source, suite, metrics) if is_biased else {},
    )


def _measure_labels(source: Source, suite: Suite, metrics: list[MetricSpec]) -> dict[str, float]:
    """Score the clean labels as if they were predictions, on the rows that the table shows."""
    data, values = source.data, dict[str, list[float]]()
    for seed in suite.seeds:
        rows = getattr(split_rows(data, seed), suite.split)
        y = data.label[rows]
        labels = Predictions(y, y.astype(np.float32), data.attribute[rows], data.groups)
        for metric in metrics:
            if metric.describes_labels and (value := measure(metric, labels)[0]) is not None:
                values.setdefault(metric.name, []).append(value)
    return {name: fmean(each) for name, each in values.items()}
