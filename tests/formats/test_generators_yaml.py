"""ICPC packages whose cases are listed in BAPCtools' generators.yaml."""

import os
from pathlib import Path

import pytest

import judge as api
from judge.errors import InvalidInput

RIGHT = "read n; echo $((n * 2))"


def package(listing, more=()):
    return {
        "problem.yaml": "problem_format_version: 2025-09\nconstants: {N: 10}",
        ".timelimit": "5",
        "generators/generators.yaml": listing,
        "generators/gen.py": "",
        "generators/gen.sh": "echo $1",
        "submissions/accepted/a.sh": RIGHT,
    } | dict(more)


def secret(entries, more=()):
    return package(f"data: {{secret: {{data: {entries}}}}}", more)


@pytest.fixture(scope="module")
def j():
    with api.Judge() as opened:
        yield opened


@pytest.fixture
def made(j, tree, tmp_path):
    """Each case's input and answer, as `generate` writes them."""

    def generate(files):
        result = j.generate(tree(files), tmp_path / "made")
        assert result.ok
        return {c.name: (c.input.read_text(), c.answer.read_text()) for c in result.cases}

    return generate


def test_names_and_seeds_are_those_of_bapctools(read):
    listing = """
        data:
          secret:
            data:
              - big: {generate: 'gen.py {{N}} {seed}', count: 2}
              - hard:
                  random_salt: 'gen.py '
                  data: {plain: 'gen.py {name}', again: {generate: 'gen.py {count}', count: 9..=10}}
              - ~: {generate: 'gen.py {count}', count: [7, 30, 1, 2, 3, 4, 5]}
          sample:
            data: [{'': {in: 1}}]
    """
    cases = {case.name: case.input for case in read(package(listing)).cases}
    assert list(cases)[:5] == [
        *("sample/01", "secret/02-big-1", "secret/03-big-2"),
        *("secret/04-7", "secret/05-30"),
    ]
    assert cases["sample/01"] == b"1\n"
    assert cases["secret/02-big-1"].args == ("10", "1481847763")
    assert cases["secret/03-big-2"].args == ("10", "986526196")
    assert cases["secret/1-hard/again-09"].args == ("9",)
    assert cases["secret/1-hard/plain"].args == ("testcase",)


def test_each_way_to_give_an_input_and_an_answer(made):
    listing = """
        solution: /generators/triple.sh
        data:
          secret:
            data:
              printed: gen.sh 2
              written: writes.sh
              copied: {copy: manual/x}
              overlaid: {copy: manual/x, ans: typed}
              stored:
              joined: both
              retried: {generate: 'odd.sh {seed}', retries: 2, solution: /submissions/accepted/a.sh}
        generators:
          both: [main.py, parts/lib.py]
    """
    more = {
        "generators/triple.sh": "read n; echo $((n * 3))",
        "generators/writes.sh": "echo 3 >testcase.in; echo own >testcase.ans",
        "generators/odd.sh": "[ $(($1 % 2)) = 1 ] && echo 7",
        "generators/main.py": "import lib",
        "generators/parts/lib.py": "print(6)",
        "generators/manual/x": (4, "kept"),
        "data/secret/stored.in": "5\n",
    }
    assert made(package(listing, more)) == {
        "secret/printed": ("2\n", "6\n"),
        "secret/written": ("3\n", "own\n"),
        "secret/copied": ("4\n", "kept\n"),
        "secret/overlaid": ("4\n", "typed\n"),
        "secret/stored": ("5\n", "15\n"),
        "secret/joined": ("6\n", "18\n"),
        "secret/retried": ("7\n", "14\n"),
    }


def test_groups_includes_and_tests_of_the_validators(j, tree):
    listing = """
        data:
          invalid_input: {data: {big: gen.sh 11}}
          invalid_output: {data: {off: {in: 1, ans: 2, out: 3}}}
          secret:
            test_group.yaml: {input_validator_args: ['{{N}}']}
            data:
              a: {test_group.yaml: {max_score: 30}, data: {one: gen.sh 1}}
              b: {test_group.yaml: {max_score: 70}, include: [a], data: {two: gen.sh 2}}
    """
    more = {
        "problem.yaml": "problem_format_version: 2025-09\ntype: scoring\nconstants: {N: 10}",
        "input_validators/v.sh": "read n; [ $n -le ${1:-10} ] && exit 42; exit 43",
        "submissions/wrong_answer/b.sh": "echo 2",
        "submissions/wrong_answer/c.sh": "echo 4",
    }
    root = tree(package(listing, more))
    result = j.run(root)
    assert result.ok
    assert [each.score for each in result.problems[0].solutions] == [100, 30, 0]
    tree({"generators/generators.yaml": listing.replace("gen.sh 11", "gen.sh 9")})
    assert j.run(root).exit_code == 1


