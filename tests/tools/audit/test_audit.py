"""`judge audit`, end to end. Time budgets are far above what the work takes, and every input
space is small enough to run out, so that a busy machine changes nothing."""

import shutil
import time
from pathlib import Path

import pytest

from judge import Judge

ROOT = Path(__file__).parents[3]
AMPLE = ("--time", 900)

SUM = """
#include <stdio.h>
int main(void) {
    long long a, b;
    if (scanf("%lld %lld", &a, &b) != 2) return 0;
    if (a == 3) puts("three");
    else printf("%lld\\n", a * 1000000000 + b);
}
"""
SMALL_SPEC = "input:\n  - A: int(1, 4)\n    B: int(0, 2)\n"


def problem(workspace, solution=SUM, name="sum.c", settings=SMALL_SPEC, cases=None, **more):
    files = {
        "problem.yaml": settings,
        "cases.yaml": cases or "- {input: 1 0, output: 1000000000}",
        f"solutions/{name}": solution,
    } | more
    return workspace({f"problems/p/{path}": content for path, content in files.items()})


def messages(done, kind):
    return [f"{f['level']}: {f['message']}" for f in done.json["findings"] if f["kind"] == kind]


@pytest.mark.parametrize("name", ["sum.c", "sum.cpp"])
def test_holes_are_proven_and_then_closed(judge, workspace, name):
    root = problem(workspace, name=name)
    first = judge("audit", "p", "--save", "--json", *AMPLE)
    assert (first.returncode, first.json["ok"]) == (1, False)
    holes = {hole["after"]: hole for hole in first.json["holes"]}
    special = holes['if (0) puts("three");']
    assert (special["line"], special["input"], special["expected"]) == (5, "3 0\n", "three\n")
    assert (special["actual"], special["verdict"]) == ("3000000000\n", "WA")
    assert holes['else printf("%lld\\n", a * 1000000000 - b);']["kind"] == "operator"
    saved = sorted((root / "testcases/p").glob("*.in"))
    assert sorted(first.json["saved"]) == list(map(str, saved))
    assert len(saved) <= 3 < len(holes)

    second = judge("audit", "p", "--json", *AMPLE)
    assert (second.returncode, second.json["holes"]) == (0, [])
    assert judge("run", "p").returncode == 0


def test_an_equivalent_mutant_is_listed_and_does_not_fail(judge, workspace):
    cases = "[{input: 1, output: Yes}, {input: 2, output: No}, {input: 3, output: No}]"
    solution = "print('Yes' if int(input()) == 1 else 'No')"
    problem(workspace, solution, "s.py", "input: [{N: 'int(1, 3)'}]", cases)
    done = judge("audit", "p", *AMPLE)
    assert done.returncode == 0
    assert "possibly equivalent" in done.stdout
    assert ") <= 1 else" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("✓ no proven hole")


def test_the_terminal_shows_the_diff_the_input_and_what_to_do(judge, workspace):
    root = problem(workspace, SUM.replace("(a == 3) ", "(a == 3) /* \x1b[2J */ "))
    done = judge("audit", "p", "--all", *AMPLE)
    assert (
        '  + if (0) /* \\x1b[2J */ puts("three");\n  input   3 0\n  answer  three\n' in done.stdout
    )
    assert "audit p --all --time 900 --save\n" in done.stdout
    ending = [line[0] for line in done.stdout.split("\n\n")[-1].splitlines() if line[0] != " "]
    assert ending == ["✗", "!", "✗"]
    assert not (root / "testcases").exists()


def cut_to_samples(workspace, name, wrong):
    """The wrong solutions are not there while the audit runs."""
    # Without a syntax check, a mutant costs only its runs.
    quick = "languages: {python: {syntax_check: []}}"
    root = workspace({"judge.yaml": quick})
    folder = shutil.copytree(ROOT / "problems" / name, root / "problems" / name)
    cases = (folder / "cases.yaml").read_text().splitlines(keepends=True)
    (folder / "cases.yaml").write_text("".join([c for c in cases if "sample: true" in c][:2]))
    for path in (folder / "solutions").iterdir():
        if path.name != "formula.py":
            path.unlink()
    settings = (folder / "problem.yaml").read_text()
    (folder / "problem.yaml").write_text(settings.partition("\nsolutions:")[0])
    return [ROOT / "problems" / name / "solutions" / each for each in wrong]


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("tenka", ["early_period.py", "editorial_listing.py"]),
        ("ox", ["all_o_rule.py", "last_x_rule.py"]),
    ],
)
def test_saved_cases_reject_wrong_solutions_never_seen(judge, workspace, name, wrong):
    files = cut_to_samples(workspace, name, wrong)
    assert judge("submit", name, files[0]).returncode == 0
    assert judge("audit", name, "--save", "--inputs", 30, *AMPLE).returncode == 1
    verdicts = [
        each["verdict"] for each in judge("submit", name, *files, "--json").solutions.values()
    ]
    assert verdicts == ["WA", "WA"]


