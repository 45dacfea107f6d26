"""What can be said of the cases without running anything."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from judge import data
from judge.grading.prepare import PreparedProblem
from judge.model.problem import Case, Problem
from judge.model.results import CaseResult
from judge.model.verdict import Verdict
from judge.search.budget import Budget
from judge.text import count, listed
from judge.tools.audit.bounds import Missed, missed_bounds
from judge.tools.audit.result import Finding

_LARGEST_RESPACED_BYTES = 1 << 16


def unreached_bounds(problem: Problem, budget: Budget) -> list[Finding] | None:
    """Returns a finding for each group whose cases miss a bound of the spec.

    None if there was no time to read the cases.
    """
    spec = problem.spec
    assert spec
    read = [(case, spec.read(data.read(case.data))) for case in budget.within(problem.cases)]
    if len(read) < len(problem.cases):
        return None
    overall = missed_bounds(spec, [instance for _, instance in read])
    unbounded = [group.name for group in problem.groups if not group.where]
    name = unbounded[-1] if unbounded and len(problem.groups) > 1 else None
    findings = _bounds(name, overall)
    said = {(missed.name, missed.side, missed.bound) for missed in overall}
    # A group with no `where` has bounds that only its statement knows.
    for group in (group for group in problem.groups if group.where):
        instances = [instance for case, instance in read if group.name in case.groups]
        own = missed_bounds(spec, instances, group.where)
        findings += _bounds(group.name, [m for m in own if (m.name, m.side, m.bound) not in said])
    return findings


def _bounds(group: str | None, missed: Sequence[Missed]) -> list[Finding]:
    if not missed:
        return []
    message = (f"in group {group}, " if group else "") + "; ".join(map(str, missed))
    fix = "add a case at each of these bounds" if missed[1:] else "add a case at that bound"
    serious = any(each.side != "lower" for each in missed)
    return [Finding("warning" if serious else "note", "bound", message, fix)]


def duplicates(problem: Problem) -> Iterator[Finding]:
    """Finds cases with the same input.

    A package repeats inputs on purpose, as samples or in several groups, so its cases count only if
    their groups match too.
    """
    alike: defaultdict[object, list[Case]] = defaultdict(list)
    for case in problem.cases:
        small = data.size(case.data) <= _LARGEST_RESPACED_BYTES and problem.spec
        content = tuple(data.read(case.data).split()) if small else data.digest(case.data)
        files = tuple((name, data.digest(each)) for name, each in sorted(case.files.items()))
        judging = problem.judging_of(case)
        # An interactor may keep its secret in the answer file.
        secret = data.digest(case.answer) if judging.task.hides_input and case.answer else ""
        scope = case.groups if problem.conventions.groups_are_given else ()
        alike[content, case.args, files, secret, scope].append(case)
    sets = [" = ".join(case.name for case in cases) for cases in alike.values() if cases[1:]]
    if sets:
        extra = len(problem.cases) - len(alike)
        verb = "repeats" if extra == 1 else "repeat"
        message = f"{count(extra, 'case')} {verb} the input of another: {listed(sets)}"
        yield Finding("note", "duplicate", message, "remove or change the copies")


def lone_answers(prepared: PreparedProblem) -> Iterator[Finding]:
    problem = prepared.problem
    by_author: defaultdict[str, list[str]] = defaultdict(list)
    for case in problem.cases:
        if case.open and problem.judging_of(case).needs_answer:
            if problem.model:
                # Only the model has run so far. The timing checks the others against it.
                able = (each.name for each in problem.jury_solutions if each.must_pass(case))
                authors = list({problem.model, *able})
            else:
                authors = [
                    solution.name
                    for solution in problem.answerers(case)
                    if _is_accepted(prepared.known.get((solution.name, case.name)))
                ]
            if len(authors) == 1:
                by_author[authors[0]].append(case.name)
    for author, names in by_author.items():
        rests = "1 answer rests" if len(names) == 1 else f"{len(names)} answers rest"
        fix = "add a second solution that solves them, or write down outputs known to be right"
        yield Finding("warning", "answer", f"{rests} on {author} alone: {listed(names)}", fix)


def _is_accepted(result: CaseResult | None) -> bool:
    return result is not None and result.verdict is Verdict.AC
