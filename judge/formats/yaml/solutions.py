"""A problem's reference and submitted solutions, and what is expected of them."""

import os
from collections.abc import Mapping
from pathlib import Path

from judge.errors import InvalidInput, Place, place_of, suggest
from judge.formats.programs.read import read_program, read_programs, used_names
from judge.formats.yaml import nodes, values
from judge.formats.yaml.nodes import Entries, Node
from judge.languages import Language, language_of
from judge.model.expectations import ACCEPTED, ANYTHING, Expectation, Group, Rule
from judge.model.problem import SetterWarning, Solution
from judge.model.program import Program
from judge.model.verdict import Verdict, either
from judge.text import natural_key

EXPECTED = "expected.yaml"
_EXPECTABLE = ("AC", "WA", "TLE", "MLE", "OLE", "RE", "CE", "any")
_NOTES = (
    "",
    ".md",
    ".txt",
    ".yaml",
    ".bak",
    ".orig",
    ".swp",
    ".o",
    ".pyc",
    ".class",
    ".out",
    ".exe",
)


def read_solutions(
    folder: Path,
    submitted: Path,
    expectations: Node | None,
    groups: tuple[Group, ...],
    languages: Mapping[str, Language],
    warnings: list[str],
) -> tuple[Solution, ...]:
    names = [group.name for group in groups]
    listed = nodes.load(submitted / EXPECTED) if os.path.lexists(submitted / EXPECTED) else None
    solutions: dict[str, Solution] = {}
    for home, expected in (
        (folder / "solutions", values.mapping(expectations, "solutions")),
        (submitted, values.mapping(listed, EXPECTED)),
    ):
        programs = _programs(home, folder, expected, languages, warnings)
        for file in expected:
            if file not in programs:
                cause = f"there is no solution '{file}' in {Place(home)}"
                raise InvalidInput(cause, suggest(file, programs), place_of(file))
        for file, program in programs.items():
            name = f"submitted/{file}" if file in solutions else file
            expectation = _expectation(expected[file], names) if file in expected else ACCEPTED
            solutions[name] = Solution(name, program, expectation, reference=home != submitted)
    return tuple(solutions.values())


def named_solutions(
    node: Node | None, folder: Path, groups: tuple[Group, ...], languages: Mapping[str, Language]
) -> tuple[Solution, ...]:
    """The references that `solutions:` names by their paths from `folder`."""
    names = [group.name for group in groups]
    return tuple(
        Solution(str(path), read_program(folder / path, languages), _expectation(expected, names))
        for path, expected in values.mapping(node, "solutions").items()
    )


def _programs(
    home: Path,
    problem: Path,
    expected: Entries,
    languages: Mapping[str, Language],
    warnings: list[str],
) -> dict[str, Program]:
    names = sorted(os.listdir(home), key=natural_key) if os.path.isdir(home) else []
    names = [name for name in names if not name.startswith((".", "__", "#")) and name[-1] != "~"]
    sources = [
        name for name in names if language_of(name, languages) and not os.path.isdir(home / name)
    ]
    paths = [home / name for name in sources]
    programs = read_programs(paths, languages, listed=expected, hidden={problem.resolve()})
    used = used_names(programs.values())
    harmless = {*_NOTES, *(header for row in languages.values() for header in row.headers)}
    for name in sorted(set(names).difference(sources, used)):
        if os.path.isdir(home / name):
            warnings.append(
                SetterWarning(f"{Place(home / name)} is not judged: a solution is one file")
            )
        elif Path(name).suffix not in harmless:
            why = "no language has this extension"
            warnings.append(SetterWarning(f"{Place(home / name)} is not judged: {why}"))
    return programs


def _expectation(node: Node, groups: list[str]) -> Expectation:
    if not isinstance(node, Entries):
        rule = _rule(node, None)
        return Expectation((rule,), _label(rule), node.place) if rule else ANYTHING
    for name in node:
        if name not in groups:
            raise InvalidInput(f"unknown group '{name}'", suggest(name, groups), place_of(name))
    passing = frozenset({Verdict.AC})
    rules = {
        name: _rule(node[name], name) if name in node else Rule(passing, group=name)
        for name in groups
    }
    label = ", ".join(f"{name}: {_label(rule)}" for name, rule in rules.items() if name in node)
    return Expectation(tuple(filter(None, rules.values())), label or "AC", node.place)


def _rule(node: Node, group: str | None) -> Rule | None:
    """The rule for a verdict or a list of verdicts; None for `any`.

    A list that has AC in it allows the other verdicts and demands none.
    """
    words = [
        values.choice(word, "verdict", _EXPECTABLE) for word in values.scalars(node, "a verdict")
    ]
    if not words:
        raise InvalidInput(
            "the expectation is empty", "write a verdict, such as WA, or any", node.place
        )
    if "any" in words:
        return None
    verdicts = frozenset(map(Verdict, words))
    return Rule(verdicts | {Verdict.AC}, frozenset() if Verdict.AC in verdicts else verdicts, group)


def _label(rule: Rule | None) -> str:
    return either(rule.required or rule.permitted) if rule else "any"
