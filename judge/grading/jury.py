"""The ICPC and testlib protocols: how a checker or an interactor is called, and what it means."""

import math
import re
from typing import NamedTuple

from msgspec.structs import replace

from judge import data
from judge.errors import MachineError
from judge.execute.builds import Build
from judge.execute.describe import ending
from judge.execute.run import Invocation, Run
from judge.execute.session import Session
from judge.model.problem import JuryProgram
from judge.model.program import Data, Program
from judge.model.results import CaseResult, Difference
from judge.model.verdict import Verdict

ACCEPT_STATUS = {"icpc": 42, "testlib": 0}
TESTLIB_OUTPUT = "output"
NEXT_PASS = "feedback/nextpass.in"

_ICPC_REJECT = 43
_TESTLIB_REJECT = (1, 2, 4, 8)
_TESTLIB_POINTS = 7
_MESSAGE_BYTES = 4096
# Runtimes exit with 1 or 2 on an uncaught error, which testlib would read as a wrong answer.
_CRASH = re.compile(
    rb'^(?:Traceback \(most recent call last\):\n|Exception in thread "|Unhandled Exception:'
    rb"|goroutine \d+ \[|    at .*:\d+:\d+\)?$|\S+:\d+:in [`']"
    rb"|\*\* \(\w+Error\)|\S+@\S+\.d\(\d+\):)",
    re.MULTILINE,
)


class Ruling(NamedTuple):
    verdict: Verdict
    message: str = ""
    fraction: float | None = None
    points: float | None = None
    difference: Difference | None = None


def build_trusted(session: Session, program: Program, role: str) -> Build:
    """The build of a program without which nothing can be judged."""
    build = session.build(program)
    if build.error:
        raise MachineError(f"the {role} {program.name} does not compile:\n{build.error}")
    return build


def invocation(
    jury: JuryProgram, given: Data, answer: Data, output: Data | None, feedback: dict[str, Data]
) -> Invocation:
    """With no `output`, the call of an interactor. `feedback` is what the last pass left."""
    files = {"input": given, "answer": answer}
    if jury.protocol == "icpc":
        args = ("input", "answer", "feedback/", *jury.args)
        files |= {"feedback/": b"", **feedback}
        return Invocation(output or b"", jury.limits, args, files, ("feedback/*",))
    args = ("input", TESTLIB_OUTPUT, "answer", *jury.args)
    if output is None:
        return Invocation(b"", jury.limits, args, files, (TESTLIB_OUTPUT,))
    return Invocation(b"", jury.limits, args, files | {TESTLIB_OUTPUT: output})


def ruling(jury: JuryProgram, run: Run, role: str) -> Ruling:
    notes = [run.files.get(f"feedback/{name}message.txt", b"") for name in ("judge", "team")]
    said = _text(b"\n".join(data.head(note, _MESSAGE_BYTES) for note in notes))
    said = said or _text(run.stderr[-_MESSAGE_BYTES:])
    try:
        read = _icpc if jury.protocol == "icpc" else _testlib
        if run.exceeded is None and (found := read(run, said)):
            return found
        trouble = ending(run)
        if run.exceeded is None and run.status >= 0 and jury.protocol == "icpc":
            trouble += ", but the icpc protocol wants 42 to accept or 43 to reject"
    except ValueError as error:
        trouble = f"gave {error}"
    said = _text(run.stderr[-_MESSAGE_BYTES:]) or said
    return Ruling(Verdict.JE, f"the {role} {jury.program.name} {trouble}\n{said}".strip())


def _text(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape").strip()


def _score(word: bytes, highest: float = math.inf) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (highest < math.inf and not 0 <= value <= highest):
        raise ValueError(f"the invalid score '{_text(word[:40])}'")
    return value


def _icpc(run: Run, said: str) -> Ruling | None:
    if run.status == _ICPC_REJECT:
        if NEXT_PASS in run.files:
            raise ValueError("a next pass after rejecting")
        return Ruling(Verdict.WA, said or "rejected, with no reason given")
    if run.status != ACCEPT_STATUS["icpc"]:
        return None
    points, fraction = (
        _score(data.head(run.files[name], 100), highest) if name in run.files else None
        for name, highest in (
            ("feedback/score.txt", math.inf),
            ("feedback/score_multiplier.txt", 1),
        )
    )
    if points is not None and fraction is not None:
        raise ValueError("both score.txt and score_multiplier.txt")
    return Ruling(Verdict.AC, said, fraction, points)


def _testlib(run: Run, said: str) -> Ruling | None:
    said = said or _text(data.head(run.stdout, _MESSAGE_BYTES))
    # The exit code of a partial result is its percentage, so it can look like any other.
    if run.status >= 0 and (partial := re.match(rb"partially correct \((\d+)\)", run.stderr)):
        fraction = _score(partial[1], 100) / 100
        return Ruling(Verdict.AC if fraction else Verdict.WA, said, fraction)
    if run.status == ACCEPT_STATUS["testlib"]:
        return Ruling(Verdict.AC, said)
    if run.status == _TESTLIB_POINTS:
        awarded = re.search(rb"^(?:points )?(\S+)", run.stderr)
        points = _score(awarded[1] if awarded else b"")
        return Ruling(Verdict.AC if points else Verdict.WA, said, points=points)
    if run.status in _TESTLIB_REJECT and not _CRASH.search(run.stderr):
        return Ruling(Verdict.WA, said or "rejected, with no reason given")
    return None


def ruled(result: CaseResult, ruling: Ruling) -> CaseResult:
    return replace(
        result,
        verdict=ruling.verdict,
        message=ruling.message,
        fraction=ruling.fraction,
        points=ruling.points,
        difference=ruling.difference,
    )
