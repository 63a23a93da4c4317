"""`fairbench run`."""

import re
import shlex
import time
from collections import Counter
from collections.abc import Sequence
from itertools import count, islice
from pathlib import Path

from rich.table import Table

from fairbench.analysis.document import MEANS_ONLY
from fairbench.cli.compare import open_comparison, print_comparison
from fairbench.cli.output import counted, results_console, tell
from fairbench.cli.progress import show_progress
from fairbench.errors import InputError
from fairbench.execution.devices import Hardware
from fairbench.execution.driver import train_packs
from fairbench.execution.ledger import Ledger
from fairbench.execution.predictions import write_predictions
from fairbench.execution.representations import write_features
from fairbench.planning.packs import Pack, make_packs
from fairbench.planning.plan import Plan, Run, make_plan
from fairbench.registry import Registry
from fairbench.results.store import DEFAULT_ROOT, Store
from fairbench.suite.schema import MAX_RUNS
from fairbench.suite.shipped import locate
from fairbench.suite.source import SuiteFile
from fairbench.text import one_line


def run_suite(
    name: str, out: Path | None, seeds: int | None, hardware: Hardware, dry_run: bool
) -> bool:
    """Returns whether every run succeeded."""
    file = SuiteFile(locate(name))
    suite = file.suite
    if seeds:
        suite = suite.model_copy(update={"seeds": _resize(suite.seeds, seeds)})
    with file.located():
        plan = make_plan(suite, Registry.installed(), file.path.parent, tell)
    hardware.check()
    store = Store(out or DEFAULT_ROOT / re.sub(r"^\.|[^\w.-]", "-", suite.name))
    store.check_writable()
    if dry_run:
        _print_plan(Ledger(plan, store), hardware)
        return True
    try:
        with store.locked():
            problems = _complete(plan, store, hardware)
    except KeyboardInterrupt:
        tell(f"Interrupted. Finished runs are kept in {store.folder}; the same command resumes.")
        raise
    except OSError as error:
        tell(f"Stopped: {error}. Finished runs are kept; the same command resumes.")
        return False
    print_comparison(open_comparison([store]), "table", MEANS_ONLY)
    for cause, labels in problems.items():
        tell(f"{counted(len(labels), 'run')} failed ({', '.join(dict.fromkeys(labels))}): {cause}")
    tell(f"For tests and frontiers: fairbench compare {shlex.quote(str(store.folder))}")
    return not problems


def _resize(seeds: list[int], wanted: int) -> list[int]:
    """The suite's first seeds, continued upwards if it has too few."""
    if wanted > MAX_RUNS:
        raise InputError(f"--seeds: the limit is {MAX_RUNS:,}.")
    return seeds[:wanted] + list(islice(count(max(seeds) + 1), max(0, wanted - len(seeds))))


def _complete(plan: Plan, store: Store, hardware: Hardware) -> dict[str, list[str]]:
    ledger = Ledger(plan, store)
    ledger.catch_up()
    for path in store.set_aside_damaged():
        tell(f"Set the damaged file {path} aside.")
    packs = make_packs(ledger.to_train, plan.sources, hardware.on_gpu)
    tell(_summary(ledger, packs, hardware))
    if packs:
        start, runs = time.monotonic(), len(ledger.runs_of(ledger.to_train))
        ticking = bool(hardware.address) or hardware.local_workers(packs) > 1
        with show_progress(sum(pack.work for pack in packs), runs, ticking) as on_progress:
            train_packs(packs, ledger, hardware, on_progress)
        tell(f"Trained {counted(runs, 'run')} in {time.monotonic() - start:.0f} s.")
    if "predictions" in plan.save:
        write_predictions(plan, store)
    if "representations" in plan.save:
        for source in plan.sources.values():
            write_features(source, plan.manifest.seeds[0], store)
    if log := store.write_tracebacks(sorted(ledger.tracebacks)):
        tell(f"The tracebacks of failed runs are in {log}.")
    return ledger.problems


def _summary(ledger: Ledger, packs: Sequence[Pack], hardware: Hardware) -> str:
    total, lacking = len(ledger.plan.runs), len(ledger.runs_of(ledger.to_train))
    head = f"{ledger.plan.manifest.name}: {counted(total, 'run')}, {total - lacking:,} stored"
    if not packs:
        return f"{head}, nothing to train."
    workers = hardware.local_workers(packs)
    where = "in process" if workers == 1 else f"on {workers} Ray workers"
    if hardware.address:
        where = f"on the Ray cluster at {hardware.address}"
    how = f"{counted(len(packs), 'pack')}, {where}, {hardware.device}"
    return f"{head}, {lacking:,} to train ({how})."


def _row_of(run: Run) -> str:
    """A control's many settings are listed as one."""
    return run.setting.method.name if run.setting.method.control else run.label


def _print_plan(ledger: Ledger, hardware: Hardware) -> None:
    plan, console = ledger.plan, results_console()
    for source in plan.sources.values():
        data = source.data
        sizes = Counter(data.attribute.tolist())
        groups = ", ".join(f"{name} {sizes[index]:,}" for index, name in enumerate(data.groups))
        console.print(
            one_line(
                f"{source.label}: {data.n_train:,} training, {data.n_validation:,} validation and "
                f"{data.n_test:,} test rows; {groups}"
            )
        )
    lacking = Counter(map(_row_of, ledger.runs_of(ledger.to_train)))
    table = Table("label", "runs", "to train", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for label, runs in Counter(map(_row_of, plan.runs.values())).items():
        table.add_row(one_line(label), str(runs), str(lacking[label]))
    console.print(table)
    packs = make_packs(ledger.to_train, plan.sources, hardware.on_gpu)
    console.print(one_line(_summary(ledger, packs, hardware)))
    console.print(one_line(f"Results go to {ledger.store.folder}. Nothing was written."))
