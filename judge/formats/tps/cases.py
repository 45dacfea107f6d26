"""The cases of a TPS task: made as gen/data says, or taken from tests/ where that is up to date."""

import os
import shlex
from pathlib import Path

from judge import data
from judge.errors import InvalidInput, Place
from judge.formats.cms import GENERATOR_TIME_S
from judge.formats.freshness import changed_since
from judge.formats.package import NoTestData, Package
from judge.formats.programs.local_files import clean_source, read_source
from judge.formats.tps.case_list import CaseList, Test
from judge.formats.tps.programs import TpsPrograms
from judge.model.problem import Case, Generated
from judge.model.program import MIB, Data
from judge.text import clip

_GENERATOR_ENDINGS = (".sh", ".py", ".cpp", ".cc")
_MAX_LIST_BYTES = 32 * MIB
_MAX_FRAMED_BYTES = 256 * MIB


class CaseReader:
    def __init__(self, package: Package, programs: TpsPrograms) -> None:
        self._package, self._programs = package, programs
        self._gen, self._tests = package.root / "gen", package.root / "tests"
        self._frame = [self._gen / "input.header", self._gen / "input.footer"]
        paths = map(package.optional, self._frame)
        self._header, self._footer = (read_source(path) if path else b"" for path in paths)

    def from_list(self, listing: CaseList) -> list[Case]:
        """The cases, in the order of the list."""
        rows = [row for row in self._rows("gen_summary") if not row[0].startswith("#")]
        made_by = {row[0]: row[2:] for row in rows}
        tests = listing.tests
        # A task may have its own way of naming tests, which only this file shows.
        if list(made_by.values()) == [test.command.split() for test in tests]:
            tests = [test._replace(name=name) for test, name in zip(tests, made_by, strict=True)]
        seen: set[str] = set()
        for test in tests:
            if test.name in seen or "/" in test.name or "\0" in test.name:
                cause = f"this test cannot be called '{clip(test.name, 40)}'"
                raise InvalidInput(cause, "rename its testset", test.place)
            seen.add(test.name)
        # These are older results of the list, which `tps gen` would replace.
        self._package.pass_over(path for name in made_by for path in self._stored_paths(name))
        return [self._case(test, made_by.get(test.name)) for test in tests]

    def from_mapping(self) -> tuple[CaseList, list[Case]]:
        """The stored tests of a task that has no gen/data."""
        place = Place(self._tests / "mapping")
        positions: dict[str, int] = {}
        subtasks: dict[str, set[int]] = {}
        for subtask, *names in self._rows("mapping"):
            if len(names) != 1 or "/" in names[0]:
                cause = f"'{clip(subtask, 40)}' is not followed by the name of one test"
                raise InvalidInput(cause, "write `SUBTASK TEST` on each line", place)
            subtasks.setdefault(subtask, set()).add(positions.setdefault(names[0], len(positions)))
        if not positions:
            fix = "list them in gen/data"
            raise NoTestData("this task has no tests", fix, Place(self._package.root))
        cases = [self._stored(name, place) for name in positions]
        return CaseList([], subtasks, dict.fromkeys(subtasks, place)), cases

    def _rows(self, name: str) -> list[list[str]]:
        path = self._package.optional(self._tests / name)
        lines = data.read_text(path, _MAX_LIST_BYTES).splitlines() if path else []
        return list(filter(None, map(str.split, lines)))

    def _stored_paths(self, name: str) -> tuple[Path, Path]:
        return self._tests / f"{name}.in", self._tests / f"{name}.out"

    def _stored(self, name: str, place: Place) -> Case:
        given, answer = self._stored_paths(name)
        return Case(name, self._package.file(given), self._package.optional(answer), place=place)

    def _case(self, test: Test, stored_command: list[str] | None) -> Case:
        command, *args = _words(test)
        is_file = command in ("manual", "copy")
        source = self._file(test, command, args) if is_file else self._generator(command)
        self._package.pass_over([source])
        stored = self._stored_paths(test.name)
        is_stored = stored_command == test.command.split() and os.path.isfile(stored[0])
        if is_stored and not changed_since(stored[:1], [source, *self._frame]):
            return self._stored(test.name, test.place)
        self._package.pass_over(stored)
        if not os.path.lexists(source):
            wanted = os.path.relpath(source, self._package.root)
            cause = f"`{clip(test.command, 60)}` needs {wanted}, which is missing"
            raise InvalidInput(cause, "add it, or correct the line", test.place)
        if is_file:
            return Case(test.name, self._framed(self._package.file(source)), place=test.place)
        program = self._programs.tool(source, args)
        made = Generated(
            program, tuple(args), header=self._header, footer=self._footer, time_s=GENERATOR_TIME_S
        )
        return Case(test.name, made, place=test.place)

    def _file(self, test: Test, command: str, args: list[str]) -> Path:
        if len(args) != 1:
            cause = f"`{clip(test.command, 60)}` must name one file"
            raise InvalidInput(cause, f"write `{command} FILE`", test.place)
        folder = self._gen / "manual" if command == "manual" else self._gen
        return Path(os.path.normpath(folder / args[0]))

    def _generator(self, command: str) -> Path:
        """The source of a generator; that in C++ if there is none."""
        stem = os.path.normpath(self._gen / command)
        paths = (Path(stem + ending) for ending in (*_GENERATOR_ENDINGS, ""))
        known = (path for path in paths if self._programs.language_of(path))
        return next(filter(os.path.lexists, known), Path(f"{stem}.cpp"))

    def _framed(self, path: Path) -> Data:
        if not (self._header or self._footer):
            return path
        content = data.read_bounded(path, _MAX_FRAMED_BYTES, "make it with a generator")
        return self._header + clean_source(content, path) + self._footer


def _words(test: Test) -> list[str]:
    try:
        if "\0" not in test.command:
            return shlex.split(test.command)
    except ValueError:
        pass
    cause = f"cannot split `{clip(test.command, 60)}` into words"
    raise InvalidInput(cause, "check its quotes", test.place)
