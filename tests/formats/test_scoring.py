"""Scores and expectations by the packages' rules, from given verdicts."""

from pathlib import Path

import pytest

from judge.grading.expectations import needs_every_case, surprises
from judge.grading.scoring import max_score, score
from judge.grading.time_limit import bounds_time_on, derived_limit_s
from judge.model.expectations import TimeRule
from judge.model.results import CaseResult
from judge.model.verdict import Verdict

CURRENT = "problem_format_version: 2025-09\n"
THREE = {f"data/secret/{n}": (n, n) for n in (1, 2, 3)}
GROUPS = {f"data/{name}": (name, 0) for name in ("sample/1", "secret/a/1", "secret/a/2")} | {
    "data/secret/b/1": (3, 0),
    "data/secret/b/2": (4, 0),
}
SUBTASKS = GROUPS | {
    "problem.yaml": "type: scoring",
    "data/testdata.yaml": "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample",
    "data/secret/testdata.yaml": "grader_flags: first_error accept_if_any_accepted",
    "data/sample/testdata.yaml": "accept_score: 0\nrange: 0 0\ngrader_flags: min",
    "data/secret/a/testdata.yaml": "accept_score: 30\nrange: 0 30\ngrader_flags: min",
    "data/secret/b/testdata.yaml": "accept_score: 70\nrange: 0 70\ngrader_flags: min",
}


def results(problem, verdicts):
    """`AC=3` is an award of 3 points, `AC*0.5` one of half, and `WA:text` a message."""
    found = []
    for case, word in zip(problem.cases, verdicts.split(), strict=True):
        word, _, message = word.partition(":")
        word, _, points = word.partition("=")
        word, _, share = word.partition("*")
        awards = {k: float(v) for k, v in (("points", points), ("fraction", share)) if v}
        found.append(CaseResult(case.name, Verdict(word), message, **awards))
    return found


def scored(problem, verdicts):
    return score(None, problem, results(problem, verdicts))


def complaints(problem, verdicts):
    (solution,) = problem.solutions
    found = surprises(
        problem, solution, results(problem, verdicts), scored(problem, verdicts), complete=True
    )
    return [each.message for each in found]


@pytest.mark.parametrize(
    ("settings", "verdicts", "verdict", "total"),
    [
        ("", "AC AC AC", "AC", 3),
        ("", "AC WA RE", "WA", 0),
        ("on_reject: continue", "AC WA RE", "RE", 0),
        ("on_reject: continue\ngrader_flags: first_error", "AC WA RE", "WA", 0),
        ("grader_flags: always_accept", "AC WA AC", "AC", 1),
        ("on_reject: continue\ngrader_flags: always_accept", "AC WA AC", "AC", 2),
        ("on_reject: continue\ngrader_flags: accept_if_any_accepted", "WA TLE AC", "AC", 1),
        (
            "on_reject: continue\ngrader_flags: always_accept\nreject_score: -1",
            "WA WA AC",
            "AC",
            -1,
        ),
        ("grader_flags: avg", "AC=1 AC=2 AC=6", "AC", 3),
        ("grader_flags: min max", "AC=1 AC=2 AC=6", "AC", 6),
        ("grader_flags: always_accept", "AC JE AC", "JE", 0),
    ],
)
def test_default_grader(read, settings, verdicts, verdict, total):
    described = "type: scoring\nproblem_format_version: 2023-07-draft"
    files = {"problem.yaml": described, "data/testdata.yaml": settings or "on_reject: break"}
    result = scored(read(THREE | files), verdicts)
    assert (result.tree[None].verdict, result.total) == (verdict, total)


def test_subtasks_ignore_samples_and_report_the_first_failing_case(read):
    problem = read(SUBTASKS)
    result = scored(problem, "WA AC AC TLE SKIP")
    assert (result.verdict, result.total, max_score(problem)) == ("WA", 30, 100)
    assert [(g.name, g.verdict, g.score) for g in result.groups] == [
        ("sample", "WA", 0),
        ("a", "AC", 30),
        ("b", "TLE", 0),
    ]
    assert scored(problem, "SKIP SKIP SKIP AC AC").total == 70
    assert scored(problem, "SKIP SKIP SKIP SKIP SKIP").tree[None].verdict == "SKIP"


