"""Running a solution that reads its input from a file, or writes its output to one."""

import codecs

from msgspec.structs import replace

from judge import data
from judge.execute.builds import Build
from judge.execute.run import Invocation, Run, Stop
from judge.execute.session import Session
from judge.grading.verdict import failed_result, result_of
from judge.model.problem import Judging
from judge.model.results import CaseResult
from judge.model.verdict import Verdict


def run_with_files(
    session: Session, judging: Judging, build: Build, invocation: Invocation, case: str
) -> CaseResult | Run:
    """The result if the run fails, or else the run, with the output file as its `stdout`."""
    most_bytes, name = invocation.limits.output_bytes, judging.output_file
    if judging.input_file:
        # A copy, not a link, since C++'s fstream opens it for writing too. It needs room.
        given = data.read(invocation.stdin)
        invocation = replace(
            invocation,
            stdin=b"",
            files=invocation.files | {judging.input_file: given},
            limits=replace(invocation.limits, output_bytes=most_bytes + len(given)),
        )
    run = session.run(build, replace(invocation, collect=(name,) if name else ()))
    run = replace(run, limits=replace(run.limits, output_bytes=most_bytes))
    if name and name not in run.files:
        instead = "; what it printed is not judged" if data.size(run.stdout) else ""
        message = f"it left no file called {name} with its output{instead}"
        return failed_result(case, run) or result_of(case, run, Verdict.WA, message)
    output = run.files[name] if name else run.stdout
    if run.exceeded is None and data.size(output) > most_bytes:
        run = replace(run, stop=Stop.OUTPUT)
    elif build.language.drops_byte_order_mark and data.head(output, 3) == codecs.BOM_UTF8:
        output = data.read(output)[3:]
    run = replace(run, stdout=output)
    return failed_result(case, run) or run
