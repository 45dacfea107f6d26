"""The flags that `run` and `submit` share, and the reports that those ask for."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import Struct
from msgspec.structs import replace

from judge.cli import console, options
from judge.errors import InvalidInput, JudgeError, Place
from judge.execute.session import Session
from judge.grading.case import judge_case
from judge.languages import LANGUAGES, language_of
from judge.model.problem import Case, Problem, Solution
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
    def files(self) -> list[Path]:
        return [path for path in (self.json_file, self.junit, self.html, self.markdown) if path]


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
        for path in flags.files:
            check_target(path, flags.files)
        self._flags = flags
        self._baselines: list[Document] = []
        if flags.baselines:
            from judge.cli.baselines import read_baseline

            self._baselines += map(read_baseline, flags.baselines)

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
        flags = self._flags
        for path, render in (
            (flags.json_file, _json),
            (flags.junit, _junit),
            (flags.markdown, _markdown),
            (flags.html, _html),
        ):
            if path:
                write_report(path, render(report))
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


def write_report(path: Path, text: str) -> None:
    if path == Path("/dev/stdout"):  # opening it again would empty a log that it is sent to
        console.show(text)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def check_target(path: Path, targets: list[Path]) -> None:
    if os.path.isfile(path) and (language_of(path.name, LANGUAGES) or path.suffix == ".yaml"):
        fix = "name the report's file right after its flag, as in --html report.html"
        raise InvalidInput("a report would overwrite this source file", fix, Place(path))
    if sum(os.path.abspath(path) == os.path.abspath(other) for other in targets) > 1:
        raise InvalidInput("two reports would be written here", "name a file for each", Place(path))
    if not is_writable(path):
        raise InvalidInput("a report cannot be written here", "name another file", Place(path))


def is_writable(path: Path) -> bool:
    """As a file, once any missing folders are made."""
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.exists(each))
    return os.access(nearest, os.W_OK) and os.path.isdir(nearest) != (nearest == path)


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