def test_a_pass_fail_problem_is_one_group_of_100(read):
    problem = read(GROUPS)
    assert [(g.name, g.points, g.all_or_nothing) for g in problem.groups] == [("all", 100, True)]
    totals = [scored(problem, f"{v} AC AC AC AC").total for v in ("AC", "WA", "SKIP")]
    assert totals == [100, 0, 0]


def test_cases_are_skipped_only_where_that_cannot_change_the_score(read):
    links = {f"data/secret/d/9.{e}": Path(f"../a/1.{e}") for e in ("in", "ans")}
    files = {"data/secret/c/1": (5, 0), "data/secret/c/2": (6, 0), "data/secret/d/1": (7, 0)}
    files["data/secret/b/testdata.yaml"] = "on_reject: continue"
    problem = read(GROUPS | files | links | {"problem.yaml": "type: scoring"})
    skippable = {group.name: group.all_or_nothing for group in problem.groups}
    assert skippable == {"sample": True, "a": True, "b": False, "c": True, "d": False}


@pytest.mark.parametrize(
    ("a", "b", "verdicts", "total"),
    [
        ("", "", "WA AC AC AC WA", 30),
        ("score_aggregation: sum", "", "AC AC WA AC AC", 85),
        ("score_aggregation: sum", "score_aggregation: min", "AC=9 AC=5 AC*0.2 AC*0.5 AC", 43),
        ("", "require_pass: secret/a", "AC WA AC AC AC", 0),
        ("require_pass: sample", "require_pass: [secret/a]", "WA AC AC AC AC", 0),
        ("require_pass: sample", "require_pass: [secret/a]", "AC AC AC AC AC", 100),
    ],
)
def test_groups_of_2025(read, a, b, verdicts, total):
    problem = read(
        GROUPS
        | {
            "problem.yaml": CURRENT + "type: scoring",
            "data/secret/a/test_group.yaml": f"max_score: 30\n{a}",
            "data/secret/b/test_group.yaml": f"max_score: 70\n{b}",
        }
    )
    assert scored(problem, verdicts).total == total


def test_loose_cases_share_100_points_exactly(read):
    files = {f"data/secret/{n}": (n, n) for n in range(7)}
    assert scored(read(files | {"problem.yaml": CURRENT + "type: scoring"}), "AC " * 7).total == 100


def test_the_scoring_keys_of_the_draft(read):
    files = {
        "problem.yaml": CURRENT + "type: scoring",
        "data/secret/a/testdata.yaml": "scoring: {score: 30, aggregation: min}",
        "data/secret/b/testdata.yaml": "scoring: {score: 70, aggregation: min}",
    }
    assert scored(read(GROUPS | files), "AC AC AC WA AC").total == 30


@pytest.mark.parametrize(
    ("version", "settings", "verdicts", "failure"),
    [
        (CURRENT, "score_aggregation: pass-fail", "AC AC=1 AC", "pass-fail"),
        (CURRENT, "max_score: 9", "AC AC=4 AC", "worth from 0 to 3"),
        (CURRENT, "max_score: unbounded", "AC=1 AC AC=1", "no score.txt"),
        ("", "range: 0 2", "AC AC AC", "outside its range"),
    ],
)
def test_a_score_against_the_rules_is_a_judge_error(read, version, settings, verdicts, failure):
    files = {"problem.yaml": version + "type: scoring", "data/secret/test_group.yaml": settings}
    result = scored(read(THREE | files), verdicts)
    assert result.verdict == "JE" and failure in result.failure


@pytest.mark.parametrize(
    ("folder", "verdicts", "legacy", "current"),
    [
        ("accepted", "AC AC AC", True, True),
        ("accepted", "AC WA AC", False, False),
        ("wrong_answer", "AC AC AC", False, False),
        ("wrong_answer", "AC WA RE", True, False),
        ("wrong_answer", "RE WA AC", False, False),
        ("time_limit_exceeded", "WA TLE SKIP", True, False),
        ("time_limit_exceeded", "RE TLE SKIP", False, False),
        ("run_time_error", "AC MLE AC", True, True),
        ("run_time_error", "WA RE AC", True, False),
        ("rejected", "AC AC TLE", True, True),
        ("rejected", "CE CE CE", False, False),
        ("brute_force", "RE WA AC", False, False),
    ],
)
def test_what_each_folder_expects(read, folder, verdicts, legacy, current):
    files = THREE | {f"submissions/{folder}/a.py": ""}
    met = [not complaints(read(files | {"problem.yaml": v}), verdicts) for v in ("", CURRENT)]
    assert met == [legacy, current]


