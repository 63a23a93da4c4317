"""The examples in the docs work as printed."""

import re
from pathlib import Path

import pytest

from test_registry import install

ROOT = Path(__file__).parent.parent


def examples(language, *patterns):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for pattern in patterns
        for page in sorted(ROOT.glob(pattern))
        for number, code in enumerate(
            re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)
        )
    ]


@pytest.mark.parametrize("suite", examples("yaml", "README.md", "docs/**/*.md"))
def test_a_suite_is_valid(workspace, suite):
    Path("suite.yaml").write_text(suite if "datasets:" in suite else f"datasets: [toy]\n{suite}")
    assert "to train" in workspace.run("--dry-run").stdout


@pytest.mark.parametrize("source", examples("python", "docs/plugins.md"))
def test_a_plugin_trains(workspace, monkeypatch, source):
    [name] = re.findall(r'MethodSpec\("(.*?)"', source)
    install(workspace.folder, name.replace("-", "_"), source)
    monkeypatch.syspath_prepend(workspace.folder)
    workspace.run(methods=[name], metrics=["auc"])
    assert workspace.compare()["cells"][0]["mean"] > 0.8


@pytest.mark.parametrize("source", examples("python", "docs/results-format.md"))
def test_results_open_in_pandas(workspace, capsys, source):
    workspace.run(name="quick")
    exec(source, {})
    assert "dp_gap" in capsys.readouterr().out