def test_endless_loops_and_crashes_count_as_killed(judge, workspace):
    solution = "n = int(input())\nwhile n:\n    n -= 1\nprint(n)"
    settings = "limits: {time: 300ms}\ninput: [{N: 'int(0, 3)'}]"
    problem(workspace, solution, "s.py", settings, "[{input: 0, output: 0}, {input: 3, output: 0}]")
    done = judge("audit", "p", "--json", *AMPLE)
    mutants = done.json["mutants"]
    assert done.returncode == 0
    assert mutants["killed"] == mutants["total"] > 5


def test_bounds_duplicates_and_lone_answers(judge, workspace):
    settings = (
        "input: [{N: 'int(1, 100)'}]\n"
        "groups: {small: {points: 1, where: N <= 10}, full: {points: 1, includes: [small]}}"
    )
    cases = (
        "[{name: a, input: 1, output: 1}, {name: b, input: '1 ', output: 1},"
        " {name: c, input: 7, output: 7}, {name: d, input: 90}]"
    )
    problem(workspace, "print(input())", "s.py", settings, cases)
    done = judge("audit", "p", "--json", *AMPLE)
    assert done.returncode == 0
    assert messages(done, "bound") == [
        "warning: in group full, N never reaches its upper bound 100 (the nearest is 90)",
        "warning: in group small, N never reaches its upper bound 10 (the nearest is 7)",
    ]
    assert messages(done, "duplicate") == ["note: 1 case repeats the input of another: a = b"]
    assert messages(done, "answer") == ["warning: 1 answer rests on s.py alone: d"]


CHECKERS = {
    "sound": ("sys.exit(out.split() != answer.split())", None),
    "accepts a prefix": (
        "sys.exit(any(a != b for a, b in zip(out.split(), answer.split())))",
        "error: the checker accepts empty output (on",
    ),
    "ignores the input": (
        "sys.exit(len(out.split()) != 2 or not all(w in b'1234' for w in out.split()))",
        "error: the checker accepts the output for another case",
    ),
    "crashes": (
        "sys.exit(int(out.split()[0]) != int(answer.split()[0]) or out.split() != answer.split())",
        "error: the checker crashes on empty output",
    ),
}


@pytest.mark.parametrize("name", CHECKERS)
def test_checkers(judge, workspace, name):
    body, complaint = CHECKERS[name]
    code = f"import sys\nout, answer = (open(p, 'rb').read() for p in sys.argv[2:4])\n{body}\n"
    settings = "checker: {program: check.py, protocol: testlib}"
    problem(
        workspace, "cat", "s.sh", settings, "[{input: 1 2}, {input: 3 4}]", **{"check.py": code}
    )
    done = judge("audit", "p", "--json", *AMPLE)
    assert done.returncode == (1 if complaint else 2)  # a shell script has no mutants
    found = messages(done, "checker")
    assert found[0].startswith(complaint) if complaint else not found
    assert any("no reference in Python, C or C++" in text for text in done.json["left_out"])


def test_an_audit_that_ran_no_mutant_is_not_clean(judge, workspace):
    problem(workspace, "cat", "s.sh", "", "[{input: 1, output: 1}]")
    done = judge("audit", "p", "--json", *AMPLE)
    assert (done.returncode, done.json["ok"], done.json["mutants_run"]) == (2, False, 0)
    assert done.json["findings"] == []
    done = judge("audit", "p", *AMPLE)
    assert done.returncode == 2 and "! no mutant was run" in done.stdout and "✓" not in done.stdout


def test_an_interactive_problem(judge, workspace):
    interactor = """
        import sys
        secret = open(sys.argv[1]).read().strip()
        print(secret, flush=True)
        sys.exit(42 if input() == str(min(int(secret), 2)) else 43)
    """
    settings = "interactor: {program: i.py, protocol: icpc}\ninput: [{N: 'int(1, 3)'}]"
    solution = "print(min(int(input()), 2), flush=True)"
    root = problem(workspace, solution, "s.py", settings, "- input: 1", **{"i.py": interactor})
    done = judge("audit", "p", "--json", "--save", *AMPLE)
    assert [case["input"] for case in done.json["closing_cases"]] == ["3\n"]
    assert [path.suffix for path in (root / "testcases/p").iterdir()] == [".in"]
    assert "the interactor crashes on empty output" in messages(done, "checker")[0]


BURN = """
#include <stdio.h>
#include <time.h>
int main(void) { while (clock() < CLOCKS_PER_SEC * %s) {} puts("1"); }
"""


