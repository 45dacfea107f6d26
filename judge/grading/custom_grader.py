"""Running the custom grader of a legacy ICPC package."""

import re
from collections.abc import Sequence

from judge.data import head
from judge.execute.describe import ending
from judge.execute.run import Invocation
from judge.execute.session import Session
from judge.model.program import MIB, Limits
from judge.model.score_tree import Grader
from judge.model.verdict import Verdict
from judge.rules.protocols import THREAD_DIED, thread_died
from judge.text import clip

_LIMITS = Limits(time_s=10, memory_bytes=1024 * MIB, output_bytes=MIB)
# A grader is promised only AC, WA, RTE and TLE.
_TOLD = {Verdict.RE: "RTE", Verdict.MLE: "RTE", Verdict.OLE: "WA"}
_ANSWER = re.compile(r"(AC|WA|TLE|RTE|MLE|OLE)\s+([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)")
_SHOWN_LENGTH = 400


def run_grader(
    session: Session, grader: Grader, parts: Sequence[tuple[Verdict, float]]
) -> tuple[Verdict, float] | str:
    """The group's verdict and score, or what went wrong."""
    who = f"the grader {grader.program.name}"
    build = session.using(keep_builds=True).build(grader.program)
    if build.error:
        return f"{who} did not compile: {clip(build.error, _SHOWN_LENGTH)}"
    lines = "".join(f"{_TOLD.get(verdict, verdict)} {score}\n" for verdict, score in parts)
    run = session.run(build, Invocation(lines.encode(), _LIMITS, grader.args))
    if not run.succeeded or thread_died(run.stderr):
        said = run.stderr.decode(errors="replace").strip()[-_SHOWN_LENGTH:]
        return f"{who} {THREAD_DIED if run.succeeded else ending(run)}" + (
            f": {said}" if said else ""
        )
    printed = head(run.stdout, _SHOWN_LENGTH).decode(errors="replace").strip()
    if not (answer := _ANSWER.fullmatch(printed)):
        return f"{who} printed '{clip(printed, 60)}', not a verdict and a score"
    return Verdict.RE if answer[1] == "RTE" else Verdict(answer[1]), float(answer[2])
