"""Resuming a job: deciding which results of an earlier command still stand."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from judge import data
from judge.batch.grader import languages_used
from judge.batch.index import SubmissionIndex
from judge.batch.results_file import LineAction
from judge.batch.serialize import Serialized, language_digests
from judge.execute.session import Session
from judge.model.problem import Problem
from judge.model.submissions import SubmissionResult
from judge.model.verdict import Verdict


class SetupDigests:
    """Digests of all that bears on a result besides the submission itself."""

    def __init__(
        self,
        session: Session,
        setup: Serialized,
        problems: Mapping[str, Problem],
        serialized: Mapping[str, Serialized],
    ) -> None:
        self._session, self._problems = session, problems
        self._problem_digests = {name: each.digest for name, each in serialized.items()}
        self._languages = language_digests(setup.value)
        self._granted: dict[str, list[str]] = {}

    def of(self, problem: str, language: str) -> str:
        names = sorted(languages_used(self._problems[problem], language))
        rows = [(self._languages.get(name), self._granted_to(name)) for name in names]
        return data.fingerprint(self._problem_digests[problem], rows)[:20]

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
    digests: SetupDigests,
    broken: Collection[str],
    samples: Mapping[str, tuple[str, ...]],
) -> LineAction:
    """Decides what becomes of an earlier result, and records it in `index` if it is kept.

    `samples` has those of each problem for which feedback is wanted.
    """
    if result.unreadable:  # reading the submissions has found it again, if it still is
        return LineAction.DROP
    source = index.source_of(result)
    if source is None:
        return LineAction.SET_ASIDE
    if result.verdict is Verdict.JE or result.source_digest != source:
        return LineAction.DROP
    # A slip in a problem's files must not cost the results that it had.
    if result.problem not in broken:
        unprotected = session.settings.sandbox == "required" and result.sandbox == "none"
        changed = result.setup_digest != digests.of(result.problem, result.language)
        if (shown := samples.get(result.problem)) is not None:
            changed |= not result.feedback or result.feedback.samples != shown
        if session.policy.cache == "refresh" or unprotected or changed:
            return LineAction.DROP
    return LineAction.KEEP if index.record(result) else LineAction.DROP
