"""The public class `Problem`."""

import threading

from judge.api.arguments import PathArgument
from judge.formats.workspace.find import Workspace
from judge.model import problem as model
from judge.model.program import Limits


class Problem:
    """A problem as it was when `Judge.load` or `Judge.define` made it."""

    def __init__(self, read: model.Problem, workspace: Workspace) -> None:
        self._read, self._workspace = read, workspace
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"<judge.Problem {self.id!r}>"

    @property
    def id(self) -> str:
        return self._read.id

    @property
    def title(self) -> str:
        return self._read.title

    @property
    def limits(self) -> Limits:
        return self._read.limits

    @property
    def cases(self) -> tuple[str, ...]:
        """The names of its cases."""
        return tuple(case.name for case in self._read.cases)

    @property
    def solutions(self) -> tuple[str, ...]:
        """The names of its solutions."""
        return tuple(solution.name for solution in self._read.solutions)


ProblemArgument = Problem | PathArgument
