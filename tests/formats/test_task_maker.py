"""Tasks in CMS's Italian layout, and in task-maker's."""

import os
from pathlib import Path

import pytest

import judge as api
from judge.errors import InvalidInput
from judge.model.problem import Generated
from judge.model.task import Batch, NamedFiles, OutputOnly
from tests.helpers import require_toolchain

ORIG = "title: Double\ntime_limit: 5\nmemory_limit: 300\n"
STREAMS = f"{ORIG}infile: ''\noutfile: ''\n"
GEN = """
    # ST: 7 is a comment
    #ST: 0
    #STNAME: first
    #COPY: statement/d.input0.txt

    #ST: 30
    #STNAME: N²
    #STDEP: first
    2 # small
    #ST: 70
    #STDEP: N2
    50   7
"""
RIGHT = "read n; echo $((n * 2))"
SMALL_ONLY = "read n; echo $((n > 9 ? 0 : n * 2))"
ECHOES_OUTCOME = "cat $3"


def task(more=()):
    """None takes a file away."""
    files = {
        "task.yaml.orig": ORIG,
        "gen/GEN": GEN,
        "gen/generator.sh": "echo $1",
        "statement/d.input0.txt": "1\n",
        "sol/solution.sh": RIGHT,
    }
    return {name: each for name, each in (files | dict(more)).items() if each is not None}


def stored(settings, inputs=(1, 2, 3), more=()):
    files = {f"input/input{at}.txt": f"{n}\n" for at, n in enumerate(inputs)}
    files |= {f"output/output{at}.txt": f"{n * 2}\n" for at, n in enumerate(inputs)}
    return {"task.yaml": settings} | files | dict(more)


def members(problem):
    return {group: held for group, held in problem.cases_by_group().items() if held}


def gaps(problem):
    return [each.name for each in problem.unused]


def validator_args(problem):
    return [[each.args[1:] for each in case.judging.validators] for case in problem.cases]


@pytest.fixture(scope="module")
def j():
    with api.Judge() as opened:
        yield opened


@pytest.fixture
def judged(j, tree):
    """Each solution's score, and whether that was expected."""

    def run(files):
        (result,) = j.run(tree(files)).problems
        return {each.name: (each.score, each.as_expected) for each in result.solutions}

    return run


@pytest.mark.parametrize("on_windows", [False, True])
def test_gen_gives_the_cases_and_their_subtasks(tree, read_all, on_windows):
    root = tree(task({"gen/valida.sh": ""}))
    for path in (root / "gen/GEN", root / "task.yaml.orig") if on_windows else ():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().strip().replace(b"\n", b"\r\n"))
    (problem,) = read_all(root)
    assert (problem.title, problem.limits.memory_bytes) == ("Double", 300 << 20)
    assert members(problem) == {"first": [0], "N2": [0, 1], "st3": [0, 1, 2]}
    assert [(c.name, c.sample) for c in problem.cases[:2]] == [("000", True), ("001", False)]
    assert [case.input.args for case in problem.cases[1:]] == [("2",), ("50", "7")]
    assert validator_args(problem) == [[("1",), ("2",), ("3",)], [("2",), ("3",)], [("3",)]]
    assert (problem.judging.task, problem.model, problem.unused) == (Batch(), "solution.sh", ())


def test_cases_gen_declares_its_programs(read):
    listing = """
        : GEN other gen/other.sh
        : GEN default gen/generator.sh N
        : VAL plain gen/plain.sh
        : VAL named gen/named.sh $INPUT $ST_NAME
        : CONSTRAINT 1 <= $N <= 50
        : SUBTASK 12.5 tiny ones
        : VAL named
        : CONSTRAINT $N<3
        : COPY statement/d.input0.txt
        : GEN other
        '9 9'  # not limited, as it has no N
        : SUBTASK 87.5
        : STDEP *
        50
        : RUN other 0
    """
    scripts = {f"gen/{name}.sh": "" for name in ("other", "plain", "named")}
    problem = read(task(scripts | {"gen/cases.gen": listing}))
    calls = [(case.input.program.name, *case.input.args) for case in problem.cases[1:]]
    assert calls == [("other.sh", "9 9"), ("generator.sh", "50"), ("other.sh", "0")]
    assert [(g.name, g.points) for g in problem.groups] == [("tinyones", 12.5), ("st2", 87.5)]
    assert validator_args(problem)[1:3] == [[("tinyones",), ("1",)], [("1",)]]


