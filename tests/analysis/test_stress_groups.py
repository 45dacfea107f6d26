"""Stress on a problem whose groups have validators."""

import judge as api

PROBLEM = """
    input:
      - N: int(1, 9)
    groups:
      even: {points: 30, where: true, validators: [{program: even.sh, protocol: testlib}]}
      rest: {points: 70, includes: [even]}
"""


def test_a_validator_of_a_group_rules_out_only_inputs_for_that_group(workspace):
    files = {
        "problem.yaml": PROBLEM,
        "even.sh": "read n; exit $((n % 2))",
        "cases.yaml": "- input: 2",
        "solutions/echo.sh": "read n; echo $n",
    }
    root = workspace({f"problems/p/{name}": text for name, text in files.items()})
    wrong = {"code": "read n; echo $((n == 3 || n == 6 ? 0 : n))", "language": "bash", "seed": 1}
    with api.Judge(root) as j:
        assert j.stress("p", **wrong).counterexample.input == "3\n"
        assert j.stress("p", group="even", **wrong).counterexample.input == "6\n"
