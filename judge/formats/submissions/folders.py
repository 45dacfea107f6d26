"""Reading submissions from a folder of submitters."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from judge.errors import InvalidInput, Place
from judge.formats.programs.read import read_program, used_names
from judge.formats.submissions.problem_names import ProblemNames
from judge.languages import Language, language_of
from judge.model.program import Program
from judge.model.submissions import Entry, RejectedEntry, Submission, Submitter
from judge.text import natural_key

_LAYOUT = "name a submission SUBMITTER/PROBLEM.EXT"
_CLUTTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")


class FolderReader:
    """Reads the files of each submitter."""

    def __init__(self, problems: ProblemNames, languages: Mapping[str, Language]) -> None:
        self._problems, self._languages = problems, languages

    def read(self, root: Path, ignored: Collection[Path]) -> Iterator[Entry]:
        with os.scandir(root) as entries:
            for entry in entries:
                path = Path(entry.path)
                if _is_clutter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from self._submitter(path)
                elif entry.is_symlink():
                    cause = "this is a link, which could lead to someone else's files"
                    yield RejectedEntry(Place(path), cause, "put a copy here instead")
                elif path.resolve() not in ignored:
                    yield RejectedEntry(
                        Place(path), "this file is in no submitter's folder", _LAYOUT
                    )

    def _submitter(self, folder: Path) -> Iterator[Entry]:
        try:
            names = sorted(os.listdir(folder), key=natural_key)
        except OSError as error:
            yield RejectedEntry(
                Place(folder), f"cannot read it: {error.strerror}", "check permissions"
            )
            return
        submitter = os.fsencode(folder.name).decode(errors="backslashreplace")
        yield Submitter(submitter)
        rejected_entries: dict[str, RejectedEntry] = {}
        imported: set[str] = set()
        for path in (folder / name for name in names if not _is_clutter(name)):
            try:
                if os.path.isdir(path) and not path.is_symlink():
                    raise InvalidInput("this is a folder within a submitter's", _LAYOUT)
                if not language_of(path.name, self._languages):
                    raise InvalidInput("its extension is not that of a known language", _LAYOUT)
                problem, program = self._problems.match(path.stem), self._program(path)
            except InvalidInput as error:
                rejected_entries[path.name] = RejectedEntry(Place(path), error.cause, error.fix)
            else:
                imported |= used_names([program])
                yield Place(path), Submission(submitter, problem, program)
        yield from (
            rejected_entry
            for name, rejected_entry in rejected_entries.items()
            if name not in imported
        )

    def _program(self, path: Path) -> Program:
        # The judge reads the source with its own rights, so the sandbox is no help here.
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(path.parent)):
            cause = "this link leads out of the submitter's folder"
            raise InvalidInput(cause, "put the source itself here")
        return replace(read_program(path, self._languages, within=path.parent), origin=None)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER
