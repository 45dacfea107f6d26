"""`generate`: writing a problem's cases as files."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from judge import data, writing
from judge.api.context import Context
from judge.errors import InvalidInput, Place, Unexpected
from judge.formats.public import PUBLIC_FOLDERS
from judge.formats.workspace.destinations import is_within
from judge.grading.inputs import prepare_inputs
from judge.grading.prepare import prepare_problem
from judge.model.export import GeneratedCase, GenerateResult
from judge.model.problem import Case, Problem
from judge.model.program import Data
from judge.text import count

_LONGEST_NAME_BYTES = 200


def generate(context: Context, problem: Problem, folder: Path, *, force: bool) -> GenerateResult:
    """Writes each case to `folder` as NAME.in and NAME.ans. `force` overwrites other content."""
    folder = folder.absolute()
    _check_folder(folder, problem)
    with context.progress() as progress:
        if any(solution.reference for solution in problem.solutions) or not problem.cases:
            untimed = problem.with_time_limit(problem.limits.time_s)
            prepared = prepare_problem(context.session, untimed, progress=progress)
            if prepared.disputes:
                cause = f"the references disagree on case {prepared.disputes[0].case}"
                raise Unexpected(f"nothing was written: {cause}", "`judge run` shows who said what")
            problem = prepared.problem
        else:
            problem = prepare_inputs(context.session, problem, progress)
    files: dict[Path, Data] = {}
    written = []
    for case, stem in zip(problem.cases, _stems(problem.cases), strict=True):
        given, answer = folder / f"{stem}.in", folder / f"{stem}.ans"
        files[given] = case.data
        if answered := not problem.lacks_answer(case):
            files[answer] = case.answer or b""
        written.append(GeneratedCase(case.name, given, answer if answered else None, case.groups))
    _write(files, force=force)
    notes = [*context.notices(problem)]
    if unanswered := sum(case.answer is None for case in written):
        notes.append(f"there is no reference solution to answer {count(unanswered, 'case')}")
    if others := {*folder.rglob("*.in")} - files.keys():
        notes.append(f"the folder also holds {count(len(others), 'other .in file')}")
    return GenerateResult(folder, tuple(written), tuple(notes))


def _check_folder(folder: Path, problem: Problem) -> None:
    own = [*problem.private_paths, *([problem.folder] if problem.format != "yaml" else [])]
    if any(is_within(folder, path) for path in own):
        cause = "files here would be taken for the problem's own cases or solutions"
        raise InvalidInput(cause, "give --to another folder", Place(folder))
    if any(is_within(folder, problem.folder / name) for name in PUBLIC_FOLDERS):
        cause = "contestants or their programs would get the hidden cases from here"
        raise InvalidInput(cause, "give --to another folder", Place(folder))
    if not writing.is_writable(folder / "1.in"):
        raise InvalidInput("cannot write the cases here", "give --to another folder", Place(folder))


def _stems(cases: Sequence[Case]) -> Iterator[str]:
    """A path for each case that stays in the folder, and is unique whatever the letter case."""
    taken: set[str] = set()
    for case in cases:
        parts = (re.sub(r"[^\w .+,=()-]|^[.-]|^$", "_", part) for part in case.name.split("/"))
        cut = (part.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore") for part in parts)
        stem = "/".join(cut)
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        yield stem


def _write(files: dict[Path, Data], *, force: bool) -> None:
    changed = {
        path: content
        for path, content in files.items()
        if not os.path.isfile(path) or data.digest(path) != data.digest(content)
    }
    for path in filter(os.path.lexists, changed):
        if os.path.isdir(path):
            raise InvalidInput("a folder has this name", "give --to another folder", Place(path))
        if not force:
            fix = "add --force to overwrite it, or give --to another folder"
            raise InvalidInput("this file exists, with other content", fix, Place(path))
    # One at a time, since each draft holds a descriptor.
    for path, content in changed.items():
        writing.write_files({path: content}, unfollowed=[path])
