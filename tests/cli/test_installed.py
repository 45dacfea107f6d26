import subprocess
import sys

from tests.conftest import ROOT


def test_the_wheel_carries_the_examples_and_the_launcher(judge, tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, ROOT], check=True
    )
    installed = {"PYTHONPATH": site}
    done = judge(
        "run", "tenka", "--solution", "formula.py", "--case", "sample*", "--json", env=installed
    )
    assert done.solutions["formula.py"]["verdict"] == "AC"
    assert judge("init", "w", env=installed).returncode == 0
    for pattern in ("judge.yaml", "problems/**/*.*", "solutions/**/*.*", "testcases/**/*.*"):
        shipped = {path.relative_to(tmp_path / "w") for path in (tmp_path / "w").glob(pattern)}
        assert shipped == {
            path.relative_to(ROOT) for path in ROOT.glob(pattern) if path.suffix != ".pyc"
        }
    for pattern in ("judge/execute/native/*", "judge/examples/judge.yaml"):
        assert list(site.glob(pattern))
