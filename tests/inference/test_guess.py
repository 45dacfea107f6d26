"""What is guessed from the cases alone, and from the cases and a statement."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.inference.drawing import SMALL_SIZES, draw
from judge.inference.guess import guess_spec
from judge.spec import Violation
from judge.statement.from_html import html_to_markdown
from tests.spec.specs import SPECS, spec_of


def guess(cases, statement="", answers=None, accepts=None):
    """A `/` in a case is a line break."""
    inputs = [(each.replace("/", "\n") + "\n").encode() for each in cases]
    answered = dict(zip(inputs, answers or [None] * len(inputs), strict=True))
    return guess_spec(answered, statement, accepts)


def text_of(found):
    return json.dumps(found.nodes, ensure_ascii=False).replace('\\"', "'").replace('"', "")


def allows(found, case):
    try:
        found.spec.read(case.replace("/", "\n").encode())
    except Violation:
        return False
    return True


# The cases, another input that the guess must allow, and inputs that it must not.
SHOWN = {
    "a list": (["4/3 1 3 9", "2/5 2"], "3/9 9 1", ["3/9 9 10", "3/0 1 1", "5/1 1 1 1 1", "3/1 2"]),
    "a grader's secret": (
        ["c0ffee-5ecret-deadbeef/3", "c0ffee-5ecret-deadbeef/9"],
        "c0ffee-5ecret-deadbeef/5",
        ["c0ffee-5ecret-beefdead/5"],
    ),
    "the same long string twice": (["a" * 19 + "b/3", "a" * 19 + "b/9"], "ab" * 10 + "/5", ["b/5"]),
    "one fewer": (["4/3 1 3", "3/5 2"], "3/1 1", ["3/1 1 1"]),
    "sorted": (["5/1 3 3 8 9", "3/2 2 7"], "3/1 9 9", ["3/9 1 9"]),
    "distinct": (["5/7 3 1 8 9", "3/4 2 7"], "3/9 1 8", ["3/8 1 8"]),
    "a permutation": (["5/3 1 2 5 4", "3/2 1 3"], "4/4 3 1 2", ["3/1 2 4", "3/1 1 2"]),
    "a tree": (["5/2 1/1 3/3 4/5 3", "2/1 2"], "3/3 2/1 3", ["4/1 2/2 1/3 4", "3/1 2/3 3"]),
    "parents": (["6/1 1 2 2 1", "3/1 2"], "4/1 2 1", ["4/1 3 1"]),
    "a graph": (
        ["5 3/1 2 5/3 2 7/5 4 1", "3 3/1 2 9/2 3 4/3 1 4"],
        "4 3/4 1 9/2 1 1/2 4 1",
        ["4 3/1 1 9/2 1 1/2 4 1", "4 3/1 2 9/2 1 1/2 4 1", "4 3/5 1 9/2 1 1/2 4 1"],
    ),
    "a maze": (["3 4/S..#/.#../...G", "2 2/S#/#G"], "2 3/G#./..S", ["2 3/G#./...", "2 2/SG./..."]),
    "digits": (["3 4/1011/1110/1111", "2 4/1001/1101"], "2 4/0000/0001", ["2 4/1201/1101"]),
    "a matrix": (["2 3/1 5 5/2 1 9", "3 2/1 1/2 2/7 3"], "2 2/9 9/1 1", ["2 2/9 9 9/1 1 1"]),
    "tests": (["3/3/2 1 2/1/5/4/-1 7 2 2"], "1/2/7 -1", ["1/2/7", "4/1/1/1/1/1/1/1/1"]),
    "tests of edges": (["2/3 2/1 1 3/2 1/2 3/4 1/9 8 8 6/1 4"], "1/3 1/9 1 1/3 1", ["1/3 1/9 1 1"]),
    "queries": (
        ["5 4/1 5 2 4 4/1 2 4/2 3 90/1 1 5/2 5 70", "4 2/7 7 1 2/2 1 60/1 3 3"],
        "4 1/1 1 1 1/2 4 80",
        ["4 1/1 1 1 1/1 3 80", "4 1/1 1 1 1/1 3 2", "4 1/1 1 1 1/3 1 2"],
    ),
    "commands": (["5/add 3/add 9/ask/del 3/ask"], "2/ask/add 4", ["1/ask 3", "1/pop"]),
    "own lengths": (["3/2 7 7/1 4/3 9 1 1", "2/1 2/2 5 3"], "2/2 1 1/1 9", ["2/2 1/1 9"]),
    "to a last line": (["3 2/1 4/5 1/0 0", "3 2/3 2/0 0"], "5 4/0 0", ["5 4"]),
    "to the end": (["3 2/1 4/5 1", "3 2/3 2"], "5 4", ["5 4/1"]),
    "a string": (["abacaba", "ccb"], "bbbb", ["abd", "ab"]),
    "brackets": (["(())()", "()"], "(())", [")(", "(()"]),
    "a time": (["12:30", "09:05"], "10:07", ["9:07", "10:70"]),
    "decimals": (
        ["2/0.5 1.25/2 0.75", "3/1.5 0.1/1.5 0.1/0.5 3"],
        "2/1.1 2.25/0.6 1",
        ["2/a 1/1 1"],
    ),
    "names": (
        ["2 1/ann/bo/bo ann", "3 2/bo/ob/nab/ob bo/bo nab"],
        "2 1/ab/oo/oo ab",
        ["2 1/ab/oo/oo bb"],
    ),
}


@pytest.mark.parametrize("name", SHOWN)
def test_the_guess_keeps_to_what_the_cases_show(name):
    cases, allowed, forbidden = SHOWN[name]
    found = guess(cases)
    assert allows(found, allowed), text_of(found)
    assert [each for each in forbidden if allows(found, each)] == [], text_of(found)
    assert not found.uses_statement


def test_rounds_with_an_answer_each_are_tests_and_may_stand_alone():
    case = ["4/1 2/3 4/5 9/7 8"]
    assert allows(guess(case, answers=[b"3\n7\n14\n15\n"]), "1/3 5")
    assert not allows(guess(case, answers=[b"39\n"]), "1/3 5")


@pytest.mark.parametrize("cases", [["1 2 3/4 5", "1/7 7 7 7 1/3 3"], []])
def test_no_guess_is_better_than_one_that_reads_anything(cases):
    assert guess(cases) is None


def test_a_large_case_corrects_what_the_small_ones_suggest():
    large = "2000 3/" + " ".join(["0.5"] * 2000) + "/1 2/2 1/1 2"
    found = guess(["2 2/1 2/1 2/2 1", "1 1/1/1 1", large])
    assert allows(found, large) and allows(found, "3 1/0.5 1.5 2/2 1")


ARRAY = "[{n: int(1, 2 * 10**5), k: int(1, n)}, {a: ints(n, -10**9, 10**9)}]"
STATEMENTS = {
    "TeX": r"""## Input