def test_gen_toml_repeats_includes_and_fills_in_variables(read):
    listing = """
        MAX = 50
        samples = {num = 1, pattern = "statement/d.input$#.txt"}
        [subtask.small]
        score = 30
        MAX = 3
        include = ["samples", "odd"]
        repeat = 2
        testcases = ["$MAX $#"]
        [subtask.full]
        score = 70
        include = ["*"]
        validator_args = "$FILENAME# $MAX"
        [group.spare]
        testcases = [["$MAX", "a b"], {args = "1", group_name = "odd"}]
    """
    more = {"task.toml": "time_limit = 1.5", "gen/gen.toml": listing, "gen/validator.sh": ""}
    problem = read(task(more))
    args = [case.input.args for case in problem.cases[1:]]
    assert args == [("50", "a b"), ("1",), ("3", "3"), ("3", "4")]
    assert members(problem) == {"small": [0, 2, 3, 4], "full": [0, 1, 2, 3, 4]}
    assert validator_args(problem)[0] == [("small",), ("50",)]
    assert (problem.limits.time_s, problem.cases[0].sample) == (1.5, True)


def test_checks_are_expectations(judged):
    said = {
        "holds": "accepted: first N²\n# @check-wrong-answer: st3",
        "zero": "zero: st? */",
        "too-good": "zero: *",
        "too-bad": "accepted: *",
        "other-verdict": "runtime-error: st3",
        "not-partial": "partial-score: N2",
    }
    files = {f"sol/{name}.sh": f"# @check-{text}\n{SMALL_ONLY}" for name, text in said.items()}
    results = judged(task(files | {"sol/old/n³.sh": "echo 0"}))
    assert results.pop("solution.sh") == (100, True)
    assert results.pop("old/n³.sh") == (0, True)
    assert results == {f"{name}.sh": (30, name in ("holds", "zero")) for name in said}


def test_a_validator_opens_the_input_and_an_included_case_must_fit(j, tree):
    files = task({"gen/validator.sh": '[ "$(cat $1)" != 1 ] || [ $2 != 3 ]'})
    with pytest.raises(InvalidInput, match="case 000 is not valid input"):
        j.run(tree(files), solutions="solution.sh")


def test_the_output_in_the_statement_must_be_right(j, tree):
    assert j.run(tree(task({"statement/d.output0.txt": "2\n"}))).ok
    assert j.run(tree({"statement/d.output0.txt": "3\n"})).exit_code == 1


@pytest.mark.parametrize(
    ("scoring", "score"),
    [
        ("", 58),
        ("total_value: 10\nscore_precision: 2", 5.83),
        ("score_type: Sum\nscore_type_parameters: 4", 7),
        ("score_type: GroupMin\nscore_type_parameters: [[40, 2], [60, 1]]", 70),
        ("score_type: GroupMul\nscore_type_parameters: [[80, '00[01]'], [20, '0']]", 12),
        (
            "score_type: GroupThreshold\nscore_type_parameters: [[30, ['000', '001'], 0.5], "
            "{max_score: 70, testcases: ['002'], threshold: 0.9}]",
            30,
        ),
    ],
)
def test_score_types(judged, scoring, score):
    more = {"check/checker.sh": ECHOES_OUTCOME, "sol/a.sh": "cat"}
    assert judged(stored(STREAMS + scoring, (0.25, 0.5, 1), more)) == {"a.sh": (score, True)}


def test_cms_reads_spaced_directives_italian_keys_and_named_files(read):
    more = {"gen/GEN": "# ST: 40\n1\n# COPY: a\n# ST: 60\n3", "sol/a.cpp": ""}
    problem = read(stored("nome_breve: d\nnome: Doppio\ntimeout: 2\nmemlimit: 64", more=more))
    assert members(problem) == {"st1": [0, 1], "st2": [2]}
    assert (problem.title, problem.conventions.task_name) == ("Doppio", "d")
    assert (problem.limits.time_s, problem.limits.memory_bytes) == (2, 64 << 20)
    assert problem.judging.task == NamedFiles("input.txt", "output.txt")
    assert problem.solutions[0].program.standard == "17"


def test_stored_cases_stand_until_what_made_them_changes(tree, read_all):
    root = tree(task(stored("", (1, 2, 50))))

    def is_generated():
        (problem,) = read_all(root)
        assert (problem.cases[2].answer is None) == isinstance(problem.cases[2].input, Generated)
        return problem.cases[2].answer is None

    assert not is_generated()
    tree({"statement/d.input0.txt": "4\n"})
    assert is_generated()
    tree({"statement/d.input0.txt": "1\n"})
    for path in root.glob("input/*"):
        os.utime(path, (0, 0))
    assert is_generated()


