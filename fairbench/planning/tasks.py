"""A suite's task, and the defaults that follow from it."""

from fairbench.errors import InputError
from fairbench.plugin import DatasetSpec, Params
from fairbench.registry import Registry
from fairbench.suite.schema import Suite
from fairbench.suite.source import Mistake, at

RANKING_METRICS = ["auc", "attribute_accuracy_at_5", "auc_gap"]
RANKING_AXES = {"metric": "auc", "gap": "attribute_accuracy_at_5"}
RANKING_BUDGET = 0.55


def task_of(suite: Suite, registry: Registry) -> str:
    tasks = []
    for position, entry in enumerate(suite.datasets):
        with at("datasets", position, "name"):
            tasks.append(registry.get(DatasetSpec, entry.name).needs.task or "classification")
            if tasks[-1] != tasks[0]:
                raise InputError(f"this is for {tasks[-1]}, not {tasks[0]}. Use a separate suite.")
    return tasks[0]


def with_defaults_for(task: str, suite: Suite) -> Suite:
    if task != "ranking":
        return suite
    if suite.save:
        raise Mistake(["save"], "ranking suites save nothing but their scores. Remove it.")

    def filled(section: Params, **more: float) -> Params:
        defaults = (RANKING_AXES | more).items()
        return section.model_copy(
            update={k: v for k, v in defaults if k not in section.model_fields_set}
        )

    changes = {
        "select": filled(suite.select),
        "frontier": filled(suite.frontier, budget=RANKING_BUDGET),
        "metrics": suite.metrics if "metrics" in suite.model_fields_set else RANKING_METRICS,
        "methods": [
            each.model_copy(update={"select": each.select and filled(each.select)})
            for each in suite.methods
        ],
    }
    return suite.model_copy(update=changes)
