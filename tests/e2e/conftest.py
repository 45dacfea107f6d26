import os
import subprocess
import sys

import pytest

RIGHT = "a, b = map(int, input().split())\nprint(a + b)\n"
WRONG = "a, b = map(int, input().split())\nprint(a + b if a < 100 else 0)\n"


@pytest.fixture
def root(workspace):
    """A workspace with the problem `sum`, and two files outside it to submit."""
    return workspace(
        {
            "problems/sum/problem.yaml": """
                groups: {small: 40, large: 60}
                solutions: {wrong.py: {large: WA}}
                """,
            "problems/sum/cases.yaml": """
                - {name: tiny, sample: true, group: small, input: 1 2, output: 3}
                - {name: huge, group: large, input: 500 7}
                """,
            "problems/sum/solutions/right.py": RIGHT,
            "problems/sum/solutions/wrong.py": WRONG,
            "inbox/good.py": "# mine\n" + RIGHT,
            "inbox/bad.py": "# mine\n" + WRONG,
        }
    )


@pytest.fixture
def run_pytest(tmp_path):
    """Runs pytest with only xdist and the judge's plugin, whether or not that is installed."""

    def run(*arguments, cwd=tmp_path):
        plugins = ["-p", "xdist.plugin", "-p", "judge.pytest_plugin"]
        return subprocess.run(
            [sys.executable, "-m", "pytest", *plugins, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    return run
