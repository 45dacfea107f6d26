"""What the pytest plugin collects: problems, and a test for each of their solutions."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from judge.api.selection import unsolved_notices
from judge.api.testing import SolutionJudge, is_package_with_solutions, problems_at
from judge.api.workspace import Workspace
from judge.errors import JudgeError
from judge.model.problem import Problem, Solution
from judge.pytest_plugin.hooks import NOTICE
from judge.pytest_plugin.worker import judge_for
from judge.report.plain import explain_dispute, explain_grade, explain_jury_failure
from judge.report.terminal.run import rerun_command
from judge.text import points, visible

_DESCRIPTIONS = ("problem.yaml", "problem.xml", "cases.yaml")
_JURY_TESTS = "jury-tests"
_SHOWN_DISPUTES = 3


def package_at(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """A collector for a package, a contest, an archive or a folder of cases, if it is one."""
    try:
        if not is_package_with_solutions(path):
            return None
    except JudgeError:
        pass  # collecting it will say what is wrong
    if path.is_dir():
        return ProblemFolder.from_parent(parent, path=path)
    return ProblemFile.from_parent(parent, path=path, target=path)


def problems_without_folder(problems: pytest.Collector) -> Iterator[pytest.Collector]:
    """Collectors for the problems that exist only under `testcases` and `solutions`."""
    for cases in sorted(problems.path.with_name("testcases").glob("[!._]*/")):
        if not os.path.lexists(problems.path / cases.name):
            yield ProblemFolder.from_parent(problems, path=cases)


class ProblemFolder(pytest.Directory):
    """Collects a problem's folder, and keeps pytest from importing anything inside."""

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        # pytest accepts an id back on its command line only if the id starts with a file.
        for name in _DESCRIPTIONS:
            if (self.path / name).is_file():
                yield ProblemFile.from_parent(self, path=self.path / name, target=self.path)
                return
        yield from _tests(self, self.path)


class ProblemFile(pytest.File):
    """Collects the tests of a problem under its description file or its archive."""

    def __init__(self, *, target: Path, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._target = target

    def collect(self) -> Iterator[pytest.Item]:
        return _tests(self, self._target)


def _tests(parent: pytest.Collector, target: Path) -> Iterator[pytest.Item]:
    try:
        workspace, problems = problems_at(target)
    except JudgeError as error:
        raise parent.CollectError(visible(str(error), keep_newlines=True)) from error
    if not any(problem.solutions for problem in problems):
        pytest.skip(visible(unsolved_notices(problems)[0]), allow_module_level=True)
    for problem in problems:
        prefix = f"{problem.id}/" if len(problems) > 1 else ""
        for solution in problem.solutions:
            yield SolutionTest.from_parent(
                parent,
                name=visible(prefix + solution.name),
                workspace=workspace,
                problem=problem,
                solution=solution,
            )
        if problem.jury_tests and problem.solutions:
            name = visible(prefix + _JURY_TESTS)
            yield JuryTests.from_parent(parent, name=name, workspace=workspace, problem=problem)


class ProblemTest(pytest.Item):
    """A test of some part of a problem."""

    def __init__(
        self, *, workspace: Workspace, problem: Problem, part: str, **arguments: Any
    ) -> None:
        super().__init__(**arguments)
        self._workspace, self._problem, self._part = workspace, problem, part
        self.add_marker("judge")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, visible(f"{self._problem.id}/{self._part}")

    def runtest(self) -> None:
        try:
            failure = self._failure(judge_for(self.config, self._workspace))
        except JudgeError as error:
            failure = visible(str(error), keep_newlines=True)
        if failure:
            pytest.fail(failure, pytrace=False)

    def _failure(self, judge: SolutionJudge) -> str | None:
        raise NotImplementedError


class JuryTests(ProblemTest):
    """A test that the validators and the checker accept and reject what they must."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(part=_JURY_TESTS, **arguments)

    def _failure(self, judge: SolutionJudge) -> str | None:
        failures = (test for test in judge.test_jury(self._problem) if not test.ok)
        return "\n\n".join(map(explain_jury_failure, failures))


class SolutionTest(ProblemTest):
    """A test that one solution gets the result that is expected of it."""

    def __init__(self, *, solution: Solution, **arguments: Any) -> None:
        super().__init__(part=solution.name, **arguments)
        self._solution = solution

    def _failure(self, judge: SolutionJudge) -> str | None:
        run_all = self.config.getoption("judge_all")
        result = judge.judge(self._problem, self._solution, run_all=run_all)
        (grade,) = result.grades
        self.user_properties += [("verdict", str(grade.verdict)), ("score", points(grade.score))]
        notices = (*judge.context.session.notices, *result.problem.warnings)
        self.user_properties += [(NOTICE, visible(text)) for text in notices]
        # With no answer to judge by, no solution passes, whichever of them `-k` picks.
        parts = [explain_dispute(result.problem, d) for d in result.disputes[:_SHOWN_DISPUTES]]
        if grade.surprises:
            parts.insert(0, explain_grade(result.problem, grade))
        if not parts:
            if grade.skipped:
                pytest.skip(visible(grade.message))
            return None
        prefix = ["judge", "run", judge.context.argument_for(self._problem)]
        rerun = rerun_command(prefix, self._solution.name, grade.surprising_case)
        return "\n\n".join([*parts, f"rerun: {visible(rerun)}"])
