"""A task's own solutions, with what is expected of them."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from judge.errors import InvalidInput, Place, place_of, suggest
from judge.formats.package import NOT_PROGRAMS, Package
from judge.formats.programs.graders import solution_for
from judge.formats.programs.outputs import holds_outputs, read_outputs
from judge.formats.tps import verdicts
from judge.formats.tps.json_files import optional, read_object, required
from judge.formats.tps.programs import TpsPrograms
from judge.formats.tps.verdicts import ANYTHING, MODEL, VERDICTS
from judge.formats.yaml import values
from judge.formats.yaml.nodes import Node
from judge.model.expectations import Expectation
from judge.model.problem import Problem, Solution
from judge.model.task import OutputOnly
from judge.text import listed

_NO_VERDICT = "unknown_verdict"
_ONLY_IN_FIRST_TPS = "scripts/templates/run.judge.sh"
"""In the TPS of 2017, a verdict had to occur only once, and not in each subtask."""
_LOST_EXCEPT = (
    "an export does not say which subtasks a solution is meant for; if not for all, move it to "
    "solutions/partially_correct"
)
_NO_SOLUTIONS = {*NOT_PROGRAMS, ".h", ".hpp"}


class SolutionReader:
    def __init__(self, package: Package, programs: TpsPrograms, problem: Problem) -> None:
        self._package, self._programs, self._problem = package, programs, problem
        self._found: list[Solution] = []
        self._unstated: list[str] = []

    def from_sources(self) -> Problem:
        """The problem with the files of solution/, as solutions.json describes them."""
        package = self._package
        folder, listing = package.root / "solution", package.root / "solutions.json"
        entries = read_object(package, listing) if os.path.lexists(listing) else {}
        unlisted = {path.relative_to(folder).as_posix(): path for path in self._files(folder)}
        for name, entry in entries.items():
            verdict, expectation = self._stated(name, entry)
            path = unlisted.pop(name, None)
            if not (path and self._add(path, str(name), expectation, verdict)):
                cause = f"it lists {name}, which is no program in solution/"
                fix = "add the file, or remove its entry"
                package.skip(listing, cause, fix, f"solution/{name}", kind="solution")
        for name, path in unlisted.items():
            if self._add(path, name, ANYTHING):
                self._unstated.append(name)
        return self._finished(listing)

    def from_export(self) -> Problem:
        """The problem with the files of solutions/VERDICT/."""
        package, folder = self._package, self._package.root / "solutions"
        found = [
            (entry, path)
            for entry in self._entries(folder)
            for path in (self._files(entry) if os.path.isdir(entry) else [entry])
        ]
        uses = Counter(path.name for _, path in found)
        for entry, path in found:
            name = path.name if uses[path.name] == 1 else path.relative_to(folder).as_posix()
            verdict = entry.name
            if entry == path:  # some olympiads have no folders, and tell only the model
                verdict = MODEL if path.stem.replace("-", "_") == MODEL else _NO_VERDICT
            if verdict in VERDICTS:
                expectation = verdicts.somewhere(self._problem, verdict, Place(path))
                if verdict == "correct":
                    expectation = replace(expectation, doubt=_LOST_EXCEPT)
                self._add(path, name, expectation, verdict)
            elif not self._add(path, name, ANYTHING):
                continue
            elif verdict == _NO_VERDICT:
                self._unstated.append(name)
            else:
                cause = "this folder is named after no verdict"
                package.skip(entry, cause, suggest(verdict, VERDICTS), kind="solution")
        return self._finished(folder)

    def _finished(self, source: Path) -> Problem:
        """`source` is what gives the verdicts."""
        if self._unstated:
            message = f"no verdict is given for {listed(self._unstated)}, so any result will do"
            self._package.warn(source, message, aside=True)
        place = Place(source)
        models = [each.name for each in self._found if each.reference]
        if len(models) > 1:
            cause = f"both {models[0]} and {models[1]} are the {MODEL}"
            raise InvalidInput(cause, "make all but one of them `correct`", place)
        if not models and any(map(self._problem.lacks_answer, self._problem.cases)):
            cause = f"the answers come from the {MODEL}, and there is none"
            raise InvalidInput(cause, "give one solution that verdict", place)
        self._found.sort(key=lambda each: not each.reference)
        return replace(self._problem, solutions=tuple(self._found), model="".join(models))

    def _stated(self, name: str, node: Node) -> tuple[str, Expectation]:
        entry = values.mapping(node, name)
        subtasks = [group.name for group in self._problem.groups]
        verdict = self._verdict(name, required(entry, "verdict"))
        exceptions = {}
        for subtask, wanted in values.mapping(optional(entry, "except"), "except").items():
            if subtask not in subtasks:
                self._skip_rule(name, subtask, "subtask", subtasks)
            elif known := self._verdict(name, wanted):
                exceptions[str(subtask)] = known
        for key in entry:
            if key not in ("verdict", "except"):
                self._skip_rule(name, key, "key", ["verdict", "except"])
        if not verdict:
            return "", ANYTHING
        if not exceptions and os.path.exists(self._package.root / _ONLY_IN_FIRST_TPS):
            return verdict, verdicts.somewhere(self._problem, verdict, place_of(name))
        return verdict, verdicts.by_subtask(self._problem, verdict, exceptions, place_of(name))

    def _verdict(self, name: str, node: Node) -> str:
        if (verdict := values.scalar(node, "verdict")) in VERDICTS:
            return str(verdict)
        self._skip_rule(name, verdict, "verdict", list(VERDICTS))
        return ""

    def _skip_rule(self, name: str, word: str, what: str, choices: list[str]) -> None:
        place = place_of(word)
        assert place
        cause = f"line {place.line} gives {name} the unknown {what} '{word}'"
        self._package.skip(place.path, cause, suggest(word, choices), kind="solution")

    def _add(self, path: Path, name: str, expectation: Expectation, verdict: str = "") -> bool:
        """Returns whether the file is a solution."""
        program = read_outputs([path]) if self._is_outputs(path) else self._programs.solution(path)
        if program is None:
            if path.suffix not in _NO_SOLUTIONS:
                fix = "add its language under 'languages' in judge.yaml, or remove it"
                self._package.skip(path, "it is in no known language", fix, kind="solution")
            return False
        self._found.append(
            solution_for(self._problem, program, name, expectation, reference=verdict == MODEL)
        )
        return True

    def _is_outputs(self, path: Path) -> bool:
        takes_outputs = isinstance(self._problem.judging.task, OutputOnly)
        return takes_outputs and holds_outputs(path, self._programs.languages)

    def _files(self, folder: Path, depth: int = 2) -> Iterator[Path]:
        for path in self._entries(folder):
            if not os.path.isdir(path) or self._is_outputs(path):
                yield path
            elif depth:
                yield from self._files(path, depth - 1)
            else:
                self._package.skip(path, "it lies too deep", "move it up", kind="solution")

    def _entries(self, folder: Path) -> list[Path]:
        return self._package.children(folder, any_name=True)
