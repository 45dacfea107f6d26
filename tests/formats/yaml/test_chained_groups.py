"""Groups that include each other in a long chain."""

from pathlib import Path

from judge.grading.expectations import surprises
from judge.grading.schedule import SolutionRun
from judge.grading.scoring import score
from judge.model.expectations import Expectation, Group, Rule
from judge.model.problem import Case, Problem, Solution
from judge.model.results import CaseResult
from judge.model.verdict import Verdict


class Name(str):
    """A group's name that counts how often it is hashed or compared."""

    uses = 0

    def __eq__(self, other):
        Name.uses += 1
        return str.__eq__(self, other)

    def __hash__(self):
        Name.uses += 1
        return str.__hash__(self)


def work_for(size):
    """Case i is in groups i and above. Those of the second half time out."""
    names = [Name(at) for at in range(size)]
    cases = tuple(Case(str(at), b"", b"", tuple(names[at:])) for at in range(size))
    problem = Problem("p", Path(), cases, tuple(Group(name, 1) for name in names))
    rules = tuple(Rule(frozenset({Verdict.AC}), group=name) for name in names)
    solution = Solution("a", None, Expectation(rules, "AC"))

    def judge(_, case):
        return CaseResult(case.name, Verdict.TLE if int(case.name) >= size // 2 else Verdict.AC)

    Name.uses = 0
    solution_run = SolutionRun("a", cases, judge, frozenset(names[:-1]))
    for at in range(size):
        solution_run.step(None, at)
    results = solution_run.results()
    scored = score(None, problem, results)
    assert scored.total == size // 2 and all(map(solution.must_pass, cases))
    assert surprises(problem, solution, results, scored, complete=True)
    return Name.uses


def test_the_work_grows_no_faster_than_the_memberships():
    assert work_for(120) < 4.5 * work_for(60)
