"""Resuming a job: deciding which results of an earlier command still stand."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import asdict, replace

from judge import data
from judge.batch.grader import languages_used
from judge.batch.index import SubmissionIndex
from judge.batch.problems import ReadyProblem
from judge.batch.results_file import LineAction
from judge.batch.serialize import Serialized, language_digests
from judge.execute.session import Session
from judge.model.submissions import GradeOptions, SubmissionResult
from judge.model.verdict import Verdict


class Wanted(NamedTuple):
    """What a result must have been graded with, for it to stand."""

    setup_digest: str
    samples: tuple[str, ...] | None
    """Those that its feedback shows; None if no feedback is wanted."""


class SetupDigests:
    """Digests of all that bears on a result besides the submission itself."""

    def __init__(self, session: Session, setup: Serialized, options: GradeOptions) -> None:
        self._session = session
        self._languages = language_digests(setup.value)
        self._options = [name for name, chosen in asdict(options).items() if chosen]
        self._granted: dict[str, list[str]] = {}

    def of(self, ready: ReadyProblem, language: str) -> str:
        names = sorted(languages_used(ready.problem, language))
        rows = [(self._languages.get(name), self._granted_to(name)) for name in names]
        return data.fingerprint(ready.digest, rows, *self._options)[:20]

    def _granted_to(self, name: str) -> list[str] | None:
        """The digests of the files, other than libraries, that judge.yaml names for a language."""
        if name not in self._granted and (row := self._session.settings.languages.get(name)):
            snapshots = self._session.user_snapshots(replace(row, libraries=()))
            self._granted[name] = [snapshot.digest for snapshot in snapshots]
        return self._granted.get(name)


def action_for(
    result: SubmissionResult,
    session: Session,
    index: SubmissionIndex,
    wanted_for: Callable[[str, str], Wanted | None],
) -> LineAction:
    """Decides what becomes of an earlier result, and records it in `index` if it is kept.

    `wanted_for` takes a problem and a language, and gives None if the problem is broken.
    """
    if result.unreadable:  # reading the submissions has found it again, if it still is
        return LineAction.DROP
    source = index.source_of(result)
    if source is None:
        return LineAction.SET_ASIDE
    if result.verdict is Verdict.JE or result.source_digest != source:
        return LineAction.DROP
    # A slip in a problem's files must not cost the results that it had.
    if wanted := wanted_for(result.problem, result.language):
        unprotected = session.settings.sandbox == "required" and result.sandbox == "none"
        changed = result.setup_digest != wanted.setup_digest
        if wanted.samples is not None:
            changed |= not result.feedback or result.feedback.samples != wanted.samples
        if session.policy.cache == "refresh" or unprotected or changed:
            return LineAction.DROP
    return LineAction.KEEP if index.record(result) else LineAction.DROP
