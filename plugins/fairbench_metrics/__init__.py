"""The built-in metrics."""

from collections.abc import Iterator
from typing import Literal

from fairbench.plugin import MetricSpec, Needs, hookimpl

PARITY = "Dwork et al. (2012). Fairness through awareness."
OPPORTUNITY = "Hardt, Price and Srebro (2016). Equality of opportunity in supervised learning."


def _metric(
    target: str, better: Literal["higher", "lower"] | None, summary: str, citation: str = ""
) -> MetricSpec:
    module, _, name = target.partition(":")
    task = "ranking" if module in ("ranking", "top_items") else "classification"
    return MetricSpec(
        name,
        f"{__name__}.{target.rstrip('0123456789').removesuffix('_')}",
        summary,
        citation=citation,
        needs=Needs(None if name in ("auc", "auc_gap") else task),
        better=better,
        bounds=(0, 1),
        describes_labels=name in ("positive_rate", "dp_gap", "dp_ratio"),
        bootstrap="weights",
        needs_representation=target.startswith("probes:"),
    )


@hookimpl
def fairbench_metrics() -> Iterator[MetricSpec]:
    yield _metric("utility:accuracy", "higher", "Share of rows predicted correctly.")
    yield _metric("utility:auc", "higher", "Area under the ROC curve; in ranking, by impression.")
    yield _metric("utility:positive_rate", None, "Share of rows predicted positive.")
    yield _metric("gaps:dp_gap", "lower", "Largest minus smallest positive rate.", PARITY)
    yield _metric("gaps:dp_ratio", "higher", "Smallest over largest positive rate.", PARITY)
    yield _metric(
        "gaps:opp_gap", "lower", "Largest minus smallest true positive rate.", OPPORTUNITY
    )
    yield _metric("gaps:odds_gap", "lower", "The larger of the TPR and FPR gaps.", OPPORTUNITY)
    yield _metric("utility:auc_gap", "lower", "Largest minus smallest AUC of a group.")
    yield _metric("probes:probe_auc", "lower", "How well the representation gives the group away.")
    yield _metric("probes:probe_auc_linear", "lower", "probe_auc of logistic regression alone.")
    yield _metric("probes:probe_auc_trees", "lower", "probe_auc of boosted trees alone.")
    yield _metric("ranking:mrr", "higher", "Ranking: the mean reciprocal rank of clicks.")
    yield _metric(
        "ranking:ndcg_at_10", "higher", "Ranking: nDCG of the top 10, or any other number."
    )
    yield _metric(
        "top_items:attribute_accuracy_at_5",
        "lower",
        "Ranking: how well a user's top 5, or any other number, give the group away.",
        "Wu, Wu, Wang, Huang and Xie (2021). Fairness-aware news recommendation.",
    )
