"""Reading submissions from a folder or a zip file: of submitters, or from a course system."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from judge import data
from judge.errors import InvalidInput, Place
from judge.formats.programs.local_files import MAX_SOURCE_BYTES
from judge.formats.programs.read import used_names
from judge.formats.submissions.layouts import Upload, by_student, entries_of, id_from, is_folder
from judge.formats.submissions.problem_names import ProblemNames
from judge.formats.submissions.student_files import (
    StudentFile,
    StudentFiles,
    check_inside,
    is_set_aside,
    unpack_into,
)
from judge.languages import Language, language_of
from judge.model.submissions import Entry, RejectedEntry, Submission, Submitter

_LAYOUT = "name a submission SUBMITTER/PROBLEM.EXT"
_NO_LANGUAGE = "its extension is not that of a known language"
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_UPLOAD_NUMBER = re.compile(r"(?<=.)-[0-9]+(?=\.\w+$)")


class FolderReader:
    """Reads the files of each submitter. With `problem`, they are all for that one."""

    def __init__(
        self, problems: ProblemNames, languages: Mapping[str, Language], problem: str | None
    ) -> None:
        self._problems, self._languages, self._problem = problems, languages, problem

    def read(
        self, source: Path, ignored: Collection[Path], scratch: Path | None
    ) -> Iterator[Entry]:
        with TemporaryDirectory(dir=scratch) as name:
            scratch, root = Path(os.path.realpath(name)), source
            if not source.is_dir():
                unpack_into(source, root := scratch / "download")
            paths = self._top_entries(root, packed=root != source)
            downloaded, others = by_student([p for p in paths if p.resolve() not in ignored])

            def shown(path: Path) -> Path:
                return source / path.relative_to(root)

            students = {each.submitter.id: each for each in downloaded}
            for path in others:
                if path.is_symlink():
                    yield _link(shown(path))
                elif is_folder(path):
                    yield from self._in_own_folder(path, shown(path), scratch)
                elif self._is_whole_submission(path, others) and not students:
                    submitter = Submitter(id_from(path.stem))
                    uploads = {Upload(path, path.name): shown(path)}
                    yield from self._in_uploads(submitter, uploads, scratch)
                else:
                    cause = "this file is in no submitter's folder"
                    yield RejectedEntry(Place(shown(path)), cause, _LAYOUT)
            for submitter, handed_in in downloaded:
                uploads = {upload: shown(upload.path) for upload in handed_in}
                yield from self._in_uploads(submitter, uploads, scratch)

    def _top_entries(self, root: Path, *, packed: bool) -> list[Path]:
        """The entries that belong to submitters, below any folders that only wrap them all."""
        paths = inner = entries_of(root)
        while len(inner) == 1 and is_folder(inner[0]) and not by_student(inner)[0]:
            inner = entries_of(inner[0])
            if by_student(inner)[0]:
                return inner
        if packed and len(paths) == 1 and is_folder(paths[0]) and not by_student(paths)[0]:
            inner = entries_of(paths[0])
            has_source = any(language_of(path.name, self._languages) for path in inner)
            return inner if any(map(is_folder, inner)) and not has_source else paths
        return paths

    def _is_whole_submission(self, path: Path, beside: list[Path]) -> bool:
        """Whether a file outside the submitters' folders is named after its submitter."""
        is_work = path.suffix.lower() == ".zip" or language_of(path.name, self._languages)
        return bool(self._problem and is_work and not any(map(is_folder, beside)))

    def _in_own_folder(self, folder: Path, shown: Path, scratch: Path) -> Iterator[Entry]:
        """Reads a folder that the teacher made, whose sources lie directly in it if it has any."""
        submitter, folder = Submitter(id_from(folder.name)), folder.resolve()
        yield submitter
        with TemporaryDirectory(dir=scratch) as own:
            files = StudentFiles(self._languages, Path(own))
            if not self._problem and os.access(folder, os.R_OK):
                direct = [StudentFile(p, folder, shown / p.name) for p in entries_of(folder)]
                if any(self._is_named_source(file.path) for file in direct):
                    yield from self._named_directly(submitter.id, files, direct)
                    return
            files.add(StudentFile(folder, folder, shown))
            if self._problem or files.failures or files.sources():
                yield from self._submissions(submitter.id, files)
            else:
                yield from (
                    RejectedEntry(Place(f.shown), _NO_LANGUAGE, _LAYOUT) for f in files.files
                )

    def _named_directly(
        self, submitter: str, files: StudentFiles, direct: list[StudentFile]
    ) -> Iterator[Entry]:
        rejected: dict[str, RejectedEntry] = {}
        imported: set[str] = set()
        for file in direct:
            try:
                if is_folder(file.path):
                    raise InvalidInput("this is a folder within a submitter's", _LAYOUT)
                if not language_of(file.path.name, self._languages):
                    raise InvalidInput(_NO_LANGUAGE, _LAYOUT)
                problem = self._problems.match(file.path.stem)
                check_inside(file)
            except InvalidInput as error:
                rejected[file.path.name] = _rejected(file, error)
                continue
            entry = _submission(submitter, problem, files, file)
            if not isinstance(entry, RejectedEntry):
                imported |= used_names([entry[1].program])
            yield entry
        yield from (entry for name, entry in rejected.items() if name not in imported)

    def _in_uploads(
        self, submitter: Submitter, uploads: Mapping[Upload, Path], scratch: Path
    ) -> Iterator[Entry]:
        """Reads what a student uploaded. The values of `uploads` are the paths to show.

        Files that lie among other students' are copied to a folder of their own, under the names
        by which they use each other.
        """
        yield submitter
        with TemporaryDirectory(dir=scratch) as own:
            files, loose = StudentFiles(self._languages, Path(own)), Path(own, "loose")
            loose.mkdir()
            for upload, shown in uploads.items():
                if upload.path.is_symlink():
                    yield _link(shown)._replace(submitter=submitter.id, problem=self._problem or "")
                elif is_folder(upload.path):
                    files.add(StudentFile(upload.path.resolve(), upload.path.resolve(), shown))
                else:
                    name = self._own_name(upload, uploads)
                    file = StudentFile(loose / name, loose, shown)
                    try:
                        with upload.path.open("rb") as source, file.path.open("xb") as copy:
                            shutil.copyfileobj(source, copy)
                    except (PermissionError, FileExistsError) as error:
                        cause = f"cannot read it: {error.strerror}"
                        files.failures.append((file, InvalidInput(cause, "download it again")))
                    else:
                        files.add(file)
            yield from self._submissions(submitter.id, files)

    def _own_name(self, upload: Upload, uploads: Collection[Upload]) -> str:
        """The file's name, without a number that Canvas added: `Main-1.java` was `Main.java`."""
        name, plain = upload.name or upload.path.name, _UPLOAD_NUMBER.sub("", upload.name)
        if not upload.numbered or plain == name:
            return name
        alike = sum(_UPLOAD_NUMBER.sub("", each.name) == plain for each in uploads)
        problem = self._problem_named(Path(name).stem)
        # `ex-2.c` is for ex2, but `ex1-1.c` is for ex1 even if there is an ex11.
        is_problem = problem == Path(name).stem or (
            problem and not self._problem_named(Path(plain).stem)
        )
        texts = (data.head(e.path, MAX_SOURCE_BYTES) for e in uploads if _is_readable(e.path))
        quoted = f'"{name}"'.encode()
        return name if alike > 1 or is_problem or any(quoted in text for text in texts) else plain

    def _submissions(self, submitter: str, files: StudentFiles) -> Iterator[Entry]:
        """Finds the source for each problem, and lists what may be other work of the submitter."""
        sources, used = files.sources(), set[Path]()
        by_problem: dict[str, list[StudentFile]] = {}
        for file in sources:
            if problem := self._problem_of(file):
                by_problem.setdefault(problem, []).append(file)
        for problem, candidates in by_problem.items():
            try:
                main = files.main_source(candidates, partial(self._names, problem))
            except InvalidInput as error:
                yield _rejected(candidates[0], error, submitter, problem)
                continue
            yield _submission(submitter, problem, files, main)
            used |= files.used_by(main)
            for file in candidates:
                if file != main and file.path not in used and files.is_program(file):
                    cause = f"{main.path.name} was taken for the program instead"
                    yield RejectedEntry(Place(file.shown), cause, "keep only the one that counts")
        for file, failure in files.failures:
            yield _rejected(file, failure, submitter, self._problem_of(file))
        for file in files.files:
            if file.path not in used and (why := self._left_out(file, by_problem)):
                yield _rejected(file, why, submitter, self._problem_of(file))

    def _left_out(self, file: StudentFile, found: Collection[str]) -> InvalidInput | None:
        """Why a file that may be a submission is not graded. `found` are the problems with one."""
        problem = self._problem_of(file)
        if problem in found or (found and is_set_aside(file)):
            return None
        if file.path.suffix.lower() in _OTHER_ARCHIVES:
            return InvalidInput("only zip files are unpacked", "unpack it, or pack it as a zip")
        if language_of(file.path.name, self._languages):
            return InvalidInput("its name is not that of a problem", "rename it, or use --problem")
        if problem or not found:
            return InvalidInput(_NO_LANGUAGE, "ask for the source file")
        return None

    def _problem_of(self, file: StudentFile) -> str:
        """The problem that the file is for, or empty."""
        return self._problem or self._problem_named(file.path.stem)

    def _is_named_source(self, path: Path) -> bool:
        return bool(language_of(path.name, self._languages) and self._problem_named(path.stem))

    def _names(self, problem: str, word: str) -> bool:
        return self._problem_named(word) == problem

    def _problem_named(self, word: str) -> str:
        try:
            return self._problems.match(word)
        except InvalidInput:
            return ""


def _submission(
    submitter: str, problem: str, files: StudentFiles, file: StudentFile
) -> tuple[Place, Submission] | RejectedEntry:
    try:
        program = replace(files.program(file), origin=None)
    except InvalidInput as error:
        return _rejected(file, error, submitter, problem)
    return Place(file.shown), Submission(submitter, problem, program)


def _rejected(
    file: StudentFile, error: InvalidInput, submitter: str = "", problem: str = ""
) -> RejectedEntry:
    return RejectedEntry(Place(file.shown), error.cause, error.fix, submitter, problem)


def _link(shown: Path) -> RejectedEntry:
    cause = "this is a link, which could lead to someone else's files"
    return RejectedEntry(Place(shown), cause, "put a copy here instead")


def _is_readable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)