The first line has $n$ and $k$ ($1 \le k \le n \le 2 \cdot 10^{5}$).
The second has $a_1, a_2, \ldots, a_n$, where $|a_i| \leq 10^9$. If $a_i < 0$, it is a debt.
## Scoring
For 30 points, $n \le 100$.""",
    "plain": """Input

Line 1: n and k (1 ≤ n ≤ 2×10⁵, 1 <= k <= n). Line 2: n integers a_i (-1e9 ≤ a_i ≤ 1e9).""",
    "code spans": "Given `n`, `k` and `a`.\n\nConstraints:\n\n- `1 <= k <= n <= 2 * 10^5`\n"
    "- `-10^9 <= a[i] <= 10^9`",
    "French": r"""## Entrée
- Une ligne avec $n$ et $k$ ($1 \leq n \leq 2 \times 10^5$, $1 \leq k \leq n$).
- Une ligne avec $n$ entiers $a_i$ ($-10^9 \leq a_i \leq 10^9$).""",
    "HTML": html_to_markdown(
        "<h3>Constraints</h3><ul><li><var>1 \\leq k \\leq n \\leq 2\\times 10^5</var></li>"
        "<li>-10<sup>9</sup> &le; a<sub>i</sub> &le; 10<sup>9</sup></li></ul><h3>Input</h3>"
        "<pre><var>n</var> <var>k</var>\n<var>a_1</var> <var>\\ldots</var> <var>a_n</var></pre>",
        None,
    ),
}


@pytest.mark.parametrize("form", STATEMENTS)
def test_a_statement_gives_the_names_and_bounds_in_any_form(form):
    found = guess(["3 2/1 2 4"], STATEMENTS[form])
    assert text_of(found) == ARRAY and found.uses_statement


N = "## Input\nThe first line has $n$ ($1 \\le n \\le 100\\,000$). "
SAID = [
    (
        "3/1 2 4",
        N + "Then come $n$ distinct integers between $1$ and $500$.",
        "1, 500, distinct=True",
    ),
    (
        "3/1 2 4",
        N + "Then $n$ integers $0 < a_1 < a_2 < \\dots < a_n < 99$.",
        "98, distinct=True, sorted",
    ),
    (
        "3/1 2 4",
        N + "Then $a_i$ ($1 \\le a_i \\le 9$), not necessarily distinct.",
        "ints(n, 1, 9)}",
    ),
    (
        "3/1 2/2 3",
        N + "Each of the next $n-1$ lines has $u$, $v$ ($1 \\le u,v \\le n$), an edge of a tree.",
        "tree(n)",
    ),
    ("3/aba", N + "Then comes a string of $n$ lowercase letters.", "string(n, n, 'a-z')"),
    ("2/U/U", N + "Then $n$ lines, each `U`, `D` or `L`.", "words(n, 'D', 'L', 'U', lines=True)"),
    (
        "1/2",
        N + "Then $n$ real numbers $x$ ($0 < x \\le 5$) with at most 2 decimals.",
        "decimals(n, 0.01, 5, places=2",
    ),
    ("1 2/3 4/5 6", "## Input\nPairs of integers, until the end of the file.", "until: EOF"),
    (
        "3",
        "## Input\n$n$\n## Constraints\n$1 \\le n \\le 900$\n\n"
        "|Group|Bound|\n|-|-|\n|1|$n \\le 5$|",
        "int(1, 900)",
    ),
    ("2/2 1", N + "Then $a_i$ ($1 \\le a_i \\le n$, $a_i \\ne i$).", "a[at] != at + 1"),
    ("3 2", "## Input\nPositive integers $l$ and $w$, both at most $30$.", "w: int(1, 30)"),
    ("3/123/331/212", N + "Then $n$ lines of length $n$.", "chars(n, n, '123')"),
    ("2/0.25 3", N + "Then $n$ reals.", "places=2, trim=True"),
    ("4", N + "It is guaranteed that $n$ is even.", "require: n % 2 == 0"),
    (
        "2/1/5/2/3 3",
        "Input\n\nFirst $$$t$$$ ($$$1 \\le t \\le 10^4$$$). Each test has "
        "$$$n$$$ ($$$1 \\le n \\le 10^5$$$) and $$$n$$$ integers. "
        "The sum of $$$n$$$ over all tests does not exceed $$$10^5$$$.",
        "{require: sum(n) <= 10**5}",
    ),
]


@pytest.mark.parametrize(("case", "statement", "wanted"), SAID)
def test_a_statement_gives_promises(case, statement, wanted):
    assert wanted in text_of(guess([case], statement))


def test_a_statement_tells_equal_counts_apart():
    said = "## Input\n$n$ and $m$ ($1 \\le n, m \\le 9$). Then ${}$ lines with ${}$ integers each."
    for rows, columns in ("nm", "mn"):
        assert f"grid({rows}, {columns}," in text_of(
            guess(["2 2/5 6/6 6"], said.format(rows, columns))
        )


def test_a_bound_that_a_case_breaks_is_not_believed():
    found = guess(["3/1 2 40"], N + "Then $n$ integers $a_i$ ($1 \\le a_i \\le 9$).")
    assert allows(found, "2/40 1") and not allows(found, "2/41 1")


def numbers(given):
    return [list(map(int, line.split())) for line in given.decode().splitlines()]


def test_validators_add_a_promise_that_the_statement_leaves_out():
    def accepts(given):
        (size,), items = numbers(given)
        return size >= 2 and items == sorted(items)

    statement = N + "Then $n$ integers $a_i$ ($1 \\le a_i \\le 900$)."
    found = guess(["3/1 2 4", "2/7 7"], statement, accepts=accepts)
    assert "sorted=True" in text_of(found) and found.accepted == (12, 12)
    assert not allows(found, "1/5") and allows(found, "4/1 1 900 900")


def test_validators_take_away_what_held_by_chance_and_widen_the_bounds():
    def accepts(given):
        (size,), items = numbers(given)
        return 1 <= size <= 100 and all(0 <= each <= 1000 for each in items)

    found = guess(["4/3 5 8 9", "3/4 6 7"], accepts=accepts)
    assert text_of(found) == "[{N: int(1, 100)}, {A: ints(N, 0, 1000)}]"


@pytest.mark.parametrize("name", SPECS)
def test_whatever_is_guessed_reads_its_cases_and_its_own_draws(name):
    spec = spec_of(SPECS[name])
    cases = [given for number in range(3) if (given := draw(spec, number, 4))]
    if found := guess_spec(dict.fromkeys(cases)):
        drawn = (draw(found.spec, number, size) for number, size in enumerate(SMALL_SIZES))
        for each in (*cases, *filter(None, drawn)):
            found.spec.read(each)


PIECES = [
    *("## Input\n", "## Constraints\n", " lines ", " integers ", " at most ", " between ", " and "),
    *("$", "`", "n", "a_i", "a_{i,", "m", "1", "10^{9}", "10^", "0", "-", "|", "(", ")", "{", "}"),
    *(
        "\\le ",
        "<",
        "\\ne ",
        ",",
        "\\frac",
        "\\ldots",
        "\\sum ",
        "/",
        " real ",
        "sum of ",
        "[",
        ". ",
    ),
    *("$1 \\le n \\le 9$", "$0 < a_i < n/0$", "$n \\le 9^{9^9}$", "$m \\le 0.5$", "class", "⟦"),
]
TOKENS = st.sampled_from(["0", "1", "2", "3", "-1", "0.5", "007", "ab", "é", '"', "a-\\", "9" * 30])
CASES = st.lists(st.lists(TOKENS, max_size=3).map(" ".join), max_size=4).map("\n".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(CASES, min_size=1, max_size=2), st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_gives_a_guess_that_fits_or_none(cases, pieces):
    inputs = [each.encode() for each in cases]
    if found := guess_spec(dict.fromkeys(inputs), "".join(pieces)):
        for each in inputs:
            found.spec.read(each)
