"""The groups that reports and the scheduler see, worked out from a package's score tree."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from judge.model.expectations import Group
from judge.model.problem import Problem
from judge.model.score_tree import CaseScore, ScoreGroup


def with_score_tree(problem: Problem, root: ScoreGroup, shown: Sequence[ScoreGroup]) -> Problem:
    """Return the problem with `root` as its score tree.

    `shown` are groups of it that hold every case between them.
    """
    positions = {case.name: index for index, case in enumerate(problem.cases)}
    holders: dict[str, list[str]] = {name: [] for name in positions}
    for node in shown:
        for name in set(node.cases()):
            holders[name].append(node.name)
    groups = tuple(
        Group(
            node.name,
            node.full_score(),
            all_or_nothing=_decided_by_a_failure(node, positions),
            place=node.place,
        )
        for node in shown
    )
    cases = tuple(replace(case, groups=tuple(holders[case.name])) for case in problem.cases)
    return replace(problem, cases=cases, groups=groups, stated_score_tree=root)


def _decided_by_a_failure(group: ScoreGroup, positions: Mapping[str, int]) -> bool:
    """Whether the cases that are run after a failed one can no longer change the score."""
    nodes = list(group.walk())
    if any(node.accept_if_any or node.verdict_mode == "always_accept" for node in nodes):
        return False
    if group.last_only or any(node.grader for node in nodes[1:]):
        return False
    if not group.rejected_scores and not group.grader:
        return True
    return all(_takes_the_least(node) or _stops_in_order(node, positions) for node in nodes)


def _takes_the_least(node: ScoreGroup) -> bool:
    rejected = [part.rejected for part in node.parts if isinstance(part, CaseScore)]
    return node.combine == "min" and not node.grader and not any(rejected)


def _stops_in_order(node: ScoreGroup, positions: Mapping[str, int]) -> bool:
    """Whether the group stops at its first failure, and its cases run in its own order.

    A linked case runs where it first appears, which may be before its turn in this group.
    """
    order = [positions[name] for name in node.cases()]
    return node.stop_on_reject and (len(node.parts) == 1 or order == sorted(order))
