"""Many mixed runs on a busy machine: no wrong verdict, and no process, descriptor or file left.

usage: python -m benchmarks.soak [--runs N] [--spinners N]
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import psutil

from judge.execute.parallel import usable_cores
from judge.execute.session import Session
from judge.grading.case import judge_case
from judge.model.problem import Case, Problem
from judge.model.program import MIB, Limits, Program
from judge.model.settings import Settings

C_SOURCE = rb"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
static char word[16], block[1 << 16];
static int is(const char *name) { return !strcmp(word, name); }
static void burn(double seconds) { while (clock() < seconds * CLOCKS_PER_SEC) {} }
int main(void) {
    if (scanf("%15s", word) != 1 || !access("litter", F_OK)) return 9;
    if (is("wrong")) puts("not");
    if (is("crash")) abort();
    if (is("half")) burn(0.1);
    if (is("spin")) burn(2);
    if (is("sleep")) sleep(10);
    if (is("orphan") && !fork()) return setsid(), burn(2), 0;
    if (is("litter")) fclose(fopen("litter", "w"));
    if (is("hog")) for (int i = 0; i < 12000; i++) *(volatile char *)malloc(4096) = 1;
    if (is("flood")) for (int i = 0; i < 64; i++) fwrite(block, 1, sizeof block, stdout);
    if (is("long")) printf("%200000s", "");
    if (is("noisy")) fwrite(block, 1, sizeof block, stderr);
    puts("ok");
}
"""
PYTHON_SOURCE = b"""
import os, sys, time
word = input()
assert not os.listdir() and not hasattr(os, "litter")
os.litter = True
if word == "wrong": print("not")
if word == "crash": os.abort()
if word == "orphan" and not os.fork(): os._exit(os.setsid() or time.sleep(2) or 0)
if word == "litter": open("litter", "w").close()
if word == "hog": held = b"x" * (40 << 20)
if word == "flood": print("x" * (2 << 20))
while word == "spin" and time.process_time() < 2: pass
print("ok")
"""
VERDICTS = {"wrong": "WA", "crash": "RE", "spin": "TLE", "sleep": "TLE"}
VERDICTS |= {"hog": "MLE", "flood": "OLE"}
# What each program is told to do, and how often in ten thousand.
MIX = {
    "c": {"right": 4700, "wrong": 1000, "crash": 1000, "half": 15, "spin": 10, "sleep": 2}
    | {"orphan": 500, "litter": 500, "hog": 40, "flood": 100, "long": 200, "noisy": 400},
    "python": {"right": 1250, "wrong": 15, "crash": 10, "spin": 2, "hog": 3, "flood": 3}
    | {"orphan": 50, "litter": 200},
}
BURN = (
    "import os, time\nparent = os.getppid()\nwhile "
    "os.getppid() == parent and time.process_time() < 3600: pass"
)


def soak(cache: Path, runs: int) -> list[str]:
    me = psutil.Process()
    descriptors, children = me.num_fds(), me.children()
    problem = Problem("soak", cache, (), (), limits=Limits(0.2, 16 * MIB, MIB))
    weights = {(name, word): weight for name in MIX for word, weight in MIX[name].items()}
    chosen = random.Random(1).choices(list(weights), list(weights.values()), k=runs)
    with Session(Settings(cache, jobs=2 * usable_cores(), sandbox="required")) as session:
        builds = {
            name: session.build(Program(file, name, {file: source}, (file,)))
            for name, file, source in (("c", "a.c", C_SOURCE), ("python", "a.py", PYTHON_SOURCE))
        }

        def judged(row: tuple[str, str]) -> tuple[str, bool]:
            case = Case(row[1], row[1].encode(), b"ok")
            result = judge_case(session.uncached, problem, builds[row[0]], case)
            return str(result.verdict), result.warm

        results = session.map(judged, chosen)
        launchers = set(me.children()) - set(children)
        # A launcher may keep a waiting interpreter, and the process that it has forked in advance.
        left = {launcher: launcher.children(recursive=True) for launcher in launchers}
        faults = [
            f"{each} is still running"
            for family in left.values()
            for each in family
            if len(family) > 2 or not each.cmdline()[1].endswith("warm_server.py")
        ]
        faults += [
            f"{each} holds {each.num_fds()} descriptors"
            for each in me.children(recursive=True)
            if each.num_fds() > 50
        ]
        faults += [
            f"{path} was left" for path in session.cache.work.path.rglob("*") if path.is_file()
        ]
    print(dict(Counter(got for got, _ in results)), sum(warm for _, warm in results), "warm")
    faults += [
        f"{name} {word}: {got}"
        for (name, word), (got, _) in zip(chosen, results, strict=True)
        if got != VERDICTS.get(word, "AC")
    ]
    faults += [
        f"{each} was left" for family in left.values() for each in family if each.is_running()
    ]
    faults += [f"{child} was left" for child in set(me.children()) - set(children)]
    faults += [f"{path} was left" for path in cache.glob("*/work/*")]
    return faults + ["descriptors leaked"] * (me.num_fds() != descriptors)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200_000)
    parser.add_argument("--spinners", type=int, default=2 * usable_cores())
    options = parser.parse_args()
    runs = options.runs
    burners = [subprocess.Popen([sys.executable, "-c", BURN]) for _ in range(options.spinners)]
    try:
        with tempfile.TemporaryDirectory() as folder:
            faults = soak(Path(folder), runs)
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()
    print(*faults, f"{runs:,} runs, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
