import site
import subprocess
import sys
import venv
from pathlib import Path


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_wheel_built_from_the_sdist_runs_the_quick_suite_outside_the_checkout(tmp_path):
    run(
        sys.executable,
        "-m",
        "build",
        "--no-isolation",
        "-o",
        tmp_path,
        Path(__file__).parent.parent,
    )
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    [wheel] = tmp_path.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # Borrows the dependencies. A folder added this way does not bring its editable installs.
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))

    where = run(python, "-c", "import fairbench_methods as m; print(m.__file__)", cwd=tmp_path)
    assert Path(where).is_relative_to(packages)
    table = run(tmp_path / "env/bin/fairbench", "run", "quick", cwd=tmp_path)
    accuracy = {
        line.split()[0]: float(line.split()[1]) for line in table.splitlines() if " ± 0" in line
    }
    assert accuracy.keys() == {"erm", "al", "semi-fairvae"}
    assert min(accuracy.values()) > 0.83
