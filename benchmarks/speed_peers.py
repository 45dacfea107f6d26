"""Other tools on the work of speed.py. Each is checked to have accepted every case."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

PACKAGES = ("online-judge-tools", "problemtools", "bapctools", "setuptools")


def install(folder: Path) -> None:
    if not all((folder / "bin" / name).exists() for name in ("oj", "verifyproblem", "bt")):
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", *PACKAGES], check=True)


def offline_environment(cache: Path) -> dict[str, str]:
    """online-judge-tools asks the network for updates unless a file in its cache is fresh."""
    (cache / "online-judge-tools").mkdir(parents=True, exist_ok=True)
    fresh = {"time": int(time.time()), "version": "0.0.0"}
    checked = dict.fromkeys(("online-judge-tools", "online-judge-api-client"), fresh)
    (cache / "online-judge-tools" / "pypi.json").write_text(json.dumps(checked))
    return os.environ | {"XDG_CACHE_HOME": str(cache)}


def commands(
    venv: Path, scratch: Path, cases: Path, count: int, source: Path, program: list[str], jobs: int
) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each tool's name, and a function that judges the work with it."""
    env = offline_environment(scratch) | {"TMPDIR": str(scratch), "NO_COLOR": "1"}
    # Neither tool accepts the other's name for the format.
    draft = _icpc_package(scratch / "draft", "2023-07-draft", cases, count, source)
    package = _icpc_package(scratch / "sum", "2025-09", cases, count, source)

    def output(*argv: object) -> str:
        done = subprocess.run(
            [venv / "bin" / str(argv[0]), *map(str, argv[1:])],
            cwd=package,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return done.stdout

    def verified(
        argv: list[object], verbose: list[str], ran: str, passed: str
    ) -> Callable[[], str]:
        """A first, verbose run must name every case, and each run must end well."""

        def judge(*flags: str) -> str:
            if passed not in (said := output(*argv, *flags)):
                raise SystemExit(f"{argv[0]} did not accept the solution:\n{said[-2000:]}")
            return said

        if len(set(re.findall(ran, said := judge(*verbose)))) != count:
            raise SystemExit(f"{argv[0]} did not run all {count} cases:\n{said[-2000:]}")
        return judge

    oj = ["oj", "test", "-c", shlex.join(program), "-d", cases, "-j", jobs, "-t", 10]
    yield (
        "online-judge-tools",
        verified(oj, [], r"\[INFO\] (\d+)\n", f"test success: {count} cases"),
    )
    verify = ["verifyproblem", draft, "-p", "submissions", "-j", jobs, "-t", 10]
    yield "problemtools", verified(verify, ["-l", "debug"], r"< \S+/secret/(\d+)\.in", "OK: AC")
    bt = ["bt", "run", "-G", "-S", "-B", "-j", jobs, "-t", 10]
    yield "BAPCtools", verified(bt, ["-v"], r" AC \S+ @ secret/(\d+)", " AC ")


def _icpc_package(folder: Path, version: str, cases: Path, count: int, source: Path) -> Path:
    (folder / "data" / "secret").mkdir(parents=True)
    for number in range(1, count + 1):
        os.link(cases / f"{number}.in", folder / "data" / "secret" / f"{number}.in")
        os.link(cases / f"{number}.out", folder / "data" / "secret" / f"{number}.ans")
    (folder / "submissions" / "accepted").mkdir(parents=True)
    shutil.copy(source, folder / "submissions" / "accepted")
    (folder / "statement").mkdir()
    (folder / "statement" / "problem.en.tex").write_text("\\problemname{Sum}\n")
    (folder / "problem.yaml").write_text(
        f"problem_format_version: {version}\nname: Sum\n"
        "uuid: 00000000-0000-4000-8000-000000000000\nlimits: {output: 100}\n"
    )
    return folder
