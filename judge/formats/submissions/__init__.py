"""Reading submissions one at a time, from a folder of submitters or from JSON Lines."""

import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from judge.errors import InvalidInput, Place
from judge.formats.submissions.folders import FolderReader
from judge.formats.submissions.lines import LineReader
from judge.formats.submissions.problem_names import ProblemNames
from judge.languages import Language
from judge.model.submissions import Entry

STANDARD_INPUT = Path("-")


class SubmissionReader:
    """Reads submissions, and matches each to a known problem and language."""

    def __init__(self, problem_ids: Collection[str], languages: Mapping[str, Language]) -> None:
        problems = ProblemNames(problem_ids)
        self._lines = LineReader(problems, languages)
        self._folders = FolderReader(problems, languages)

    def read(self, source: Path, ignored: Collection[Path] = ()) -> Iterator[Entry]:
        """Yield the submissions, submitters and rejected entries of `source`.

        `ignored` are resolved paths of files that may lie in the folder without being rejected.
        """
        try:
            if source == STANDARD_INPUT:
                yield from self._lines.read(Path("<stdin>"), open(sys.stdin.fileno(), "rb"))  # noqa: SIM115
            elif source.is_dir():
                yield from self._folders.read(source, ignored)
            else:
                yield from self._lines.read(source, source.open("rb"))
        except OSError as error:
            fix = "--submissions takes a folder of submitters, or a JSON Lines file"
            raise InvalidInput(f"cannot read it: {error.strerror}", fix, Place(source)) from error
