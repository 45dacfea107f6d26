"""A problem's cases: those of cases.yaml, then those kept as files."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from judge.errors import InvalidInput, Place, suggest
from judge.formats.yaml import values
from judge.formats.yaml.case_files import read_case_files
from judge.formats.yaml.checkers import program_in
from judge.formats.yaml.nodes import Entries, Node, Scalar
from judge.languages import Language
from judge.model.constants import Constants
from judge.model.expectations import Group
from judge.model.problem import Case, Drawn, Generated, Problem
from judge.model.program import Program

if TYPE_CHECKING:
    from judge.spec import Condition, Spec

MAX_CASES = 100_000
_SOURCES = ("input", "generate", "random")
_KEYS = ("name", "sample", "group", "output", *_SOURCES)
_DATA_AS_COMMENT = re.compile(r"([ \t]*\n)?([ \t]*)#(?:\S|[ .#]*$)", re.MULTILINE)
"""`Case #1` or a row of a grid, where a comment would have a space and words."""


def condition(node: Node | None, spec: "Spec | None") -> "Condition | None":
    if node is None:
        return None
    if spec is None:
        fix = "describe the input under `input:` in problem.yaml, or give cases a `group:`"
        raise InvalidInput("`where` needs an input spec to know the names in it", fix, node.place)
    return spec.condition(values.scalar(node, "where"))


def read_cases(
    listed: Node | None,
    folder: Path,
    testcases: Path | None,
    groups: tuple[Group, ...],
    problem: Problem,
    languages: Mapping[str, Language],
    warnings: list[str],
) -> tuple[Case, ...]:
    """Read the `listed` cases, and then the files in `testcases`. Generators lie in `folder`."""
    entries = values.sequence(listed, "cases.yaml")
    names = [group.name for group in groups]
    reader = _Reader(folder, names, problem.spec, problem.constants, languages)
    cases: list[tuple[Case, bool]] = []
    for position, entry in enumerate(entries, 1):
        if not (given := values.mapping(entry, "a case", _KEYS)).place:
            raise InvalidInput("this case is empty", "give it an input, or remove it", entry.place)
        cases += ((case, "name" in given) for case in reader.cases(given, position))
        if len(cases) > MAX_CASES:
            raise InvalidInput(
                f"there are more than {MAX_CASES:,} cases", "use `judge stress`", entry.place
            )
    if testcases:
        cases += ((case, True) for case in read_case_files(testcases, reader.groups, warnings))
    return tuple(_uniquely_named(cases))


class _Reader:
    def __init__(
        self,
        folder: Path,
        groups: list[str],
        spec: "Spec | None",
        constants: Constants,
        languages: Mapping[str, Language],
    ) -> None:
        self.groups, self._constants = groups, constants
        self._folder, self._spec, self._languages = folder, spec, languages
        self._programs: dict[tuple[str, ...], Program] = {}
        self._samples = 0

    def cases(self, given: Entries, position: int) -> Iterator[Case]:
        sources = [key for key in _SOURCES if key in given]
        if len(sources) != 1:
            cause = (
                f"this case has both {' and '.join(sources)}"
                if sources
                else "this case has no input"
            )
            fix = "give each case exactly one of input, generate and random, and one '- '"
            raise InvalidInput(cause, fix, given.place)
        sample = "sample" in given and values.flag(given["sample"], "sample")
        self._samples += sample
        name = str(values.scalar(given["name"], "name")).strip() if "name" in given else None
        if name is not None and not 0 < len(name) <= 200:
            raise InvalidInput(
                "a name has 1 to 200 characters", "change or remove it", given["name"].place
            )
        case = Case(
            name or (f"sample-{self._samples}" if sample else f"case-{position}"),
            _typed(given["input"], "input") if "input" in given else b"",
            _typed(given["output"], "output") if "output" in given else None,
            tuple(self._group(group) for group in values.scalars(given.get("group"), "group")),
            sample,
            given.place,
        )
        if "random" in given:
            yield from self._drawn(case, given, name)
        else:
            yield (
                replace(case, input=self._generated(given["generate"]))
                if "generate" in given
                else case
            )

    def _group(self, name: Scalar) -> str:
        if name not in self.groups:
            fix = (
                suggest(name, self.groups)
                if self.groups
                else "declare it under `groups:` in problem.yaml"
            )
            raise InvalidInput(f"unknown group '{name}'", fix, name.place)
        return str(name)

    def _generated(self, node: Node) -> Generated:
        if not (words := self._constants.fill_words(values.command(node, "generate"), node.place)):
            raise InvalidInput(
                "generate names no program", "write generate: gen.py 100", node.place
            )
        named = (words[0], *(word for word in words[1:] if os.path.exists(self._folder / word)))
        if named not in self._programs:
            program = program_in(self._folder, words[0], node.place, self._languages, named[1:])
            self._programs[named] = self._constants.fill_program(program)
        return Generated(self._programs[named], words[1:])

    def _drawn(self, case: Case, given: Entries, name: str | None) -> Iterator[Case]:
        if self._spec is None:
            fix = "describe the input under `input:` in problem.yaml"
            raise InvalidInput("`random` needs an input spec to draw from", fix, given.place)
        if "output" in given:
            fix = "remove it: the reference solutions supply the answers"
            raise InvalidInput("random cases cannot have an output", fix, given["output"].place)
        options = values.mapping(given["random"], "random", ("count", "seed", "where"))
        count = values.integer(options["count"], "count", 1, MAX_CASES) if "count" in options else 1
        seed = values.integer(options["seed"], "seed", 0, 2**64) if "seed" in options else 0
        where = condition(options.get("where"), self._spec)
        for index in range(count):
            label = f"{name or f'random-{seed}'}-{index + 1}"
            yield replace(case, name=label, input=Drawn(seed, index, where))


def _typed(node: Node, what: str) -> bytes:
    """The text as it stands in the file. Unquoted text is whole lines, so it ends in a newline."""
    if not isinstance(node, Scalar):
        if node.spelling is None:
            fix = f"write `{what}: |` with the text indented below it"
            raise InvalidInput(f"YAML reads this {what} as a list or a mapping", fix, node.place)
        text = str(node.spelling)
    elif lost := _lost_to_yaml(node):
        fix = f'put the text in quotes or below a `|`; for no text, write {what}: ""'
        raise InvalidInput(
            f"part of this {what} would be lost, as YAML takes {lost}", fix, node.place
        )
    elif not node.plain:
        return node.encode()
    else:
        start, end = node.span
        # YAML would fold the lines of unquoted text into one.
        spelt = node.source[start:end]
        text = re.sub(r"^(?:[&!]\S*\s+)+", "", spelt) if "\n" in spelt else str(node)
    return "".join(line.strip() + "\n" for line in text.split("\n")).encode() if text else b""


def _lost_to_yaml(node: Scalar) -> str:
    source, (start, end) = node.source, node.span
    if not node.plain:
        return "> for the start of a block" if not node and source.startswith(">", start) else ""
    comment = _DATA_AS_COMMENT.match(source, end)
    if comment and comment[1] and node:
        # On a line of its own, it continues the text only if it is indented as the text would be.
        before = source[source.rfind("\n", 0, start) + 1 : start]
        key_column = len(before) - len(before.lstrip(" -")) - (not before.strip())
        comment = comment if len(comment[2]) > key_column else None
    return (
        "# for a comment"
        if comment or (not node and source[end : end + 80].lstrip(" ")[:1] == "#")
        else ""
    )


def _uniquely_named(cases: list[tuple[Case, bool]]) -> Iterator[Case]:
    """Give every case a unique name.

    A clash between names that the user chose is an error, and a default name gets a suffix.
    """
    chosen: dict[str, Place | None] = {}
    for case in (case for case, named in cases if named):
        if case.name in chosen:
            cause = f"two cases are called '{case.name}'; the other is at {chosen[case.name]}"
            raise InvalidInput(cause, "rename one of them", case.place)
        chosen[case.name] = case.place
    clashes: Counter[str] = Counter()
    for case, named in cases:
        name = case.name
        while not named and name in chosen:
            clashes[case.name] += 1
            name = f"{case.name}.{clashes[case.name] + 1}"
        chosen[name] = case.place
        yield case if name == case.name else replace(case, name=name)