def test_a_grader_is_built_with_each_solution_and_is_none_itself(j, tree):
    grader = '#include <stdio.h>\n#include "d.h"\n#ifdef EVAL\n'
    grader += 'int main() { int n; scanf("%d", &n); printf("%d", twice(n)); }\n#endif\n'
    root = tree(stored(STREAMS, more={"sol/grader.c": grader, "sol/d.h": "int twice(int);"}))
    code = '#include "d.h"\nint twice(int n) { return 2 * n; }'
    assert j.submit(root, code=code, language="c").score == 100
    assert not j.load(root).solutions


@pytest.mark.parametrize(
    ("more", "streams"),
    [
        ({}, "std"),
        ({"sol/stub.c": ""}, "fifo"),
        ({"sol/stub.c": "", "task.yaml.orig": "num_processes: 2"}, "std"),
        ({"task.yaml": "num_processes: 2\nuser_io: fifo_io"}, "fifo"),
    ],
)
def test_a_manager_makes_it_a_communication_task(read, more, streams):
    kind = read(stored("num_processes: 2", more={"cor/manager.sh": ""} | more)).judging.task
    assert (kind.manager.program.name, kind.processes, kind.streams) == ("manager.sh", 2, streams)


def test_an_output_only_task_takes_outputs_and_its_programs_use_files(j, tree, read):
    files = {"task.yaml.orig": None, "task.yaml": "output_only: True"}
    files |= {"sol/solution.sh": f"({RIGHT}) <input.txt >output.txt"}
    assert isinstance(read(task(files)).judging.task, OutputOnly)
    handed = tree({"output_000.txt": "2", "output_001.txt": "4", "output_002.txt": "5"}, "mine")
    assert j.submit(tree({}), handed).score == 30


def test_links_to_echo_and_to_a_contest_s_modules(tree, judged):
    tree({"shared.py": "LIMIT = 50"}, "")
    links = {"gen/generator.sh": Path("/bin/echo"), "gen/shared.py": Path("../../shared.py")}
    validator = "import shared\nassert int(input()) <= shared.LIMIT"
    files = task(links | {"gen/GEN": "1\n50", "gen/validator.py": validator})
    assert judged(files) == {"solution.sh": (100, True)}


def test_a_generator_gets_the_files_that_it_or_its_arguments_name(judged):
    files = {"gen/GEN": "att/a", "att/a": "2", "gen/generator.sh": "cat $1 'statement'/*"}
    assert judged(task(files | {"sol/a.sh": "echo 42"}))["a.sh"] == (100, True)


def test_a_generator_may_ask_for_the_name_of_its_folder(j, tree):
    generator = "import os\nname = os.path.basename(os.getcwd())\n"
    files = {"gen/GEN": "x", "gen/generator.sh": None, "testo/pack.tex": "7"}
    files |= {"gen/generator.py": generator + "print(open('testo/' + name + '.tex').read())"}
    assert j.submit(tree(task(files)), code="echo 14", language="bash").ok


def test_an_input_may_be_binary(j, tree):
    root = tree(stored(STREAMS, [2], {"input/input0.txt": b"\xff\xfe\r\n"}))
    assert j.submit(root, code="wc -c", language="bash").ok


def test_python_2_is_used_once_it_has_a_row(tree, j):
    generator = "#!/usr/bin/env python2\nprint(4)"
    root = tree(task({"gen/GEN": "x", "gen/generator.sh": None, "gen/generatore.py": generator}))
    assert j.submit(root, code="echo 8", language="bash").ok
    tree({"judge.yaml": "languages: {python2: {extensions: [.py2], run: [sh, -c, echo 5]}}"})
    assert j.submit(root, code="echo 10", language="bash").ok


@pytest.mark.parametrize(
    ("more", "name"),
    [
        ({"gen/valida.py": "print 1"}, "gen/valida.py"),
        ({"gen/validator": b"\x7fELF"}, "gen/validator"),
        ({"gen/validator.sh": "echo $TM_SUBTASK"}, "gen/validator.sh"),
        ({"gen/validate.sh": ""}, "gen/validate.sh"),
        ({"check/manager.sh": "", "check/checker.sh": ""}, "check/checker.sh"),
        ({"check/check.cpp": ""}, "check/check.cpp"),
        ({"task.yaml.orig": "time_limt: 1"}, "time_limt"),
        ({"sol/a.sh": "# @check-accepted: frist"}, "@check"),
        ({"sol/a.sh": "# @check-acepted: first"}, "@check"),
        ({"sol/a.xyz": ""}, "sol/a.xyz"),
        ({"sol/a.sh": Path("gone.sh")}, "sol/a.sh"),
        ({"input/input3.txt": "9"}, "input/input3.txt"),
    ],
)
def test_what_cannot_be_used_is_a_gap(read, more, name):
    assert gaps(read(task(more))) == [name]


