"""The flags that `run` and `submit` share, and the reports that those ask for."""

import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import Struct
from msgspec.structs import replace

from judge import writing
from judge.cli import console, options
from judge.errors import InvalidInput, JudgeError, Place
from judge.execute.session import Session
from judge.formats import destinations
from judge.formats.workspace import Workspace
from judge.grading.case import judge_case
from judge.languages import LANGUAGES, language_of
from judge.model.problem import Case, Problem, Solution
from judge.model.program import Program
from judge.model.progress import Progress
from judge.model.results import CaseResult, ProblemResult, Report
from judge.model.scope import Scope
from judge.report.terminal.run import Outcome, render_summary

if TYPE_CHECKING:
    from judge.report.json.run import Document


class Flags(Struct, frozen=True):
    jobs: int | None
    cases: tuple[str, ...]
    samples: bool
    run_all: bool
    debug: bool
    watch: bool
    as_json: bool
    json_file: Path | None
    junit: Path | None
    html: Path | None
    markdown: Path | None
    baselines: tuple[Path, ...]

    @property
    def files(self) -> dict[str, Path]:
        """The reports to write, by flag."""
        paths = (self.json_file, self.junit, self.markdown, self.html)
        return {flag: path for flag, path in zip(_RENDERERS, paths, strict=True) if path}


def shared_flags(command: options.Command) -> options.Command:
    """Adds an option for each field of `Flags`."""
    shared = [
        click.option("--case", "cases", metavar="GLOB", multiple=True, help="Only these cases."),
        click.option("--samples", is_flag=True, help="Only the samples."),
        click.option("--all", "run_all", is_flag=True, help="Skip no case after a time-out."),
        options.jobs,
        options.debug,
        click.option("--watch", is_flag=True, help="Judge what changed whenever a file is saved."),
        options.as_json,
        click.option("--json-file", type=options.FILE, help="Write the JSON document to a file."),
        click.option("--junit", type=options.FILE, help="Write JUnit XML."),
        options.html,
        click.option("--markdown", type=options.FILE, help="Write a summary for a CI job."),
        click.option(
            "--baseline",
            "baselines",
            type=options.FILE,
            metavar="REPORT.json",
            multiple=True,
            help="Fail on regressions since this --json report.",
        ),
    ]
    for option in reversed(shared):
        command = option(command)
    return command


class Reporter:
    """Made before judging, so that a wrong path or a bad baseline costs no wait."""

    def __init__(self, flags: Flags) -> None:
        if flags.watch and flags.as_json:
            fix = "use --json-file, which is written again after each round"
            raise InvalidInput("--json prints one document, so it cannot go with --watch", fix)
        check_targets(flags.files)
        # Only a JSON report may take the place of the baseline.
        others = {flag: path for flag, path in flags.files.items() if flag != "--json-file"}
        for baseline in flags.baselines:
            destinations.check_distinct({"--baseline": baseline} | others)
        self._flags = flags
        self._baselines: list[Document] = []
        if flags.baselines:
            from judge.cli.baselines import read_baseline

            self._baselines += map(read_baseline, flags.baselines)

    def check_inputs(
        self, workspace: Workspace, problems: Sequence[Problem], *others: Path | Program
    ) -> None:
        """Raises if a report would overwrite one of them."""
        # A baseline has been read as a report, however a tool has laid it out since.
        baselines = self._flags.baselines
        targets = {flag: path for flag, path in self._flags.files.items() if path not in baselines}
        destinations.check_not_inputs(targets, workspace, problems, others)

    def show(self, render: Callable[[], str]) -> None:
        if not self._flags.as_json:
            console.show(render())

    def finish(
        self,
        session: Session,
        results: Sequence[ProblemResult],
        scope: Scope,
        started_s: float,
        notices: Sequence[str],
        outcome: Callable[[Report], list[Outcome]] = lambda _: [],
        errors: Mapping[str, JudgeError] | None = None,
    ) -> Report:
        """Call it before the session closes: reports read the cases that it generated."""
        report = Report(
            tuple(results),
            session.sandbox,
            session.runner.kind,
            scope=scope,
            errors=dict(errors or {}),
        )
        if self._baselines:
            report = self._compared(session, report)
        elapsed_s = time.monotonic() - started_s
        report = replace(report, elapsed_s=elapsed_s, notices=(*notices, *session.notices))
        console.show_errors(report.errors)
        if self._flags.as_json:
            console.show(_json(report))
        self.show(lambda: render_summary(report, console.screen(), outcome(report)))
        failures = []
        for flag, path in self._flags.files.items():
            try:
                write_report(path, _RENDERERS[flag](report))
            except JudgeError as error:  # the others may lie on another disk
                failures.append(error)
        if failures:
            raise failures[0]
        return report

    def _compared(self, session: Session, report: Report) -> Report:
        from judge.report.baseline.compare import compare
        from judge.report.terminal.changes import render_changes

        with console.live_progress() as progress:

            def rerun(problem: Problem, solution: Solution, case: Case) -> CaseResult:
                progress(Progress(f"{problem.id}: running again alone", 0, 0, solution.name))
                build = session.build(solution.program)
                with session.alone():
                    return judge_case(session, problem, build, case, cached=False)

            name = ", ".join(map(str, self._flags.baselines))
            changes = compare(name, self._baselines, report, rerun)
        self.show(lambda: render_changes(report, changes, console.screen()))
        return replace(report, changes=changes)


def write_report(path: Path, text: str, encoding: str = "utf-8") -> None:
    content = text.encode(encoding, "backslashreplace")
    if stream := {1: sys.stdout, 2: sys.stderr}.get(writing.descriptor_of(path) or 0):
        stream.flush()
        stream.buffer.write(content)
        stream.flush()
    else:
        writing.write_file(content, path)


def check_targets(targets: Mapping[str, Path]) -> None:
    """Raises for what can be seen to be wrong with the reports' paths before a problem is read."""
    destinations.check_distinct(targets)
    for path in targets.values():
        # A flag with no file after it takes the next argument, which then is no input.
        is_source = language_of(path.name, LANGUAGES) or path.suffix == ".yaml"
        if is_source and os.path.isfile(path) and not destinations.is_output(path):
            fix = "name the report's file right after its flag, as in --html report.html"
            raise InvalidInput("a report would overwrite this source file", fix, Place(path))
        if not writing.is_writable(path):
            raise InvalidInput("a report cannot be written here", "name another file", Place(path))


# Each writer is imported only when it is asked for: they take longer to load than a cached run.


def _json(report: Report) -> str:
    from judge.report.json.run import render_json

    return render_json(report)


def _junit(report: Report) -> str:
    from judge.report.junit import render_junit

    return render_junit(report)


def _markdown(report: Report) -> str:
    from judge.report.markdown import render_markdown

    return render_markdown(report)


def _html(report: Report) -> str:
    from judge.report.html.results import render_html

    return render_html(report)


_RENDERERS = {"--json-file": _json, "--junit": _junit, "--markdown": _markdown, "--html": _html}
