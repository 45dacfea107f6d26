"""Groups, scores, expectations, skipping and the diff of references, through the command."""

import pytest

GROUPS = """
groups:
  small: {points: 30}
  other: {points: 20}
  full: {points: 50, includes: [small]}
"""
CASES = """
- {name: s1, group: small, input: 1, output: 1}
- {name: s2, group: small, input: 2, output: 2}
- {name: f3, input: 3, output: 3}
- {name: f4, input: 4, output: 4}
- {name: o5, group: other, input: 5, output: 5}
"""
ACTIONS = {"WA": "echo no", "RE": "exit 1", "TLE": "for ((i = 0; i < 10**7; i++)); do :; done"}


def solution(**failures):
    """Echoes its input, but fails as told on the cases named."""
    branches = " ".join(f"{case[1]}) {ACTIONS[verdict]};;" for case, verdict in failures.items())
    return f"read n; case $n in {branches} *) echo $n;; esac"


@pytest.fixture
def judged(judge, workspace):
    def run(expectation, source, *flags):
        workspace(
            {
                "problems/p/problem.yaml": (
                    f"limits: {{time: 200ms}}{GROUPS}solutions: {{a.sh: {expectation}}}"
                ),
                "problems/p/cases.yaml": CASES,
                "problems/p/solutions/a.sh": source,
            }
        )
        done = judge("run", "--json", *flags)
        assert done.json["ok"] == done.solutions["a.sh"]["as_expected"] == (done.returncode == 0)
        return done.solutions["a.sh"]

    return run


@pytest.mark.parametrize(
    "expectation, failures, as_expected, verdict, score",
    [
        ("AC", {}, True, "AC", 100),
        ("AC", {"f4": "WA"}, False, "WA", 50),
        ("WA", {"s1": "WA"}, True, "WA", 20),
        ("WA", {}, False, "AC", 100),
        ("WA", {"s2": "WA", "o5": "RE"}, False, "WA", 0),
        ("[WA, RE]", {"f3": "RE", "f4": "WA"}, True, "RE", 50),
        ("any", {"o5": "RE"}, True, "RE", 80),
        ("{full: WA}", {"f3": "WA"}, True, "WA", 50),
        ("{full: WA}", {"s1": "WA"}, False, "WA", 20),
        ("{full: WA, other: any}", {"o5": "WA"}, False, "WA", 80),
    ],
)
def test_expectations(judged, expectation, failures, as_expected, verdict, score):
    result = judged(expectation, solution(**failures))
    assert (result["as_expected"], result["verdict"], result["score"]) == (
        as_expected,
        verdict,
        score,
    )


@pytest.mark.parametrize(
    "failures, flags, verdicts",
    [
        ({"s1": "TLE"}, ["-j1"], "TLE SKIP SKIP SKIP AC"),
        ({"s1": "TLE"}, ["-j5", "--fresh"], "TLE SKIP SKIP SKIP AC"),
        ({"s1": "TLE"}, ["--all"], "TLE AC AC AC AC"),
        ({"f3": "TLE", "f4": "WA"}, ["-j5"], "AC AC TLE SKIP AC"),
    ],
)
def test_skipping_does_not_depend_on_jobs(judged, failures, flags, verdicts):
    result = judged("TLE", solution(**failures), *flags)
    assert [case["verdict"] for case in result["cases"]] == verdicts.split()
    assert result["as_expected"]


def test_a_filter_does_not_fail_an_expected_failure(judged):
    result = judged("WA", solution(f3="WA"), "--case", "s*")
    assert [case["name"] for case in result["cases"]] == ["s1", "s2"]
    assert result["as_expected"]


DIFF = {
    "problems/p/cases.yaml": "- {name: open, input: 2}\n- {generate: gen.py 3 4}",
    "problems/p/gen.py": "import sys; print(int(sys.argv[1]) + int(sys.argv[2]))",
    "problems/p/solutions/a.sh": "read n; echo $((n * n))",
    "problems/p/solutions/b.py": "print(int(input()) ** 2)",
}


def test_references_supply_answers_but_submissions_do_not(judge, workspace):
    workspace(
        DIFF
        | {"solutions/p/a.sh": "read n; echo $((2 * n))", "solutions/p/expected.yaml": "a.sh: WA"}
    )
    done = judge("run", "--json")
    assert done.returncode == 0
    assert "expected '49', got '14'" in done.solutions["submitted/a.sh"]["cases"][1]["message"]


@pytest.mark.parametrize(
    "first, second, code", [("2", "1.9999999", 0), ("1.9999999", "2", 0), (10**16, 10**16 + 1, 1)]
)
def test_references_agree_within_the_tolerance_in_any_order(judge, workspace, first, second, code):
    workspace(
        {
            "problems/p/problem.yaml": "checker: {tolerance: 1e-6}",
            "problems/p/cases.yaml": "- input: 1",
            "problems/p/solutions/a.sh": f"echo {first}",
            "problems/p/solutions/b.sh": f"echo {second}",
        }
    )
    assert judge("run").returncode == code


def test_there_is_no_majority_vote(judge, workspace):
    workspace(DIFF | {"problems/p/solutions/c.sh": "read n; echo $((2 * n))"})
    done = judge("run")
    assert done.returncode == 1
    assert all(
        part in done.stdout
        for part in ("disagree on case-2", "a.sh, b.py said", "49", "c.sh said", "14")
    )
    assert not any(each["verdict"] == "AC" for each in judge("run", "--json").solutions.values())
    assert judge("run", "--solution", "a.sh").returncode == 1


@pytest.mark.parametrize(
    "changes, code, message",
    [
        (
            {"problem.yaml": "solutions: {a.sh: WA, b.py: any}"},
            2,
            "no reference solution is expected",
        ),
        ({"solutions/a.sh": "exit 1", "solutions/b.py": "1 / 0"}, 2, "ZeroDivisionError"),
        ({"gen.py": "exit(5)"}, 3, "the generator `gen.py 3 4` exited with code 5"),
        ({"problem.yaml": "groups: {a: {points: 1}, b: {points: 1}}"}, 2, "group a has no cases"),
        ({"cases.yaml": ""}, 2, "has no cases"),
    ],
)
def test_never_a_silent_pass(judge, workspace, changes, code, message):
    workspace(DIFF | {f"problems/p/{name}": text for name, text in changes.items()})
    done = judge("run", "--json")
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr


def test_spec_validates_places_and_draws(judge, workspace):
    spec = "input: [{N: 'int(1, 99)'}]\ngroups: {low: {points: 1, where: N < 5}, rest: {points: 2}}"
    cases = "- {input: 7}\n- random: {count: 3, seed: 1, where: N < 5}"
    workspace(
        {
            "problems/p/problem.yaml": spec + "\nsolutions: {low.sh: {rest: WA}}",
            "problems/p/cases.yaml": cases,
            "problems/p/solutions/a.sh": "cat",
            "problems/p/solutions/low.sh": "read n; echo $((n % 5))",
        }
    )
    done = judge("run", "--json")
    assert (done.returncode, done.solutions["low.sh"]["score"]) == (0, 1)
    workspace({"testcases/p/low/big.in": "50"})
    assert "is put in group low, but breaks `N < 5`" in judge("run").stderr
    workspace({"testcases/p/low/big.in": "100"})
    assert "big.in:1: case low/big is not valid input" in judge("run").stderr