DECLARED = ": GEN default gen/generator.sh N\n: SUBTASK 100\n"
BY_COUNT = "score_type: GroupMin\nscore_type_parameters: "


@pytest.mark.parametrize(
    ("more", "place", "words"),
    [
        ({"gen/generator.sh": None, "gen/generator.py": "print 1"}, "generator.py", "python2"),
        ({"gen/generator.py": ""}, "generator.py", "generator.sh has the same job"),
        ({"gen/generator.sh": None}, "gen/generator", "no such generator"),
        ({"check/checker": b"\x7fELF"}, "check/checker", "compiled, and has no source"),
        ({"check/controller.cpp": ""}, "controller.cpp", "not supported: a controller"),
        ({"sol/solution.sh": None}, "GEN:4", "nothing gives the answer"),
        ({"gen/GEN": "1\n#ST: 5\n2"}, "GEN:1", "before the first subtask"),
        ({"gen/GEN": "#ST: many\n2"}, "GEN:1", "must be a number"),
        ({"gen/GEN": "#ST: 5\n#ST: 5\n2"}, "GEN:1", "has no cases"),
        ({"gen/GEN": "#ST: 5\n#STDEP: x\n2"}, "GEN:2", "no subtask 'x'"),
        ({"gen/GEN": "#COPY: ../secret.in"}, "GEN:1", "not a path inside the task"),
        ({"gen/GEN": "1\n" * 10_001}, "GEN:10001", "over 10,000 cases"),
        ({"gen/cases.gen": DECLARED + ": CONSTRAINT $N < 3\n3"}, "cases.gen:4", "breaks `$N < 3`"),
        ({"gen/cases.gen": DECLARED + ": RUN nobody 1"}, "cases.gen:3", "is not declared"),
        ({"gen/cases.gen": DECLARED + ": COPI a"}, "cases.gen:3", "unknown command"),
        ({"task.toml": "a = \n"}, "task.toml:1", "not valid TOML"),
        ({"task.yaml.orig": BY_COUNT + "[[100, 4]]"}, "orig:2", "do not exist"),
        ({"task.yaml.orig": BY_COUNT + "[[100, '(0*)*1']]"}, "orig:2", "so many repeats"),
        ({"task.yaml.orig": "score_type: Mine"}, "orig:1", "not supported: the score type"),
        ({"task.yaml.orig": "output_only_testcases: 1"}, "orig:1", "BatchAndOutput"),
    ],
)
def test_a_fault_is_named_with_its_place(read, more, place, words):
    with pytest.raises(InvalidInput) as caught:
        read(task(more))
    assert words in caught.value.cause
    assert str(caught.value.place).endswith(place)
    assert caught.value.fix


def test_a_missing_shared_module_is_named(read):
    links = {"gen/graph.py": Path("../../util/graph.py"), "gen/generator.sh": None}
    with pytest.raises(InvalidInput, match="this link leads to no file"):
        read(task(links | {"gen/generator.py": "from graph import *"}))


def test_the_jurys_tools_are_built_with_eval_and_a_validator_may_print_much(judged, session):
    require_toolchain(session, "a.c")
    generator = '#include <stdio.h>\n#ifdef EVAL\nint main() { puts("2"); }\n#endif'
    files = {"gen/GEN": "1", "gen/generator.sh": None, "gen/generator.c": generator}
    files["gen/validator.sh"] = "head -c 70M /dev/zero"
    assert judged(task(files)) == {"solution.sh": (100, True)}


def test_a_model_that_reads_standard_input_is_told_of_the_input_file(judge, tree):
    files = {"task.yaml.orig": None, "task.yaml": ORIG, "gen/GEN": "1"}
    done = judge("run", tree(task(files | {"sol/solution.sh": "read n"})))
    assert done.returncode == 2 and "the input is in input.txt" in done.stderr, done.stderr


def test_a_tool_that_predates_cpp20_is_built_as_cpp17(judged, session):
    require_toolchain(session, "a.cpp")
    generator = '#include <cstdio>\nint main() { int concept = 2; printf("%d\\n", concept); }'
    files = {"gen/GEN": "1", "gen/generator.sh": None, "gen/generator.cpp": generator}
    assert judged(task(files)) == {"solution.sh": (100, True)}
