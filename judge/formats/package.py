"""Reading the files of an untrusted package, with checks on links that lead out of it."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from judge.errors import InvalidInput, JudgeError, Place
from judge.formats.layouts import is_case_file, pair_files
from judge.formats.unread_cases import unread_cases
from judge.model.problem import Problem, SetterWarning

MAX_ENTRIES = 200_000
MAX_DEPTH = 32
PLAIN_CASE_FOLDERS = (".", "test", "tests")

_VALID_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*")
# The problems of a contest share headers, validators and cases through links.
_SHAREABLE = {".h", ".hpp", ".c", ".cc", ".cpp", ".py", ".java", ".ctd", ".in", ".ans"}


class NoTestData(InvalidInput):
    """A package with nothing to judge."""


class PartlyInvalid(InvalidInput):
    """Some of several problems cannot be read. It reads as the first one's error."""

    def __init__(self, problems: list[Problem], errors: dict[str, JudgeError]) -> None:
        first = next(iter(errors.values()))
        super().__init__(first.cause, first.fix, first.place)
        self.problems, self.errors = problems, errors


def unsupported(feature: str, place: Place | None, fix: str = "") -> InvalidInput:
    fix = fix or "judge this problem with the tool that it was written for"
    return InvalidInput(f"not supported: {feature}", fix, place)


class Package:
    """A package's folder, with the warnings and outside files found while reading it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.warnings: list[str] = []
        self.outside: list[Path] = []
        """Files that links lead to, beyond the root."""
        self._real_root = root.resolve()
        self._entries = 0
        self._known: set[str] = set()
        """The files that were read, or named in a warning."""

    def warn(self, path: Path, message: str, *, aside: bool = False) -> None:
        warning = f"{os.path.relpath(path, self.root)}: {message}"
        if warning not in self.warnings:
            self.warnings.append(SetterWarning(warning) if aside else warning)
        if not aside and not os.path.isdir(path):
            self._known.add(str(path))

    def pass_over(self, paths: Iterable[Path]) -> None:
        """Record files and folders that the format uses for something other than cases."""
        self._known.update(map(str, paths))

    def warn_of_unread_cases(self, advice: str) -> None:
        """Names the files that look like cases and were not read. Call it last."""
        # They go first, since a terminal shows only the first few warnings.
        self.warnings[:0] = (
            message if folder == self.root else f"{folder.relative_to(self.root)}: {message}"
            for folder, message in unread_cases(self.root, self._known, advice)
        )

    def children(self, folder: Path) -> list[Path]:
        """The entries of a folder in byte order, without those that the ICPC format ignores."""
        if not os.path.isdir(folder):
            return []
        try:
            names = sorted(os.listdir(folder))
        except OSError as error:
            cause = f"cannot read the folder: {error.strerror}"
            raise InvalidInput(cause, "check its permissions", Place(folder)) from error
        self._entries += len(names)
        if self._entries > MAX_ENTRIES or len(folder.parts) - len(self.root.parts) > MAX_DEPTH:
            cause = f"the package has over {MAX_ENTRIES:,} files, or over {MAX_DEPTH} levels"
            raise InvalidInput(cause, "look for a link to a folder above itself", Place(folder))
        kept = []
        for name in names:
            if _VALID_NAME.fullmatch(name):
                kept += [folder / name] if name != "__pycache__" else []
            elif not name.startswith((".", "-")) and not name.endswith("~"):
                self.warn(folder / name, "ignored: a name may hold only A-Z, a-z, 0-9, _ . and -")
        return kept

    def files_under(self, folder: Path) -> Iterator[tuple[str, Path]]:
        """Each file's path below `folder`, and where it really is."""
        for child in self.children(folder):
            if os.path.isdir(child):
                yield from ((f"{child.name}/{name}", p) for name, p in self.files_under(child))
            else:
                yield child.name, self.file(child)

    def file(self, path: Path) -> Path:
        """Where the regular file at `path` really is."""
        try:
            real = Path(os.path.realpath(path, strict=True))
            regular = stat.S_ISREG(real.stat().st_mode)
        except OSError as error:
            cause = f"cannot read the file: {error.strerror}"
            if os.path.islink(path):
                cause = f"this link leads to no file: {os.readlink(path)}"
            raise InvalidInput(cause, "restore the file", Place(path)) from error
        if not regular:
            raise InvalidInput("this is not a regular file", "replace or remove it", Place(path))
        if not real.is_relative_to(self._real_root):
            if real.suffix != path.suffix or real.suffix not in _SHAREABLE:
                cause = f"this leads out of the package, to {real}"
                raise InvalidInput(cause, "put a copy of the file in the package", Place(path))
            self.outside.append(real)
        self._known.add(str(path))
        return real

    def optional(self, path: Path) -> Path | None:
        return self.file(path) if os.path.lexists(path) else None


def has_plain_cases(folder: Path) -> bool:
    """Whether an input lies beside its answer, in the folder itself, its `test` or its `tests`."""
    files = (
        PurePosixPath(home, path.name)
        for home in PLAIN_CASE_FOLDERS
        for path in (folder / home).glob("*")
        if is_case_file(path.name)
    )
    return any(pair.answers for pair in pair_files(folder, files))
