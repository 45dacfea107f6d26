#!/usr/bin/env python3
"""Makes the programs listed in adapter.json speak the ICPC validator protocol.

`judge export` copies this file into a package, so it uses the standard library alone.

As an input validator:   adapter.py < input
As an output validator:  adapter.py input answer feedback/ [worth POINTS] < output
"""

from __future__ import annotations

import json
import re
import shutil
import signal
import subprocess
import sys
from decimal import Context, Decimal, localcontext
from pathlib import Path
from typing import IO, Any, NoReturn

ACCEPTED, REJECTED, BROKEN = 42, 43, 1
WRONG = (1, 2, 4, 8)
HERE = Path(__file__).absolute().parent  # not resolved: BAPCtools builds beside a link to this
NUMBER = re.compile(rb"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
EXACT = Context(prec=100_000, Emax=400, Emin=-400, traps=[])
# Python and Java exit with 1 on an uncaught error, which is not a wrong answer.
CRASH = re.compile(rb'^(Traceback \(most recent call last\)|Exception in thread ")', re.MULTILINE)
INTEGER = re.compile(rb"[-+]?[0-9]+")


def command(step: dict[str, Any], *paths: object) -> list[str]:
    words = [word.replace("{here}", str(HERE)) for word in step["command"]]
    return [*words, *map(str, paths), *step["args"]]


def same_token(actual: bytes, expected: bytes, step: dict[str, Any]) -> bool:
    absolute, relative = step["absolute_tolerance"], step["relative_tolerance"]
    if actual == expected or (absolute is None and relative is None):
        return actual == expected
    if not (NUMBER.fullmatch(actual) and NUMBER.fullmatch(expected)):
        return False
    if step["exact_integers"] and INTEGER.fullmatch(expected):
        absolute = relative = 0
    with localcontext(EXACT):
        given, wanted = +Decimal(actual.decode()), +Decimal(expected.decode())
        allowed = max(Decimal(repr(absolute or 0)), Decimal(repr(relative or 0)) * abs(wanted))
        return given.is_finite() and wanted.is_finite() and abs(given - wanted) <= allowed


def pieces(text: bytes, step: dict[str, Any]) -> list[bytes]:
    text = text.lower() if step["ignore_case"] else text
    if step["mode"] == "tokens":
        return text.split()
    if step["mode"] == "lines":
        text = b"\n".join(line.rstrip() for line in text.rstrip().split(b"\n"))
    return re.split(rb"(\s+)", text)


def same_text(actual: bytes, expected: bytes, step: dict[str, Any]) -> bool:
    given, wanted = pieces(actual, step), pieces(expected, step)
    return len(given) == len(wanted) and all(
        same_token(given[index], token, step) for index, token in enumerate(wanted)
    )


class Case:
    def __init__(self, arguments: list[str]) -> None:
        self.input, self.answer, self.feedback = (Path(each).resolve() for each in arguments[:3])
        self.worth = float(arguments[4]) if arguments[3:4] == ["worth"] else None
        self.score = self.worth or 0.0
        self.output = self.feedback / "output.txt"

    def end(self, code: int) -> NoReturn:
        self.output.unlink(missing_ok=True)
        if code == ACCEPTED and self.worth is not None:
            (self.feedback / "score.txt").write_text(f"{self.score:.9f}\n")
        sys.exit(code)

    def award(self, points: float) -> None:
        self.score = max(min(self.score, points), 0)

    def icpc(self, step: dict[str, Any], stdin: IO[bytes] | None) -> None:
        paths = (self.input, self.answer, f"{self.feedback}/")
        code = subprocess.run(command(step, *paths), stdin=stdin).returncode
        for name, scale in (("score.txt", 1), ("score_multiplier.txt", self.worth or 0)):
            if (self.feedback / name).exists():
                self.award(float((self.feedback / name).read_text()) * scale)
                (self.feedback / name).unlink()
        if code != ACCEPTED or (self.feedback / "nextpass.in").exists():
            self.worth = None
            self.end(code if code in (ACCEPTED, REJECTED) else BROKEN)

    def testlib(self, step: dict[str, Any]) -> None:
        paths = (self.input, self.output, self.answer)
        run = subprocess.run(command(step, *paths), stderr=subprocess.PIPE, restore_signals=False)
        with (self.feedback / "judgemessage.txt").open("ab") as message:
            message.write(run.stderr)
        if partly := re.match(rb"partially correct \((\d+)\)", run.stderr):
            earned = float(partly[1])
            self.award((self.worth or 0) * earned / 100)
        elif run.returncode == 7 and (points := NUMBER.search(run.stderr)):
            earned = float(points[0])
            self.award(earned)
        elif run.returncode == 0 or (run.returncode in WRONG and not CRASH.search(run.stderr)):
            earned = run.returncode == 0
        else:
            self.end(BROKEN)
        if not earned:
            self.end(REJECTED)

    def judge(self, plan: dict[str, Any]) -> NoReturn:
        interactor = plan["interactor"]
        if interactor and interactor["protocol"] == "icpc":
            self.icpc(interactor, None)
            self.end(ACCEPTED)
        with self.output.open("wb") as output:
            if not interactor:
                shutil.copyfileobj(sys.stdin.buffer, output)
        if interactor:
            self.testlib(interactor)
        for step in plan["checkers"]:
            if "mode" in step:
                if not same_text(self.output.read_bytes(), self.answer.read_bytes(), step):
                    self.end(REJECTED)
            elif step["protocol"] == "testlib":
                self.testlib(step)
            else:
                with self.output.open("rb") as stdin:
                    self.icpc(step, stdin)
        self.end(ACCEPTED)


def main() -> NoReturn:
    # A solution that stops reading must not kill the interactor.
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    plan = json.loads((HERE / "adapter.json").read_text())
    if "validator" not in plan:
        Case(sys.argv[1:]).judge(plan)
    valid = 0 if plan["validator"]["protocol"] == "testlib" else ACCEPTED
    code = subprocess.run(command(plan["validator"])).returncode
    sys.exit(ACCEPTED if code == valid else REJECTED)


if __name__ == "__main__":
    main()
