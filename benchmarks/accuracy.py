"""The judge's CPU time and peak memory beside GNU time's, for the same programs.

usage: python -m benchmarks.accuracy

Exits with 1 unless each median is within 5% or 5 ms, and 5% or 1 MB.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from judge.execute.run import Invocation
from judge.execute.session import Session
from judge.languages import LANGUAGES, language_of
from judge.model.program import Limits, Program
from judge.model.settings import Settings

ROUNDS = 41
PROGRAMS = {
    "empty.c": "int main(void) {}",
    "compute.c": 'int main(void) { for (long i = 0; i < 500000000; i++) asm volatile(""); }',
    "touch.c": (
        "volatile char a[100 << 20]; int main(void) { for "
        "(int i = 0; i < 100 << 20; i += 4096) a[i] = 1; }"
    ),
    "empty.py": "pass",
    "table.py": "squares = {n: n * n for n in range(1_000_000)}",
    "Empty.java": "public class Empty { public static void main(String[] arguments) {} }",
}


def gnu_time(argv: tuple[str, ...], env: tuple[str, ...], folder: str) -> tuple[float, int]:
    """GNU time prints hundredths, so its CPU time is read unrounded from its own account."""
    report = Path(folder, "report")
    process = subprocess.Popen(
        ["/usr/bin/time", "-f", "%M", "-o", report, *argv],
        env=dict(entry.split("=", 1) for entry in env),
        cwd=folder,
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime, int(report.read_text()) * 1024


def main() -> int:
    within = True
    call = Invocation(b"", Limits(time_s=10))
    with tempfile.TemporaryDirectory() as folder, Session(Settings(Path(folder))) as session:
        for name, source in PROGRAMS.items():
            language = language_of(name, LANGUAGES) or ""
            build = session.build(Program(name, language, {name: source.encode()}, (name,)))
            command = session.command(build, call)
            rounds = []
            for _ in range(ROUNDS):
                run = session.uncached.run(build, call)
                rounds.append(
                    (run.cpu_s, run.memory_bytes, *gnu_time(command.argv, command.env, folder))
                )
            cpu_s, memory, true_cpu_s, true_memory = map(
                statistics.median, zip(*rounds, strict=True)
            )
            close = abs(cpu_s - true_cpu_s) <= max(0.05 * true_cpu_s, 0.005)
            close &= abs(memory - true_memory) <= max(0.05 * true_memory, 1e6)
            within &= close
            print(
                f"{name:11} {cpu_s * 1000:6.1f} ms against {true_cpu_s * 1000:6.1f}  "
                f"{memory / 1e6:6.1f} MB against {true_memory / 1e6:6.1f}  "
                + ("ok" if close else "OFF")
            )
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