@pytest.mark.parametrize(
    ("passing_s", "failing_s", "warnings"),
    [(0.05, 9, []), (0.3, 9, ["near the low end"]), (0.05, 0.6, ["near the high end"])],
)
def test_the_range_of_time_limits(judge, workspace, passing_s, failing_s, warnings):
    settings = "limits: {time: 500ms}\nsolutions: {slow.c: TLE}"
    others = {"solutions/ok.c": BURN % passing_s, "solutions/slow.c": BURN % failing_s}
    problem(workspace, "print(input())", "s.py", settings, "- {input: 1, output: 1}", **others)
    done = judge("audit", "p", "--json", "--solution", "s.py", *AMPLE)
    found = done.json["time_limit"]
    assert done.returncode == 0
    assert passing_s <= found["slowest"]["cpu_s"] < 0.5 < found["fastest"]["cpu_s"]
    assert found["fastest"]["stopped"] == (failing_s == 9)
    said = messages(done, "time-limit")
    assert len(said) == len(warnings)
    assert all(part in text for part, text in zip(warnings, said, strict=True))


def test_references_that_disagree_prove_no_hole(judge, workspace):
    other = {"solutions/t.py": "print(int(input()))"}
    settings, cases = "input: [{N: 'int(1, 3)'}]", "[{input: 1}, {input: 2}]"
    root = problem(workspace, "print(min(int(input()), 2))", "s.py", settings, cases, **other)
    done = judge("audit", "p", "--json", "--save", "--solution", "s.py", *AMPLE)
    assert (done.returncode, done.json["holes"]) == (1, [])
    assert messages(done, "reference") == ["error: the references disagree on the valid input '3'"]
    assert not (root / "testcases").exists()


@pytest.mark.parametrize(
    ("solution", "other", "code", "words"),
    [
        (
            "n = int(input())\nprint(n + 0 // (n - 2))",
            "cat",
            1,
            "s.py gets RE on the valid input '2'",
        ),
        ("print(int(input()))", "while :; do :; done", 1, "is too low"),
        ("print(int(input()))", None, 2, "t.c, as it does not compile"),
    ],
)
def test_a_reference_that_cannot_be_trusted_is_no_pass(workspace, solution, other, code, words):
    more = {"solutions/t.sh": other} if other else {"solutions/t.c": "("}
    settings = "input: [{N: 'int(1, 2)'}]\nlimits: {time: 300ms}"
    root = problem(workspace, solution, "s.py", settings, "- {input: 1, output: 1}", **more)
    with Judge(root) as api:
        result = api.audit("p", time=900, inputs=2)
    said = [each.message for each in result.findings] + [each.cause for each in result.unused]
    assert result.exit_code == code and any(words in text for text in said)


def test_a_package_with_no_spec_and_with_one(judge, workspace):
    workspace(
        {
            "pkg/problem.yaml": "problem_format_version: 2025-09\nname: P\nlimits: {time_limit: 1}",
            "pkg/data/secret/1.in": "1 0\n",
            "pkg/data/secret/1.ans": "1000000000\n",
            "pkg/submissions/accepted/sum.c": SUM,
            "spec.yaml": SMALL_SPEC,
        }
    )
    bare = judge("audit", "pkg", *AMPLE)
    assert bare.returncode == 2 and "✓" not in bare.stdout
    assert "--allow-skip survivors" in " ".join(bare.stdout.split())
    assert judge("audit", "pkg", "--allow-skip", "survivors", *AMPLE).returncode == 0
    assert "guessed from 1 case" in bare.stdout
    assert judge("audit", "pkg", "--spec", "spec.yaml", "--json", *AMPLE).json["holes"]
    assert judge("audit", "pkg", "--save").returncode == 2


def test_a_run_that_outlasts_the_budget_is_stopped(judge, workspace):
    solution = "import time; time.sleep(200); print(1)"
    problem(workspace, solution, "s.py", "limits: {time: 150s}", "- input: 1")
    started_s = time.monotonic()
    done = judge("audit", "p", "--time", 1)
    assert time.monotonic() - started_s < 100
    assert done.returncode == 2
    assert "allow more with --time" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--time", "nan"], "not a time"),
        (["--time", "0"], "not a time"),
        (["--solution", "sun.c"], "did you mean 'sum.c'"),
    ],
)
def test_wrong_usage(judge, workspace, arguments, complaint):
    problem(workspace)
    done = judge("audit", "p", *arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_a_saved_submission_does_not_bound_the_time_limit_or_vouch_for_answers(judge, workspace):
    root = problem(workspace, "print(input())", "s.py", "limits: {time: 500ms}", "- {input: 1}")
    (root / "solutions/p").mkdir(parents=True)
    (root / "solutions/p/late.c").write_text(BURN % 0.3)
    assert "late.c" in judge("run", "p").stdout
    done = judge("audit", "p", "--json", *AMPLE)
    assert done.json["time_limit"]["slowest"]["solution"] == "s.py"
    assert len(messages(done, "answer")) == 1
