"""The key of a stored result changes with what decides a verdict, and with nothing else."""

import math
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace

from judge.languages import LANGUAGES
from judge.model.expectations import Group
from judge.model.problem import PACKAGE, Case, Problem
from judge.model.program import CargoProject, Limits, Program
from judge.model.score_tree import CaseScore, Grader, ScoreGroup
from judge.model.task import (
    Batch,
    Communication,
    Comparison,
    Function,
    Interactive,
    Judging,
    JuryProgram,
    MultiPass,
    NamedFiles,
    OutputOnly,
    Task,
    TwoSteps,
)
from judge.tools.grade.stored.facts import (
    Facts,
    digest_of,
    language_facts,
    limit_facts,
    problem_facts,
)
from judge.tools.grade.stored.released_keys import Setting, released_digests

PROGRAM = Program("check", "bash", {"check.sh": b"exit 0"}, ("check.sh",))
PLAIN = Problem("p", Path("p"), (Case("1", b"1 2\n", b"3\n", ("all",)),), (Group("all", 100.0),))
RICH = replace(
    PLAIN,
    judging=Judging((Comparison(absolute_tolerance=0.5), JuryProgram(PROGRAM, "icpc"))),
    stated_score_tree=ScoreGroup("", (CaseScore("1", 1.0),), grader=Grader(PROGRAM)),
    shared_files={"python": {"main.py": b""}},
)
OTHER_PROGRAM = replace(PROGRAM, files={"check.sh": b"exit 1"})

# Each field of these types is listed in one of the two tables. One that decides has another value
# here, and a line in judge/tools/grade/stored/facts.py.
DECIDING = {
    Problem: {
        "cases": (),
        "groups": (),
        "limits": Limits(time_s=1),
        "judging": Judging(),
        "conventions": PACKAGE,
        "stated_score_tree": None,
        "shared_files": {"python": {"main.py": b"pass"}},
        "python": "pypy",
        "allowed_languages": ("c",),
        "code_bytes": 1,
        "data_set_rules": True,
    },
    Case: {
        "name": "2",
        "input": b"",
        "answer": b"",
        "groups": (),
        "judging": Judging(),
        "args": ("x",),
        "files": {"x": b""},
    },
    Group: {"name": "x", "points": 0.0, "all_or_nothing": False},
    Limits: {"time_s": 1, "memory_bytes": 1, "output_bytes": 1},
    Judging: {"checkers": (), "task": MultiPass(2)},
    Comparison: {
        "mode": "lines",
        "ignore_case": True,
        "absolute_tolerance": 0.0,
        "relative_tolerance": 0.0,
        "exact_integers": False,
    },
    JuryProgram: {
        "program": OTHER_PROGRAM,
        "protocol": "testlib",
        "args": ("x",),
        "limits": Limits(),
    },
    Program: {
        **dict.fromkeys(["language", "main_class", "home", "standard", "called", "refusal"], "x"),
        **dict.fromkeys(["sources", "optional_sources", "absolute_files", "defines"], ("x",)),
        "files": OTHER_PROGRAM.files,
        "local": True,
        "older_standard": "17",
        "cargo": CargoProject("", {"Cargo.toml": b"x"}, "", (), (), "", (), "", "", True),
    },
    ScoreGroup: {
        **dict.fromkeys(["accept_if_any", "stop_on_reject", "last_only"], True),
        "name": "x",
        "parts": (),
        "combine": "min",
        "verdict_mode": "worst_error",
        "grader": None,
        "requires": ("x",),
        "rejected_scores": False,
        "judge_error_scores": True,
        "score_range": (0, math.inf),
        "digits": 0,
    },
    CaseScore: {
        "case": "2",
        "accepted": 0.0,
        "rejected": 1.0,
        "from_checker": "ignored",
        "threshold": 0.5,
    },
    Grader: {"program": OTHER_PROGRAM, "args": ("x",)},
}
# These serve people, or the preparing of the problem, which is over when the key is made.
NOT_DECIDING = {
    Problem: """
        id folder format solutions title statement spec time_rule time_derived normalize_text
        private_paths warnings unused allow_skip case_folder solution_folder constants author
        source license jury_tests unanswered time_margins model
    """,
    Case: "sample place open answerer checks",
    Group: "where includes place validators description",
    Judging: "validators",
    Comparison: "",
    Program: "name origin",
    ScoreGroup: "place",
}


