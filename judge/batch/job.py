"""One `grade` command, step by step: take the submissions in, settle, resume, grade."""

import os
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from judge import data
from judge.batch.bench import Bench, Task, languages_used, unjudged
from judge.batch.journal import Fate, Journal, aside_path
from judge.batch.ledger import Ledger
from judge.batch.portable import Packed, language_digests, pack_problem, pack_setup
from judge.errors import InvalidInput, JudgeError, Place
from judge.execute.parallel import map_parallel
from judge.execute.session import Session
from judge.formats.submissions import Entry
from judge.grading.settle import settle
from judge.model.marks import Mark, Misfit, Submitter
from judge.model.problem import Problem
from judge.model.progress import OnProgress, Progress
from judge.model.verdict import Verdict
from judge.text import count, listed

if TYPE_CHECKING:
    from judge.batch.cluster import Cluster


class Job:
    def __init__(self, session: Session, results: Path, private: Iterable[Path]) -> None:
        """No program may read the paths in `private`."""
        self._session, self._results = session, results
        self._private = [*session.settings.private_paths, *private, session.cache.root]
        session.hide(self._private)
        self._opened = ExitStack()
        self.ledger = Ledger(session.cache.work.new_path())
        self._opened.callback(self.ledger.close)
        self.problems: dict[str, Problem] = {}
        self._packed: dict[str, Packed] = {}
        self._digests: dict[str, str] = {}
        self._granted: dict[str, list[str]] = {}
        """By language, the digests of the files that judge.yaml names for it."""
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

    def take_in(self, entries: Iterable[Entry], progress: OnProgress) -> None:
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, Misfit):
                self.ledger.reject(entry)
            elif isinstance(entry, Submitter):
                self.ledger.enrol(entry)
            else:
                self.ledger.add(*entry)
            progress(Progress("reading submissions", 0, 0, f"{number:,}"))
        if absent := self.ledger.empty_handed():
            self.notices.append(f"nothing that can be graded came from {listed(absent, 10)}")

    def resume(self, load: Callable[[str], Problem], fresh: bool, progress: OnProgress) -> None:
        """Settles the problems, and keeps the earlier results that still stand."""
        self._journal = Journal(self._results)
        self._opened.callback(self._journal.close)
        for name in self.ledger.problem_ids():
            try:
                self._settle(name, load(name), progress)
            except JudgeError as error:
                self.broken[name] = error
        self._setup = pack_setup(self._session.settings, self._private)
        self._languages = language_digests(self._setup.value)
        if set_aside := self._journal.sift(lambda mark: self._fate(mark, fresh)):
            self.notices.append(
                f"{count(set_aside, 'line')} of the results matched no submission, "
                f"and went to {Place(aside_path(self._results))}"
            )

    def grade(self, cluster: "Cluster | None", progress: OnProgress) -> None:
        """Marks every submission that has no mark, here or on the cluster."""
        here, total = os.uname().nodename, self.ledger.count()

        def report(detail: str = "") -> None:
            progress(Progress("grading", self.kept + self.graded, total, detail))

        def record(mark: Mark) -> None:
            with self._recording:
                if self.ledger.record(mark):
                    self._journal.append(mark)
                    self.graded += 1
                    self.workers.update([mark.worker] if mark.runner else [])
                    report()

        def tasks() -> Generator[Task, None, None]:
            for submission in self.ledger.unmarked():
                if error := self.broken.get(submission.problem):
                    record(unjudged(Task(submission, ""), str(error), here))
                else:
                    language = submission.program.language
                    yield Task(submission, self._setup_digest(submission.problem, language))

        report()
        if cluster:
            cluster.grade(tasks(), self._setup, self._packed, record, report)
            return
        threads, waiting, taking = self._session.jobs, tasks(), threading.Lock()
        bench = Bench(self._session, here)

        def work(_: int) -> None:
            try:
                while True:
                    with taking:
                        task = next(waiting, None)
                    if task is None:
                        return
                    record(bench.mark(task, self.problems[task.submission.problem]))
            except BaseException:
                with taking:
                    waiting.close()  # so that the other threads stop too
                raise

        # One item for each thread: a list of all results would grow with the submissions.
        map_parallel(work, range(threads), threads)

    def _settle(self, name: str, problem: Problem, progress: OnProgress) -> None:
        self._private += [problem.folder, *problem.private_paths]
        settled = settle(self._session, problem, progress=progress)
        if settled.disputes:
            cause = f"the references disagree on case {settled.disputes[0].case}"
            raise InvalidInput(cause, "`judge run` shows who said what", Place(problem.folder))
        self.notices += (f"{name}: {text}" for text in settled.problem.submitter_warnings)
        self.problems[name] = settled.problem
        self._packed[name] = pack_problem(settled.problem)
        self._digests[name] = self._packed[name].digest

    def _setup_digest(self, problem: str, language: str) -> str:
        names = sorted(languages_used(self.problems[problem], language))
        for name in names:
            if name not in self._granted and (row := self._session.settings.languages.get(name)):
                snapshots = self._session.user_snapshots(replace(row, libraries=()))
                self._granted[name] = [snapshot.digest for snapshot in snapshots]
        rows = [(self._languages.get(name), self._granted.get(name)) for name in names]
        return data.fingerprint(self._digests[problem], rows)[:20]

    def _fate(self, mark: Mark, fresh: bool) -> Fate:
        source = self.ledger.source_of(mark)
        if source is None:
            return Fate.SET_ASIDE
        if mark.verdict is Verdict.JE or mark.source_digest != source:
            return Fate.DROP
        # A slip in a problem's files must not cost the results that it had.
        if mark.problem not in self.broken:
            unprotected = self._session.settings.sandbox == "required" and mark.sandbox == "none"
            changed = mark.setup_digest != self._setup_digest(mark.problem, mark.language)
            if fresh or unprotected or changed:
                return Fate.DROP
        if not self.ledger.record(mark):
            return Fate.DROP
        self.kept += 1
        return Fate.KEEP
