"""Running a solution that reads its input from a file, or writes its output to one."""

import codecs
from collections.abc import Sequence

from msgspec.structs import replace

from judge import data
from judge.execute.builds import Build
from judge.execute.run import Invocation, Run, Stop
from judge.grading.tasks import Attempt, BatchRunner, UncheckedRun
from judge.grading.verdict import failed_result, result_of
from judge.model.results import CaseResult
from judge.model.task import NamedFiles
from judge.model.verdict import Verdict


class FileRunner(BatchRunner):
    """Runs a solution whose working folder holds its input, its output, or both."""

    def with_files(self, build: Build, call: Invocation) -> Invocation:
        """The call with the files to put in the working folder, and those to bring back."""
        raise NotImplementedError

    def output_file(self, build: Build, run: Run) -> str | None:
        """The file that is to hold the output; None for standard output."""
        raise NotImplementedError

    def is_plain(self, build: Build, call: Invocation) -> bool:
        return self.with_files(build, call) is call

    def run(self, attempt: Attempt) -> CaseResult | UncheckedRun:
        build, case = attempt.build, attempt.case.name
        if (call := self.with_files(build, attempt.call)) is attempt.call:
            return super().run(attempt)
        run = attempt.session.run(build, call)
        most_bytes, name = attempt.call.limits.output_bytes, self.output_file(build, run)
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
        run = replace(run, stdout=output, files={name: output} if name else {})
        return failed_result(case, run) or UncheckedRun(run, output)


class Runner(FileRunner):
    def __init__(self, task: NamedFiles) -> None:
        self._task = task

    def run(self, attempt: Attempt) -> CaseResult | UncheckedRun:
        outcome, name = super().run(attempt), self._task.input_file
        if isinstance(outcome, CaseResult) and name and not _mentions(attempt.build, name):
            hint = f"the input is in {name}, which it does not name, and not on standard input"
            return replace(outcome, message=f"{outcome.message}; {hint}")
        return outcome

    def with_files(self, build: Build, call: Invocation) -> Invocation:
        if name := self._task.input_file:
            call = replace(with_input_files(call, [name]), stdin=b"")
        return replace(call, collect=(self._task.output_file,) if self._task.output_file else ())

    def output_file(self, build: Build, run: Run) -> str | None:
        return self._task.output_file


def _mentions(build: Build, name: str) -> bool:
    """The stem is enough, since a program may add the extension."""
    stem = data.encode(name.partition(".")[0])
    return any(stem in data.read(each) for each in build.program.files.values())


def with_input_files(call: Invocation, names: Sequence[str]) -> Invocation:
    """The call with its input in the working folder too, under each of these names."""
    if not names:
        return call
    # The first is a copy, not a link, since C++'s fstream opens it for writing too.
    files = dict.fromkeys(names, call.stdin) | {names[0]: data.read(call.stdin)}
    room_bytes = call.limits.output_bytes + len(names) * data.size(call.stdin)
    limits = replace(call.limits, output_bytes=room_bytes)
    return replace(call, files=call.files | files, limits=limits)
