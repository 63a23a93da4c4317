"""Times a user's table at a tenth and at all of its rows, through each interface, with memory.

The arguments describe the table, as in: FILE --target PINCP --sensitive RAC1P --category OCCP
"""

import json
import tempfile
from pathlib import Path

import pandas as pd
import typer

from processes import measure

FIT = """
import sys, fairbench, pandas
rows = pandas.read_csv("rows.csv", dtype=dict.fromkeys(sys.argv[3:], "category"))
x, y, group = rows.drop(columns=sys.argv[1:3]), rows[sys.argv[1]], rows[sys.argv[2]]
fairbench.FairClassifier("recover").fit(x, y, group).predict(x)
"""


def main(
    file: Path,
    target: str = typer.Option(),
    sensitive: str = typer.Option(),
    category: list[str] = typer.Option([]),  # noqa: B008
):
    rows = pd.read_parquet(file) if file.suffix == ".parquet" else pd.read_csv(file)
    params = {"path": "rows.csv", "target": target, "sensitive": sensitive, "categories": category}
    suite = {
        "seeds": 1,
        "datasets": [{"name": "table", "params": params}],
        "scenario": {"attribute_ratio": 0.1},
        "methods": [{"name": n, "params": {"hidden": 64, "epochs": 1}} for n in ("erm", "al")],
    }
    roles = ["--target", target, "--prediction", target, "--sensitive", sensitive]
    commands = {
        "run --dry-run": ["-m", "fairbench", "run", "suite.yaml", "--dry-run"],
        "run": ["-m", "fairbench", "run", "suite.yaml", "--workers", "1"],
        "report": ["-m", "fairbench", "report"],
        "audit": ["-m", "fairbench", "audit", "rows.csv", *roles],
        "FairClassifier": ["-c", FIT, target, sensitive, *category],
    }
    for size in (len(rows) // 10, len(rows)):
        with tempfile.TemporaryDirectory() as folder:
            rows[:size].to_csv(Path(folder, "rows.csv"), index=False)
            Path(folder, "suite.yaml").write_text(json.dumps(suite))
            for name, arguments in commands.items():
                seconds, peak = measure(folder, *arguments)
                print(f"{size:9,} rows  {name:16}{seconds:6.1f} s {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    typer.run(main)
