"""Choosing among a row's candidates. It is given validation measurements and nothing else."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from fairbench.analysis.measurements import BySeed, Measurement
from fairbench.results.manifest import Manifest
from fairbench.suite.schema import Rule


class Merit(NamedTuple):
    """Candidates are ranked by these in turn."""

    finished: bool
    not_collapsed: bool
    measurable: bool
    within_budget: bool
    score: float


class Choice(NamedTuple):
    setting_id: str
    meets_rule: bool


def choose(
    validation: Mapping[str, list[BySeed]], rule: Rule, manifest: Manifest
) -> dict[int, Choice]:
    """The choice for each seed that is fully trained, from each candidate's runs by scenario."""
    everything = [runs for scenarios in validation.values() for runs in scenarios]
    seeds = [seed for seed in manifest.seeds if all(seed in runs for runs in everything)]
    pools = [seeds] if manifest.select.across_seeds and seeds else [[seed] for seed in seeds]
    signs = {each.name: 1 if each.better == "higher" else -1 for each in manifest.metrics}
    choices: dict[int, Choice] = {}
    for pool in pools:
        merits = {
            candidate: _merit([runs[seed] for runs in scenarios for seed in pool], rule, signs)
            for candidate, scenarios in validation.items()
        }
        best = max(merits, key=merits.__getitem__)
        choices |= dict.fromkeys(pool, Choice(best, merits[best].within_budget))
    return choices


def _merit(runs: Sequence[Measurement], rule: Rule, signs: Mapping[str, int]) -> Merit:
    def goodness(metric: str) -> float | None:
        values = [value for run in runs if (value := run.values.get(metric)) is not None]
        return signs[metric] * fmean(values) if len(values) == len(runs) else None

    statuses = {run.status for run in runs}
    sound = ("failed" not in statuses, "collapsed" not in statuses)
    utility = goodness(rule.metric)
    fairness = 0.0 if rule.rule == "best" else goodness(rule.gap)
    if utility is None or fairness is None:
        return Merit(*sound, False, False, utility or 0.0)
    if rule.budget is None:
        return Merit(*sound, True, True, utility + fairness)
    within = fairness >= signs[rule.gap] * rule.budget
    return Merit(*sound, True, within, utility if within else fairness)