@pytest.mark.parametrize(
    ("source", "verdicts", "expected"),
    [
        ("", "AC AC AC WA AC", []),
        ("", "AC AC AC AC AC", ["expected a partial score, got the full 100"]),
        ("", "AC WA AC WA AC", ["expected a partial score overall, got WA"]),
        ("# @EXPECTED_GRADES@ AC TLE", "AC AC AC TLE SKIP", []),
        ("# @EXPECTED_GRADES@ AC TLE", "AC AC AC WA AC", ["expected TLE in b, got WA"]),
    ],
)
def test_partially_accepted(read, source, verdicts, expected):
    problem = read(SUBTASKS | {"submissions/partially_accepted/a.py": source})
    assert complaints(problem, verdicts) == expected


def test_domjudge_annotations_count_outside_the_standard_folders(read):
    problem = read(THREE | {"submissions/rejected/a.c": "/* @EXPECTED_RESULTS@: COMPILER-ERROR */"})
    assert complaints(problem, "CE CE CE") == []
    assert complaints(problem, "AC WA AC") == ["expected CE overall, got WA"]


@pytest.mark.parametrize(
    ("rules", "verdicts", "expected"),
    [
        ("wrong_answer: {permitted: [AC, WA, TLE]}", "AC WA TLE AC AC", None),
        ("wrong_answer/*: {permitted: [AC, WA, TLE]}", "AC WA TLE AC AC", "got TLE"),
        ("'*/a.py': {secret/a: {permitted: [AC]}}", "AC AC AC WA AC", None),
        ("'*/a.py': {secret/a: {permitted: [AC]}}", "AC AC WA WA AC", "AC in secret/a, got WA"),
        ("'*': {'secret/*/2': {required: [WA]}}", "AC WA AC WA AC", "no case gave that"),
        ("'*': {message: odd}", "AC WA:too_odd AC AC AC", None),
        ("'*': {message: odd}", "AC WA:Odd AC AC AC", "never did"),
        ("'*': {score: [20, 40]}", "AC AC AC WA AC", None),
        ("'*': {score: 70}", "AC AC AC WA AC", "expected 70 points, got 30"),
        ("'*': {secret/a: {score: 0}}", "AC AC AC WA AC", "expected 0 points in a, got 30"),
    ],
)
def test_submissions_yaml(read, rules, verdicts, expected):
    files = {"submissions/wrong_answer/a.py": "", "submissions/submissions.yaml": rules}
    found = complaints(read(SUBTASKS | files), verdicts)
    assert (expected in found[0]) if expected else not found


def test_which_runs_bound_the_time_limit(read):
    folders = ("accepted", "wrong_answer", "time_limit_exceeded", "mixed", "run_time_error")
    files = GROUPS | {f"submissions/{folder}/a.py": "" for folder in folders}

    def bounding(problem):
        counts = {
            s.name: sum(bounds_time_on(s, c) for c in problem.cases) for s in problem.solutions
        }
        return {name.partition("/")[0]: number for name, number in counts.items() if number}

    assert bounding(read(files)) == {"accepted": 5}
    files["submissions/submissions.yaml"] = """
        run_time_error: {use_for_time_limit: false}
        mixed: {sample: {use_for_time_limit: lower}, secret: {use_for_time_limit: upper}}
    """
    problem = read(files | {"problem.yaml": CURRENT})
    assert bounding(problem) == {"accepted": 5, "wrong_answer": 5, "mixed": 1}
    assert [s.name for s in problem.solutions if needs_every_case(s)] == ["mixed/a.py"]


@pytest.mark.parametrize(
    ("rule", "slowest_s", "limit_s"),
    [(TimeRule(5, 1), 0, 1), (TimeRule(5, 1), 0.41, 3), (TimeRule(3, 0.1), 0.1, 0.3)],
)
def test_derived_limit(rule, slowest_s, limit_s):
    assert derived_limit_s(rule, slowest_s) == limit_s