def key(problem):
    return digest_of(problem_facts(problem))


def changed(value, kind, field, new):
    """A copy in which that field is changed wherever the type occurs."""
    if isinstance(value, kind):
        return replace(value, **{field: new})
    if isinstance(value, tuple):
        return tuple(changed(each, kind, field, new) for each in value)
    if type(value) in DECIDING:
        parts = {name: getattr(value, name) for name in value.__struct_fields__}
        return replace(value, **{n: changed(each, kind, field, new) for n, each in parts.items()})
    return value


@pytest.mark.parametrize("kind", DECIDING, ids=lambda kind: kind.__name__)
def test_every_field_is_classed_as_deciding_or_not(kind):
    unclassed = {*kind.__struct_fields__} - {*DECIDING[kind], *NOT_DECIDING.get(kind, "").split()}
    assert not unclassed, "add it to DECIDING and to stored/facts.py, or to NOT_DECIDING"
    for field in kind.__struct_fields__:
        decides = field in DECIDING[kind]
        other = changed(RICH, kind, field, DECIDING[kind].get(field, ()))
        assert (key(other) != key(RICH)) == decides, field


def test_every_kind_of_task_and_each_of_its_fields_decides():
    talker = JuryProgram(PROGRAM, "icpc")
    tasks = [
        *(Batch(), NamedFiles("x"), NamedFiles(None, "x"), Function("f"), Function("g")),
        *(MultiPass(2), MultiPass(3), Interactive(talker), Interactive(talker, 2)),
        *(Interactive(talker, meters_talk=False), Interactive(replace(talker, args=("x",)))),
        *(
            TwoSteps(),
            OutputOnly(),
            OutputOnly(NamedFiles("x")),
            Communication(talker),
            Communication(talker, 2),
        ),
        *(Communication(talker, streams="std"), Communication(talker, checked=True)),
        Communication(talker, opens_in_order=True),
    ]
    assert set(map(type, tasks)) == set(get_args(Task))
    assert len({key(replace(PLAIN, judging=Judging(task=task))) for task in tasks}) == len(tasks)


def test_the_key_of_a_problem_is_the_same_in_every_release(tmp_path):
    assert (key(PLAIN), key(RICH)) == ("29933838267f4f1fd5d7", "af93584307d35ef9199e")
    (tmp_path / "1.in").write_bytes(b"1 2\n")
    assert key(changed(PLAIN, Case, "input", tmp_path / "1.in")) == key(PLAIN)
    assert digest_of(Facts(a=2, b=b"", new=())) == digest_of(Facts(b=b"", a=2.0))


def released(facts, language, **changes):
    """The keys of earlier releases, if today's built-in row had these changes."""
    rows = {language: language_facts(replace(LANGUAGES[language], **changes), [], [])}
    return released_digests(
        facts, Setting(language, [language], rows, rows, limit_facts(Limits()), [])
    )


def test_which_results_of_earlier_releases_are_in_doubt():
    plain = problem_facts(PLAIN)
    assert set(released(plain, "bash").values()) == {frozenset()}
    assert all("MLE" in doubtful for doubtful in released(plain, "pypy").values())
    newer = released(plain, "bash", syntax_check=("-x",), env={"NEW": "1"})
    assert newer == dict.fromkeys(released(plain, "bash"), frozenset({"CE"}))
    with_grader = problem_facts(replace(PLAIN, shared_files={"default": {"Main.java": b""}}))
    assert released(with_grader, "cpp")
    assert not released(with_grader, "java") and not released(with_grader, "rust")
    assert not released(problem_facts(replace(PLAIN, data_set_rules=True)), "python")
    assert not released(Facts(plain, a_later_rule=True), "bash")
