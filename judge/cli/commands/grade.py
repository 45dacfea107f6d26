import gc
import io
import os
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from judge import writing
from judge.batch.job import Job
from judge.batch.journal import aside_path, check_results_file
from judge.cli import console, judging, options, reporting
from judge.errors import InvalidInput, JudgeError, MachineError, Place
from judge.formats.destinations import check_distinct, check_not_inputs
from judge.formats.load import load_all, load_problem
from judge.formats.submissions import STANDARD_INPUT, SubmissionReader
from judge.formats.workspace import workspace_for
from judge.model.marks import Summary
from judge.model.progress import OnProgress, Progress
from judge.report import gradebook
from judge.report.terminal.marks import render_marks_summary, render_misfit, time_span
from judge.text import visible

if TYPE_CHECKING:
    from judge.batch.cluster import Cluster

_PATH = click.Path(path_type=Path, readable=False)
_PEM = click.Path(path_type=Path, exists=True, dir_okay=False)
_FIRST_ESTIMATE_S = 2
_LOG_EVERY_S = 30


@click.command("grade")
@click.option(
    "--submissions",
    "source",
    required=True,
    type=_PATH,
    metavar="DIR_OR_JSONL",
    help="DIR/SUBMITTER/PROBLEM.EXT, or JSON Lines (- for standard input).",
)
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="One result on each line.")
@click.option("--csv", type=_PATH, metavar="FILE", help="A gradebook, submitter by problem.")
@click.option(
    "--problems",
    "packages",
    metavar="PATH",
    multiple=True,
    help="More problems than the workspace's, such as a package or a contest.",
)
@options.jobs
@click.option("--fresh", is_flag=True, help="Keep no result of an earlier run.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@options.seconds("--wait", "wait_s", 60, "How long a cluster may have no worker", may_be_zero=True)
@click.option("--tls-ca-file", type=_PEM, help="The authority of a tls:// scheduler.")
@click.option("--tls-cert", type=_PEM, help="This client's certificate.")
@click.option("--tls-key", type=_PEM, help="This client's private key.")
def command(
    source: Path,
    out: Path,
    csv: Path | None,
    packages: tuple[str, ...],
    jobs: int | None,
    fresh: bool,
    scheduler: str | None,
    wait_s: float,
    **tls: Path | None,
) -> int:
    """Grade a class or a data set of submissions.

    Results are written as they finish. The same command resumes an interrupted job, and grades
    again only what has changed or was JE.

    \b
    Examples:
      judge grade --submissions class/ --out results.jsonl --csv grades.csv
      judge grade --submissions samples.jsonl --out results.jsonl \\
          --scheduler tcp://127.0.0.1:8786
    """
    started_s = time.monotonic()
    targets = _checked_outputs(source, out, csv)
    cluster = _cluster(scheduler, wait_s, tls)
    # Collecting rarely suits a short command, but over hours the garbage would add up.
    gc.freeze()
    gc.set_threshold(2000)
    workspace = workspace_for(packages)
    problems, unreadable = load_all(packages, workspace) if packages else ([], {})
    console.show_errors(unreadable)
    named = {problem.id: problem for problem in problems}
    own_ids = [] if named and workspace.bundled else workspace.problem_ids()
    reader = SubmissionReader({*own_ids, *named}, workspace.settings.languages)
    outputs = [path for path in (out, csv) if path]
    own_files = {Path(os.path.realpath(path)) for path in targets.values()}
    private = [source, *own_files]
    private += [path for each in named.values() for path in (each.folder, *each.private_paths)]

    with (
        judging.open_session(workspace, jobs=jobs, fresh=fresh) as session,
        Job(session, out, private) as job,
    ):
        with console.live_progress() as progress:
            job.take_in(reader.read(source, own_files), progress)
        misfits = _show_misfits(job)
        if not job.ledger.count():
            fix = "docs/grade.md shows both layouts; `judge list` shows the problems"
            raise InvalidInput("there is no submission to grade", fix, Place(source))
        for name in set(job.ledger.problem_ids()).difference(named):
            with suppress(JudgeError):  # the job says why, and grades the others
                named[name] = load_problem(name, workspace)
        check_not_inputs(targets, workspace, [*named.values()], tls.values(), source)
        with console.live_progress() as progress:
            job.resume(
                lambda name: named.get(name) or load_problem(name, workspace), fresh, progress
            )
        console.show_errors(job.broken)
        try:
            with console.live_progress() as progress:
                job.grade(cluster, _with_estimate(progress, job.kept))
        except KeyboardInterrupt:
            saved = f"{job.kept + job.graded:,} of {job.ledger.count():,} results are saved"
            click.echo(f"\n{saved}; the same command resumes", err=True)
            raise
        notices = [*judging.example_notices([*job.problems.values()], workspace), *session.notices]
        sandboxes = job.ledger.sandboxes()
        if "none" in sandboxes and session.sandbox != "none":
            notices.append("some submissions ran without a sandbox; see `sandbox: required`")
        summary = Summary(
            job.ledger.totals(),
            job.ledger.troubles(),
            sandboxes,
            len(job.workers),
            job.kept,
            misfits,
            time.monotonic() - started_s,
            notices + job.notices,
        )
        if csv:
            _write_gradebook(csv, job)
    written = [str(Place(path)) for path in outputs]
    console.show(render_marks_summary(summary, written, console.screen()))
    if code := judging.error_code(unreadable | job.broken):
        return code
    # A stray file is a warning, but a malformed line makes its file an invalid one.
    return 3 if summary.troubles else 2 if misfits and not source.is_dir() else 0


def _checked_outputs(source: Path, out: Path, csv: Path | None) -> dict[str, Path]:
    """The files to write, by flag. They are checked before the work, which may take hours."""
    if out == STANDARD_INPUT:
        raise InvalidInput("--out cannot be standard output", "name a file; it is read to resume")
    targets = {"--out": out, "the .removed file of --out": aside_path(out)}
    targets |= {"--csv": csv} if csv else {}
    # `--submissions - < FILE` reads a file too.
    read = Path(os.path.realpath("/dev/stdin")) if source == STANDARD_INPUT else source
    check_distinct({"--submissions": read} | targets)
    check_results_file(out)
    if csv and not writing.is_writable(csv):
        raise InvalidInput("cannot write a gradebook here", "change --csv", Place(csv))
    return targets


def _cluster(address: str | None, wait_s: float, tls: dict[str, Path | None]) -> "Cluster | None":
    if any(tls.values()) and not (address or "").startswith("tls://"):
        raise InvalidInput("the --tls options need a TLS scheduler", "add --scheduler tls://HOST")
    if address is None:
        return None
    if not address.strip():  # Dask would start a cluster of its own
        raise InvalidInput("--scheduler is empty", "write tcp://HOST:PORT, or leave it out")
    if not find_spec("distributed"):
        raise MachineError("--scheduler needs Dask", "install judge with the extra `cluster`")
    from judge.batch.cluster import Cluster

    return Cluster(address, wait_s, **tls)


def _show_misfits(job: Job) -> int:
    screen, shown = console.screen(), 0
    screen = screen._replace(colour=screen.colour and sys.stderr.isatty())
    for misfit in job.ledger.misfits():
        sys.stderr.write(render_misfit(misfit, screen))
        shown += 1
    sys.stderr.write("\n" * bool(shown))
    return shown


def _with_estimate(progress: OnProgress, kept: int) -> OnProgress:
    """Adds the time that is left. Without a terminal, it logs a line now and then instead."""
    started_s, paced = time.monotonic(), False
    log_at_s = started_s + _FIRST_ESTIMATE_S

    def report(step: Progress) -> None:
        nonlocal started_s, log_at_s, paced
        now_s, done = time.monotonic(), step.done - kept
        if done == 1 and not paced:  # the wait for the first says little of the pace
            started_s, paced = now_s, True
        if done > 1 and not step.detail and now_s - started_s >= _FIRST_ESTIMATE_S:
            left_s = (now_s - started_s) / (done - 1) * (step.total - step.done)
            step = step._replace(detail=f"about {time_span(left_s)} left")
        progress(step)
        if step.detail and now_s >= log_at_s and step.done < step.total:
            log_at_s = now_s + _LOG_EVERY_S
            if not sys.stderr.isatty():
                line = f"{step.stage} {step.done:,}/{step.total:,} {step.detail}"
                click.echo(visible(line), err=True)

    return report


def _write_gradebook(path: Path, job: Job) -> None:
    sink = io.StringIO(newline="")
    gradebook.write_gradebook(sink, job.ledger.problem_ids(), job.ledger.scores_by_submitter())
    reporting.write_report(path, sink.getvalue(), gradebook.ENCODING)
