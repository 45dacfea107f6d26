"""This judge, the floor and its peers on the same work, in one run.

usage: python -m benchmarks.speed [--peers FOLDER | --no-peers] [--rounds N]

The peers are installed from PyPI into FOLDER unless they are there. Contenders take turns, and
the median of the whole command's wall time is printed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import speed_peers

ROOT = Path(__file__).resolve().parent.parent
JOBS = 2
BIG_LINES = 4_000_000
SUM_CPP = (
    "#include <iostream>\nint main() { long a, b; "
    'std::cin >> a >> b; std::cout << a + b << "\\n"; }'
)
SUM_PY = "a, b = map(int, input().split())\nprint(a + b)\n"
BIG_CPP = """#include <cstdio>
#include <string>
int main() {
    std::string block;
    for (int i = 0; i < 10000; i++) block += std::to_string(100000000 + i) + "END";
    for (int i = 0; i < 400; i++) fwrite(block.data(), 1, block.size(), stdout);
}"""


class Benchmark:
    def __init__(self, folder: Path, peers: Path | None, rounds: int) -> None:
        self.folder, self.peers, self.rounds = folder, peers, rounds
        self.env = os.environ | {"JUDGE_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": str(ROOT)}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        (folder / "judge.yaml").touch()
        subprocess.run(
            ["gcc", "-O2", "-o", folder / "floor", ROOT / "benchmarks/floor.c"], check=True
        )

    def judge(
        self, *arguments: str, cwd: Path | None = None, prefix: tuple[str, ...] = ()
    ) -> bytes:
        argv = [*prefix, sys.executable, "-m", "judge", "run", "-j", str(JOBS), *arguments]
        return subprocess.check_output(argv, cwd=cwd or self.folder, env=self.env)

    def work(
        self,
        name: str,
        file: str,
        source: str,
        pairs: list[tuple[bytes, bytes]],
        *,
        peers: bool = True,
    ) -> dict[str, float]:
        cases, solutions = (
            self.folder / "testcases" / name,
            self.folder / "problems" / name / "solutions",
        )
        cases.mkdir(parents=True)
        solutions.mkdir(parents=True)
        (solutions / file).write_text(source)
        for number, (given, answer) in enumerate(pairs, 1):
            (cases / f"{number}.in").write_bytes(given)
            (cases / f"{number}.out").write_bytes(answer)
        program = [sys.executable, str(solutions / file)]
        if file.endswith(".cpp"):
            program = [str(self.folder / f"{name}.bin")]
            subprocess.run(["g++", "-O2", "-o", program[0], solutions / file], check=True)

        report = json.loads(self.judge(name, "--fresh", "--json"))
        (solution,) = report["problems"][0]["solutions"]
        if report["sandbox"] == "none":
            raise SystemExit("there is no sandbox here, so the figures would flatter the judge")
        if [(c["verdict"], c["cached"]) for c in solution["cases"]] != [("AC", False)] * len(pairs):
            raise SystemExit(f"the judge did not run and accept every case of {name}")

        def floor() -> None:
            argv = [self.folder / "floor", str(JOBS), cases, str(len(pairs)), *program]
            (output := self.folder / "output").unlink(missing_ok=True)
            with output.open("ab") as sink:
                subprocess.run(argv, stdout=sink, check=True)
            if len(pairs) == 1:
                subprocess.run(["cmp", "-s", output, cases / "1.out"])

        contenders = {"floor": floor, "judge": lambda: self.judge(name, "--fresh")}
        slower = {}
        if self.peers and peers:
            scratch, source_path = self.folder / f"peers-{name}", solutions / file
            slower = dict(
                speed_peers.commands(
                    self.peers, scratch, cases, len(pairs), source_path, program, JOBS
                )
            )
            contenders["online-judge-tools"] = slower.pop("online-judge-tools")
        os.sync()  # or writing out the files made above would fall into the first rounds
        rounds = self.rounds if len(pairs) <= 2000 else 1
        times = self.race(contenders, rounds) | self.race(slower, 1)
        print(
            f"{name}: " + ", ".join(f"{who} {seconds:.3f} s" for who, seconds in times.items()),
            flush=True,
        )
        return times

    @staticmethod
    def race(contenders: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(rounds):
            for name, contender in contenders.items():
                started_s = time.perf_counter()
                contender()
                times[name].append(time.perf_counter() - started_s)
        return {name: statistics.median(each) for name, each in times.items()}

    def peak_mb(self, name: str) -> float:
        report = self.folder / "peak"
        self.judge(name, "--fresh", prefix=("/usr/bin/time", "-f", "%M", "-o", str(report)))
        return int(report.read_text()) / 1000


def sums(count: int) -> list[tuple[bytes, bytes]]:
    return [(b"%d %d\n" % (n, 7 * n), b"%d\n" % (8 * n)) for n in range(count)]


def measure(bench: Benchmark) -> None:
    few = bench.work("cpp-200", "sum.cpp", SUM_CPP, sums(200))
    more = bench.work("cpp-2000", "sum.cpp", SUM_CPP, sums(2000), peers=False)
    most = bench.work("cpp-10000", "sum.cpp", SUM_CPP, sums(10000), peers=False)
    python = bench.work("python-200", "sum.py", SUM_PY, sums(200))
    big = [
        (b"1\n", b"".join(b"%d\n" % (100000000 + n) for n in range(10000)) * (BIG_LINES // 10000))
    ]
    same = bench.work("40MB", "big.cpp", BIG_CPP.replace("END", "\\n"), big)
    spaced = bench.work("40MB-crlf", "big.cpp", BIG_CPP.replace("END", "\\r\\n"), big, peers=False)
    cold = bench.race({"cold": lambda: bench.judge("tenka", cwd=ROOT)}, 1)["cold"]
    again = bench.race({"again": lambda: bench.judge("tenka", cwd=ROOT)}, bench.rounds)["again"]

    def further(fewer: dict[str, float], many: dict[str, float]) -> float:
        return (many["judge"] - fewer["judge"]) / (many["floor"] - fewer["floor"])

    print()
    if peers := [seconds for name, seconds in few.items() if name not in ("floor", "judge")]:
        print(f"C++, 200 cases: {min(peers) / few['judge']:.1f}× faster than the fastest peer")
    print(
        f"each further case: {further(few, more):.2f}× the "
        f"floor to 2,000, {further(more, most):.2f}× to 10,000"
    )
    print(f"Python, 200 cases: {python['judge'] / python['floor']:.2f}× the floor")
    print(f"40 MB: {same['judge'] / same['floor']:.1f}× the floor, {bench.peak_mb('40MB'):.0f} MB")
    print(
        f"40 MB, other whitespace: {spaced['judge'] / same['floor']:.1f}× "
        f"that floor, {bench.peak_mb('40MB-crlf'):.0f} MB"
    )
    print(f"tenka: {cold:.1f} s the first time, {again:.2f} s again")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, default=ROOT / ".peers")
    parser.add_argument("--no-peers", dest="peers", action="store_const", const=None)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if options.peers:
        speed_peers.install(options.peers)
    with tempfile.TemporaryDirectory() as folder:
        measure(Benchmark(Path(folder), options.peers and options.peers.absolute(), options.rounds))


if __name__ == "__main__":
    main()