def test_match_is_checked(j, tree):
    entry = "{a: {generate: gen.sh 21, match: {in: '^21$', ans: [%s]}}}"
    solution = "solution: /submissions/accepted/a.sh\ndata: {secret: {data: %s}}"
    assert j.run(tree(package(solution % (entry % "'4'")))).ok
    with pytest.raises(InvalidInput, match="no match for 5"):
        j.run(tree(package(solution % (entry % "'4', '5'"))))


def test_a_validator_that_is_linked_as_a_generator_is_told_so(made):
    source = """
        extern "C" int puts(const char *);
        struct text { const char *is; bool find(const char *start) { return *is == *start; } };
        const char *generate_binary_substring = "generat";
        text string(const char *is) { return {is}; }
        int main(int, char **argv) {
            if (!string(argv[0]).find(generate_binary_substring)) return 42;
            puts(argv[1]);
        }
    """
    more = {"input_validators/v/v.cpp": source, "generators/v": Path("../input_validators/v")}
    assert made(secret("{a: v 4}", more)) == {"secret/a": ("4\n", "8\n")}


def test_nothing_is_generated_while_data_holds_every_case(read):
    problem = read(secret("[{big: gen.sh 1}]", {"data/secret/007-big": (5, 10)}))
    assert [(case.name, case.input.name) for case in problem.cases] == [
        ("secret/007-big", "007-big.in")
    ]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("gone.py", "there is no file generators/gone.py"),
        ("{copy: gone}", "there is no file generators/gone.in"),
        ("{copy: ../../x}", "not a path inside the package"),
        ("gen.ml", "the language of the generator"),
        ("~", "data/ lacks secret/b.in"),
        ("{include: [nobody]}", "no earlier case or group"),
        ("{generate: gen.sh, count: 1..=9999999999}", "count must give from 1 to 1,000"),
    ],
)
def test_what_cannot_be_made_is_a_gap_or_else_an_error(read, entry, words):
    with pytest.raises(InvalidInput, match=words):
        read(secret(f"{{b: {entry}}}", {"generators/gen.ml": ""}))
    (gap,) = read({"data/secret/a": (1, 2)}).unused
    assert (gap.name, gap.kind) == ("generators/generators.yaml", "case")
    assert words in gap.cause


def test_cases_outside_sample_and_secret_are_a_gap(read):
    problem = read(package("data: {secret: {data: {a: gen.sh}}, secert: {data: {b: gen.sh}}}"))
    assert ([c.name for c in problem.cases], problem.unused[0].name) == (["secret/a"], "secert")


def test_a_submit_answer_problem_takes_outputs_and_programs(j, tree):
    files = {
        "problem.yaml": "problem_format_version: 2025-09\ntype: [pass-fail, submit-answer]",
        "data/secret/1": (1, 2),
        "data/secret/2": (2, 4),
        "submissions/accepted/a.sh": RIGHT,
        "submissions/accepted/files/1.ans": "2",
        "submissions/accepted/files/2.ans": "4",
        "submissions/wrong_answer/1.ans": "2",
    }
    result = j.run(root := tree(files))
    assert (result.ok, len(result.problems[0].solutions)) == (True, 3)
    assert j.submit(root, root / "submissions/accepted/files").score == 100


@pytest.mark.parametrize("changed", ["generators.yaml", "gen.sh", None])
def test_stored_cases_are_not_trusted_after_a_change_to_their_generators(j, tree, changed):
    files = {"data/secret/big": (1, 2), "submissions/accepted/small.sh": "echo 2"}
    root = tree(secret("{big: gen.sh 50}", files))
    for path in root.rglob("*"):
        if path.name != changed:
            os.utime(path, (1e9, 1e9))
    assert j.run(root).ok is (changed is None)
