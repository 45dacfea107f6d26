"""Many mixed runs on a busy machine: no wrong verdict, and no process, descriptor or file left.

usage: python -m benchmarks.soak [RUNS]
"""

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

SOURCE = rb"""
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
# What the program is told to do, the verdict that it must get, and how often in a thousand.
MIX = [
    *[("right", "AC", 500), ("wrong", "WA", 100), ("crash", "RE", 100), ("half", "AC", 10)],
    *[("spin", "TLE", 8), ("sleep", "TLE", 2), ("orphan", "AC", 60), ("litter", "AC", 60)],
    *[("hog", "MLE", 20), ("flood", "OLE", 40), ("long", "AC", 50), ("noisy", "AC", 50)],
]
BURN = (
    "import os, time\nparent = os.getppid()\nwhile "
    "os.getppid() == parent and time.process_time() < 600: pass"
)


def soak(cache: Path, runs: int) -> list[str]:
    me = psutil.Process()
    descriptors, children = me.num_fds(), me.children()
    problem = Problem("soak", cache, (), (), limits=Limits(0.2, 16 * MIB, MIB))
    chosen = random.Random(1).choices(MIX, [weight for *_, weight in MIX], k=runs)
    with Session(Settings(cache, jobs=2 * usable_cores(), sandbox="required")) as session:
        build = session.build(Program("mix.c", "c", {"mix.c": SOURCE}, ("mix.c",)))

        def verdict(row: tuple[str, str, int]) -> str:
            case = Case(row[0], row[0].encode(), b"ok")
            return judge_case(session.uncached, problem, build, case).verdict

        verdicts = session.map(verdict, chosen)
        launchers = set(me.children()) - set(children)
        faults = [
            f"{each} is still running" for launcher in launchers for each in launcher.children()
        ]
        faults += [
            f"a launcher holds {each.num_fds()} descriptors"
            for each in launchers
            if each.num_fds() > 50
        ]
        faults += [
            f"{path} was left" for path in session.cache.work.path.rglob("*") if path.is_file()
        ]
    print(dict(Counter(map(str, verdicts))))
    faults += [
        f"{word}: {got}"
        for (word, wanted, _), got in zip(chosen, verdicts, strict=True)
        if got != wanted
    ]
    faults += [f"{child} was left" for child in set(me.children()) - set(children)]
    faults += [f"{path} was left" for path in cache.glob("*/work/*")]
    return faults + ["descriptors leaked"] * (me.num_fds() != descriptors)


def main() -> int:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    burners = [subprocess.Popen([sys.executable, "-c", BURN]) for _ in range(2 * usable_cores())]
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
