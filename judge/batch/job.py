"""One `grade` command, step by step: take the submissions in, prepare, resume, grade."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from judge.batch.grader import SubmissionGrader, Task, unjudged
from judge.batch.index import SubmissionIndex
from judge.batch.results_file import LineAction, ResultsFile, aside_path
from judge.batch.resume import SetupDigests, action_for
from judge.batch.roster import Roster
from judge.batch.serialize import Serialized, pack_problem, pack_setup
from judge.errors import InvalidInput, JudgeError, Place
from judge.execute.parallel import map_parallel
from judge.execute.session import Session
from judge.grading.prepare import prepare_problem
from judge.model.problem import Problem
from judge.model.progress import OnProgress, Progress
from judge.model.submissions import Entry, RejectedEntry, SubmissionResult, Submitter
from judge.report.feedback import sample_names
from judge.text import count, listed

if TYPE_CHECKING:
    from judge.batch.cluster import Cluster


class Job:
    """The grading of one set of submissions into one results file."""

    def __init__(
        self, session: Session, results: Path, private: Iterable[Path], *, feedback: bool = False
    ) -> None:
        """Starts a job. No program may read the paths in `private`."""
        self._session, self._results = session, results
        self._private = [*session.settings.private_paths, *private, session.cache.root]
        session.hide(self._private)
        self._opened = ExitStack()
        self.index = SubmissionIndex(session.cache.work.new_path())
        self._opened.callback(self.index.close)
        self.roster = Roster()
        self.unreadable: list[SubmissionResult] = []
        """These are in the results file, and not in the index."""
        self._feedback = feedback
        self._samples: dict[str, tuple[str, ...]] = {}
        self.problems: dict[str, Problem] = {}
        self._packed: dict[str, Serialized] = {}
        self._recording = threading.Lock()
        self.broken: dict[str, JudgeError] = {}
        """The problems on which nothing can be graded, by id."""
        self.notices: list[str] = []
        self.workers: set[str] = set()
        self.kept = self.graded = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def add_submissions(self, entries: Iterable[Entry], progress: OnProgress) -> None:
        for number, entry in enumerate(self.roster.noting(entries), 1):
            if isinstance(entry, RejectedEntry):
                self.index.reject(entry)
            elif isinstance(entry, Submitter):
                self.index.add_submitter(entry)
            else:
                self.index.add(*entry)
            progress(Progress("reading submissions", 0, 0, f"{number:,}"))
        self.unreadable = self.roster.unreadable(self.index.problem_ids())
        marked = {result.id for result in self.unreadable}
        if absent := [name for name in self.index.submitters_without_work() if name not in marked]:
            self.notices.append(f"nothing that can be graded came from {listed(absent, 10)}")

    def resume(self, load: Callable[[str], Problem], progress: OnProgress) -> None:
        """Prepares the problems, and keeps the earlier results that still stand."""
        self._results_file = ResultsFile(self._results)
        self._opened.callback(self._results_file.close)
        for name in self.index.problem_ids():
            try:
                self._prepare(name, load(name), progress)
            except JudgeError as error:
                self.broken[name] = error
        self._setup = pack_setup(self._session.settings, self._private)
        self._digests = SetupDigests(self._session, self._setup, self.problems, self._packed)

        def decide(result: SubmissionResult) -> LineAction:
            action = action_for(
                result, self._session, self.index, self._digests, self.broken, self._samples
            )
            self.kept += action is LineAction.KEEP
            return action

        if set_aside := self._results_file.filter_lines(decide):
            self.notices.append(
                f"{count(set_aside, 'line')} of the results matched no submission, "
                f"and went to {Place(aside_path(self._results))}"
            )
        for result in self.unreadable:
            self._results_file.append(result)

    def results(self) -> Iterator[SubmissionResult]:
        """Every result so far, kept or new."""
        return self._results_file.results()

    def grade(self, cluster: "Cluster | None", progress: OnProgress) -> None:
        """Grades every submission that has no result, here or on the cluster."""
        here, total = os.uname().nodename, self.index.count()

        def report(detail: str = "") -> None:
            progress(Progress("grading", self.kept + self.graded, total, detail))

        def record(result: SubmissionResult) -> None:
            with self._recording:
                if self.index.record(result):
                    self._results_file.append(result)
                    self.graded += 1
                    self.workers.update([result.worker] if result.runner else [])
                    report()

        def tasks() -> Generator[Task, None, None]:
            for submission in self.index.ungraded():
                if error := self.broken.get(submission.problem):
                    record(unjudged(Task(submission, ""), str(error), here))
                else:
                    language = submission.program.language
                    digest = self._digests.of(submission.problem, language)
                    yield Task(submission, digest, self._samples.get(submission.problem))

        report()
        if cluster:
            cluster.grade(tasks(), self._setup, self._packed, record, report)
            return
        threads, waiting, taking = self._session.jobs, tasks(), threading.Lock()
        grader = SubmissionGrader(self._session, here)

        def work(_: int) -> None:
            try:
                while True:
                    with taking:
                        task = next(waiting, None)
                    if task is None:
                        return
                    record(grader.grade(task, self.problems[task.submission.problem]))
            except BaseException:
                with taking:
                    waiting.close()  # so that the other threads stop too
                raise

        # One item for each thread: a list of all results would grow with the submissions.
        map_parallel(work, range(threads), threads)

    def _prepare(self, name: str, problem: Problem, progress: OnProgress) -> None:
        self._private += [problem.folder, *problem.private_paths]
        prepared = prepare_problem(self._session, problem, progress=progress)
        if prepared.disputes:
            cause = f"the references disagree on case {prepared.disputes[0].case}"
            raise InvalidInput(cause, "`judge run` shows who said what", Place(problem.folder))
        self.notices += (f"{name}: {text}" for text in prepared.problem.submitter_warnings)
        self.problems[name] = prepared.problem
        if self._feedback:
            self._samples[name] = sample_names(prepared.problem)
        self._packed[name] = pack_problem(prepared.problem)
