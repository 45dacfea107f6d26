"""TPS tasks, as sources and as exports for CMS."""

import json
import os
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

import judge as api
from judge.errors import InvalidInput
from judge.execute.session import Session
from judge.formats.detect import read_detected
from judge.formats.workspace.find import find_workspace
from judge.grading.inputs import RejectedInput, prepare_case, prepare_for_new_inputs
from judge.model.problem import Case, Generated
from judge.model.task import Communication, NamedFiles, OutputOnly, TwoSteps
from tests.helpers import require_toolchain

INFO = {"name": "double", "title": "Double", "type": "Batch", "time_limit": 5, "memory_limit": 300}
INFO |= {"has_grader": False, "has_checker": False}
SUBTASKS = {
    "full": {"index": 2, "score": 70},
    "samples": {"index": 0, "score": 0},
    "small": {"index": 1, "score": 30},
}
DATA = """
    @subtask samples
    manual 1.in
    # Shared by both.
    @testset tiny
    gen 2
    @subtask small
    @include samples tiny
    @subtask full
    @include small
    gen "50"
"""
RIGHT = "read n; echo $((n * 2))"
SMALL_ONLY = "read n; echo $((n > 9 ? 0 : n * 2))"
HALVES = 'cmp -s $2 $3 && echo 1 || { [ "$(cat $3)" = half ] && echo 0.33333 || echo 0; }'
USUAL_MAKEFILE = """SOURCES := $(wildcard *.cpp)
FLAGS = -std=gnu++1y -O2 \\
    -DBIG=2  # -Iold
.PHONY: all clean
all: $(SOURCES:%.cpp=%.exe)
clean:
\tls | xargs rm
%.exe: %.cpp testlib.h
\tg++ $(FLAGS) $< -o $@
"""


def sources(more=(), *, solutions=(), subtasks=(), **info):
    """None takes a file or a key of problem.json away."""
    files = {
        "problem.json": json.dumps({k: v for k, v in (INFO | info).items() if v is not None}),
        "subtasks.json": json.dumps({"subtasks": SUBTASKS} | dict(subtasks), indent="\t"),
        "solutions.json": json.dumps({"a.sh": {"verdict": "model_solution"}} | dict(solutions)),
        "solution/a.sh": RIGHT,
        "gen/data": DATA,
        "gen/gen.sh": "echo $1",
        "gen/manual/1.in": "1\n",
    }
    return {name: each for name, each in (files | dict(more)).items() if each is not None}


def exported(more=(), **info):
    given = {"code": "double", "name": "Double", "task_type": "Batch", "time_limit": 5}
    given |= {"memory_limit": 1 << 28}
    given |= {"task_type_params": '{"task_type_parameters_Batch_compilation": "alone"}'}
    files = {
        "problem.json": json.dumps(given | info),
        **{f"tests/{name}.in": f"{n}\n" for name, n in (("0-1", 1), ("1-1", 50))},
        **{f"tests/{name}.out": f"{n}\n" for name, n in (("0-1", 2), ("1-1", 100))},
        "subtasks/00-samples.json": '{"score": 40, "testcases": ["0-1"]}',
        "subtasks/01-full.json": '{"score": 60, "testcases": ["0-1", "1-1"]}',
    }
    return {name: each for name, each in (files | dict(more)).items() if each is not None}


def members(problem):
    return {
        group: [problem.cases[at].name for at in held]
        for group, held in problem.cases_by_group().items()
    }


def gaps(problem):
    return [each.name for each in problem.unused]


@pytest.fixture
def read_all():
    """With the suite's cache, so that gen/data.py needs no new launcher."""
    return lambda path: read_detected(path, find_workspace(path).settings)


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


def test_gen_data_gives_the_cases_and_their_subtasks(read):
    problem = read(
        sources(
            {"gen/data": DATA + "    @testset spare\n    copy ../other.txt"} | {"other.txt": "3"}
        )
    )
    assert (problem.id, problem.title, problem.model) == ("double", "Double", "a.sh")
    assert (problem.limits.time_s, problem.limits.memory_bytes) == (5, 300 << 20)
    assert members(problem) == {
        "samples": ["0-01"],
        "small": ["0-01", "tiny-01"],
        "full": ["0-01", "2-01", "tiny-01"],
        "no subtask": ["spare-01"],
    }
    assert [case.name for case in problem.cases if case.sample] == ["0-01"]
    assert problem.cases[1].input.args == ("50",)
    assert not problem.unused


def test_files_saved_on_windows_give_the_same_task(read, tree, read_all):
    saved = {n: b"\xef\xbb\xbf" + c.replace("\n", "\r\n").encode() for n, c in sources().items()}
    (problem,) = read_all(tree(saved, "windows"))
    assert members(problem) == members(read(sources()))


def test_a_script_prints_the_list_in_place_of_an_old_one(read):
    script = "for name in 'samples', 'small', 'full':\n    print('@subtask', name, '\\ngen 1')"
    problem = read(sources({"gen/data.py": script, "gen/manual/1.in": None}))
    assert members(problem) == {"samples": ["0-01"], "small": ["1-01"], "full": ["2-01"]}


def test_each_verdict_holds_in_each_subtask(judged):
    small = {"small": "correct"}
    solutions = {
        "wa.sh": (SMALL_ONLY, "incorrect", small),
        "passes-small.sh": (SMALL_ONLY, "incorrect", {}),
        "fails-small.sh": ("echo 0", "incorrect", small),
        "not-slow.sh": (SMALL_ONLY, "time_limit", small),
        "crash.sh": ("exit 1", "memory_limit", {}),
        "half.sh": ("echo half", "partially_correct", {}),
        "half-failed.sh": ("echo half", "failed", {}),
        "half-correct.sh": ("echo half", "correct", {}),
        "zero-partial.sh": ("echo 0", "partially_correct", {}),
        "right-failed.sh": (RIGHT, "failed", small),
        "on-samples.sh": (SMALL_ONLY, "incorrect", small | {"samples": "incorrect"}),
    }
    files = {f"solution/{name}": row[0] for name, row in solutions.items()}
    stated = {name: {"verdict": row[1], "except": row[2]} for name, row in solutions.items()}
    files |= {"checker/checker.sh": HALVES, "solution/unlisted.sh": "echo 0"}
    assert judged(sources(files, solutions=stated, has_checker=None)) == {
        "a.sh": (100, True),
        "wa.sh": (30, True),
        "passes-small.sh": (30, False),
        "fails-small.sh": (0, False),
        "not-slow.sh": (30, False),
        "crash.sh": (0, True),
        "half.sh": (33.33, True),
        "half-failed.sh": (33.33, True),
        "half-correct.sh": (33.33, False),
        "zero-partial.sh": (0, False),
        "right-failed.sh": (100, False),
        "on-samples.sh": (30, False),
        "unlisted.sh": (0, True),
    }


def test_in_the_first_tps_a_verdict_need_occur_only_once(judged):
    files = {
        "scripts/templates/run.judge.sh": "",
        "solution/b.sh": SMALL_ONLY,
        "solution/c.sh": RIGHT,
    }
    stated = {name: {"verdict": "incorrect"} for name in ("b.sh", "c.sh")}
    found = judged(sources(files, solutions=stated))
    assert (found["b.sh"], found["c.sh"]) == ((30, True), (100, False))


def test_the_grader_and_the_validators_get_the_header_and_the_footer(j, tree):
    files = {
        "gen/input.header": "secret\r\n",
        "gen/input.footer": "end\n",
        "gen/manual/1.in": b"\xef\xbb\xbf1\r\n",
        "validator/all.sh": 'read a; read n; read b; [ "$a $b" = "secret end" ] && ((n > 0))',
        "grader/py/tester.py": "import double\ninput()\nprint(double.twice(int(input())))",
        "public/py/tester.py": "print(0)",
        "solution/a.sh": None,
        "solution/a.py": "def twice(n): return 2 * n",
        "solutions.json": '{"a.py": {"verdict": "model_solution"}}',
    }
    validators = {"global_validators": ["all.sh"]}
    root = tree(sources(files, subtasks=validators, has_grader=None, grader_name="tester"))
    assert j.submit(root, code="def twice(n): return min(2 * n, 9)", language="python").score == 30
    alone = j.submit(root, code="read a; " + RIGHT, language="bash")
    assert alone.verdict == "CE" and "only solutions in python" in alone.message


@pytest.mark.parametrize(
    "subtasks",
    [
        {"subtask_sensitive_validators": ["v.sh {subtask}"]},
        {"subtasks": SUBTASKS | {"small": {"score": 30, "validators": ["v.sh small"]}}},
    ],
)
def test_an_included_case_must_fit_the_subtask(j, tree, subtasks):
    files = {"validator/v.sh": "read n; [ $1 != small ] || ((n < 2))"}
    with pytest.raises(api.InvalidInput, match="gen/data:5: case tiny-01 does not fit group small"):
        j.submit(tree(sources(files, subtasks=subtasks)), code=RIGHT, language="bash")


STORED = {
    "tests/gen_summary": '# name line command\nS-1 2 manual 1.in\nT-1 5 gen 2\nF-1 10 gen "50"',
    **{f"tests/{name}.{end}": "7\n" for name in ("S-1", "T-1", "F-1") for end in ("in", "out")},
}


def test_stored_tests_stand_until_what_made_them_changes(tree, read_all):
    def generated():
        (problem,) = read_all(root)
        assert not problem.unused
        return {case.name: isinstance(case.input, Generated) for case in problem.cases}

    root = tree(sources(STORED))
    assert generated() == {"F-1": False, "S-1": False, "T-1": False}
    os.utime(root / "tests/T-1.in", (0, 0))
    assert generated() == {"F-1": False, "S-1": False, "T-1": True}
    tree({"gen/data": DATA.replace('"50"', "60")})
    assert generated() == {"0-01": False, "2-01": True, "tiny-01": True}


def test_without_gen_data_the_mapping_lists_the_stored_tests(read):
    mapping = {"tests/mapping": "small S-1\nfull S-1\nfull F-1\n", "gen/data": None}
    problem = read(sources(STORED | mapping | {"gen/manual/1.in": None, "tests/T-1.in": "8"}))
    assert members(problem) == {"small": ["S-1"], "full": ["F-1", "S-1"]}
    assert gaps(problem) == ["tests/T-1.in"]


@pytest.mark.parametrize(
    ("stub", "more", "info", "wanted"),
    [
        ("int main() { /* argv[2] */ }", {}, {}, ("std", False)),
        ('in = fopen(argv[1], "r"); out = fopen(argv[2], "a");', {}, {}, ("fifo", False)),
        ("", {}, {"user_io": "fifo_io"}, ("fifo", False)),
        ("", {"checker/checker.cpp": ""}, {}, ("std", True)),
        (
            "",
            {"checker/checker.cpp": "", "scripts/templates/check_test.sh": ""},
            {},
            ("std", False),
        ),
        (
            "",
            {"checker/checker.cpp": "", "scripts": Path("../tps")},
            {"has_checker": True},
            ("std", True),
        ),
    ],
)
def test_how_a_communication_task_talks_and_is_checked(read, stub, more, info, wanted):
    files = {"grader/manager.cpp": "", "grader/cpp/stub.cpp": stub, "grader/cpp/double.h": ""}
    files |= {"grader/cpp/grader.cpp": ""}
    keys = {"has_grader": None, "has_checker": None, "grader_name": "stub", "num_processes": 2}
    problem = read(sources(files | more, type="Communication", **keys | info))
    task = problem.judging.task
    assert (task.streams, task.checked, task.processes) == (*wanted, 2)
    assert task.opens_in_order == (task.streams == "std")
    assert list(problem.shared_files["cpp"]) == ["stub.cpp", "double.h"]


def test_a_manager_scores_the_solutions_of_an_export(judged):
    manager = """
        import sys
        n = int(input())
        with open(sys.argv[2], "w") as out, open(sys.argv[1]) as back:
            print(n, file=out, flush=True)
            print(float(back.readline() == f"{2 * n}\\n"))
    """
    files = {
        "graders/manager.py": manager,
        "graders/grader.py": "from double import twice\nprint(twice(int(input())))",
        "solutions/model_solution/a.py": "def twice(n): return 2 * n",
        "solutions/incorrect/b.py": "def twice(n): return 2",
    }
    found = judged(exported(files, task_type="Communication", task_type_params=""))
    assert found == {"a.py": (100, True), "b.py": (40, True)}


def test_an_output_only_task_numbers_its_cases_throughout(read):
    problem = read(sources(type="OutputOnly", time_limit=None, memory_limit=None))
    assert problem.judging.task == OutputOnly()
    assert members(problem)["full"] == ["01", "02", "03"]


CPP = {"gen/gen.sh": None, "gen/gen.cpp": '#include "testlib.h"\n'}
LINKED = CPP | {"gen/testlib.h": Path("../../tps/testlib.h")}


def test_a_linked_header_comes_from_the_submodule_or_a_library(tree, read_all):
    root = tree(sources(LINKED))
    with pytest.raises(InvalidInput, match=r"(?s)gen/testlib.h: .*git submodule.*`libraries`"):
        read_all(root)
    tree({"judge.yaml": "libraries: [lib]", "lib/testlib.h": ""}, ".")
    (problem,) = read_all(root)
    assert list(problem.cases[1].input.program.files) == ["gen.cpp"]
    tree({"testlib.h": "// shared"}, "tps")
    (problem,) = read_all(root)
    assert problem.cases[1].input.program.files["testlib.h"] == b"// shared"


def test_the_usual_makefile_gives_the_standard_and_the_macros(read):
    problem = read(sources(CPP | {"gen/Makefile": USUAL_MAKEFILE.encode()}))
    program = problem.cases[1].input.program
    assert (program.standard, program.defines, problem.unused) == ("14", ("BIG=2",), ())


@pytest.mark.parametrize(
    "more",
    [
        "\t./$@ > manual/big.in",
        "\tg++ $< -o $@ && ./$@",
        "FLAGS += -I../shared",
        "include ../rules.mk",
        "gen.exe: gen.cpp graphs.cpp",
        "gen.exe: gen.cpp\n\tg++ -DHARD $< -o $@",
        "gen.exe: FLAGS += -DHARD",
    ],
)
def test_a_makefile_that_does_more_is_a_gap(read, more):
    (gap,) = read(sources(CPP | {"gen/Makefile": (USUAL_MAKEFILE + more).encode()})).unused
    assert gap.name == "gen/Makefile" and f"line {10 + more.count(chr(10))} " in gap.cause


def stating(**entry):
    return sources({"solution/b.sh": RIGHT}, solutions={"b.sh": {"verdict": "correct"} | entry})


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (stating(verdict="corect"), "solutions.json"),
        (stating(**{"except": {"smal": "incorrect"}}), "solutions.json"),
        (stating(exept={"small": "incorrect"}), "solutions.json"),
        (sources(solutions={"b.sh": {"verdict": "correct"}}), "solution/b.sh"),
        (sources({"solution/b.xyz": ""}), "solution/b.xyz"),
        (sources(subtasks={"global_validators": ["v.cpp"]}), "validator/v.cpp"),
        (
            sources({"validator/v.php": ""}, subtasks={"global_validators": ["v.php"]}),
            "validator/v.php",
        ),
        (
            sources({"scripts/templates/pre_compile.sh": "patch"}),
            "scripts/templates/pre_compile.sh",
        ),
        (sources({"tests/extra.in": "1"}), "tests/extra.in"),
        (exported({"solutions/accepted/a.sh": RIGHT}), "solutions/accepted"),
        (exported(dict.fromkeys(["tests/1-1.in", "tests/1-1.out"])), "subtasks/01-full.json"),
        (exported({"tests/more/1.in": "9"}), "tests/more/1.in"),
    ],
)
def test_what_cannot_be_used_is_a_gap(read, files, name):
    assert gaps(read(files)) == [name]


def test_a_solution_in_an_unknown_language_stands_in_the_way_of_success(j, tree):
    files = sources({"solution/b.php": ""}, solutions={"b.php": {"verdict": "correct"}})
    result = j.run(tree(files))
    assert not result.ok and [each.name for each in result.unused] == ["php"]


def test_a_unit_in_pascal_is_built_under_the_tasks_name(j, tree, session):
    require_toolchain(session, "a.pas")
    head = "function twice(n: longint): longint;"
    files = {
        "solution/a.sh": None,
        "solution/a.pas": f"unit double; interface uses graderlib; {head} implementation {head}"
        "begin twice := TWO * n end; end.",
        "grader/pas/graderlib.pas": "unit graderlib; interface {$ifdef EVAL} const TWO = 2; "
        "{$endif} implementation end.",
        "grader/pas/grader.pas": "uses double; var n: longint; begin read(n); write(twice(n)) end.",
        "solutions.json": '{"a.pas": {"verdict": "model_solution"}}',
    }
    result = j.run(tree(sources(files, has_grader=True)))
    assert result.ok and result.problems[0].solutions[0].score == 100


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (sources({"problem.json": '{\n"name": "a",\n}'}), "problem.json:3: this is not JSON"),
        (sources({"problem.json": "[" * 100_000}), "nested too deeply"),
        (sources(time_limit=None), 'problem.json:1: "time_limit" is missing'),
        (sources(name="../a"), "cannot be the name"),
        (sources(type="Notice"), "not supported: the task type 'Notice'"),
        (sources(score_type="GroupSum"), "not supported: the score type 'GroupSum'"),
        (sources(has_manager=True), "not supported: .*has_manager"),
        (sources(has_grader=None), 'no grader\n.*"has_grader": false'),
        (sources(has_checker=None), 'no checker\n.*"has_checker": false'),
        (sources({"solutions.json": "{}"}), "model_solution, and there is none"),
        (stating(verdict="model_solution"), "both a.sh and b.sh"),
        (sources({"gen/data": "gen 1"}), "data:1: `gen 1` is in no set"),
        (sources({"gen/data": "@subtask full\n@include smal"}), "data:2: @include names 'smal'"),
        (sources({"gen/data": "@subtask ful\ngen 1"}), "data:1: .*\n.*did you mean 'full'"),
        (sources({"gen/data": "@subtask full\ngen 1"}), "subtasks.json:11: .*'small' has no tests"),
        (sources({"gen/data": "@subtask full\ngne 1"}), "data:2: `gne 1` needs gen/gne.cpp"),
        (sources({"gen/data": "@subtask full\ngen '1"}), "data:2: cannot split"),
        (sources({"gen/data": "@subtask full\ngen 1\n@testset 0\ngen 2"}), "data:4: .*'0-01'"),
        (sources({"gen/data": "@testset a\ncopy ../../x.txt", "../x.txt": ""}), "leads out"),
        (sources({"gen/data.py": "1 / 0"}), "(?s)data.py: this script.*ZeroDivisionError"),
        (sources({"gen/gen.sh": "./a.exe | sort", "gen/a.cpp": ""}), "gen.sh starts a.exe"),
        (exported(task_type="BatchAndOutput"), "not supported: .*'BatchAndOutput'"),
        (exported(task_type_params=""), "with a grader, and there is none"),
        (exported(memory_limit=256), "memory_limit must be at least"),
        (exported({"tests/0-1.in": None}), "00-samples.json:1: this subtask has no tests"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_broken_task_is_refused_with_its_place(read, files, said):
    with pytest.raises(InvalidInput, match=said):
        read(files)


def test_a_folder_of_an_export_says_what_must_happen_somewhere(judged):
    solutions = {
        "correct/a.sh": RIGHT,
        "correct/small.sh": SMALL_ONLY,
        "incorrect/small.sh": SMALL_ONLY,
        "incorrect/right.sh": RIGHT,
        "runtime_error/wrong.sh": SMALL_ONLY,
        "partially_correct/part.sh": SMALL_ONLY,
        "failed/passes.sh": RIGHT,
        "model-solution.sh": SMALL_ONLY,
        "loose.sh": SMALL_ONLY,
    }
    assert judged(exported({f"solutions/{name}": each for name, each in solutions.items()})) == {
        "a.sh": (100, True),
        "correct/small.sh": (40, False),
        "incorrect/small.sh": (40, True),
        "right.sh": (100, False),
        "wrong.sh": (40, False),
        "part.sh": (40, True),
        "passes.sh": (100, False),
        "model-solution.sh": (40, False),
        "loose.sh": (40, True),
    }


def test_an_export_is_scored_as_the_loader_of_cms_reads_it(tree, read_all, tmp_path):
    files = {
        "subtasks/00-samples.json": '{"score": 12.5, "testcases": ["0-1"]}',
        "tests/0-10.in": "",
    }
    tree(exported(files | {"tests/0-10.out": ""}), "zipped/double")
    (problem,) = read_all(Path(shutil.make_archive(tmp_path / "x-CMS", "zip", tmp_path / "zipped")))
    assert (problem.id, problem.groups[0].points) == ("double", 12)
    assert members(problem)["samples"] == ["0-1", "0-10"]
    assert len(problem.warnings) == 3


def test_an_export_with_no_subtasks_sums_its_cases(judged):
    files = dict.fromkeys(("subtasks/00-samples.json", "subtasks/01-full.json"))
    assert judged(exported(files | {"solutions/failed/a.sh": SMALL_ONLY})) == {"a.sh": (50, True)}


@pytest.mark.parametrize(
    ("kind", "parameters", "wanted"),
    [
        ("batch", '{"task_type_parameters_Batch_io_0_inputfile": "a.in"}', NamedFiles("a.in")),
        ("Batch", ["grader", ["", "a.out"], "diff"], NamedFiles(None, "a.out")),
        ("TwoSteps", "", TwoSteps()),
        ("Communication", '{"task_type_parameters_Communication_num_processes": 3}', (3, "std")),
        ("Communication", [2, "stub", "fifo_io"], (2, "fifo")),
    ],
)
def test_both_versions_of_the_parameters(read, kind, parameters, wanted):
    files = {"graders/grader.cpp": "", "graders/manager.cpp": ""}
    problem = read(exported(files, task_type=kind, task_type_params=parameters))
    task = problem.judging.task
    assert ((task.processes, task.streams) if isinstance(task, Communication) else task) == wanted
    assert list(problem.shared_files["cpp"]) == ["grader.cpp"]


def test_a_new_input_must_fit_the_last_subtask(tree, read_all):
    files = {"validator/v.sh": "read n; ((n != 0))"}
    root = tree(sources(files, subtasks={"subtask_sensitive_validators": ["v.sh {subtask}"]}))
    with Session(find_workspace(root).settings) as session:
        problem = prepare_for_new_inputs(session, *read_all(root))
        assert prepare_case(session, problem, Case("new", b"1\n")).data == b"1\n"
        with pytest.raises(RejectedInput):
            prepare_case(session, problem, Case("new", b"0\n"))


def test_an_export_says_why_a_correct_solution_may_fail(judge, tree):
    done = judge("run", tree(exported({"solutions/correct/small.sh": SMALL_ONLY})))
    assert done.returncode == 1 and "solutions/partially_correct" in done.stdout


def test_a_generator_has_a_time_limit_of_its_own(read, session):
    problem = read(sources({"gen/gen.sh": "while ((SECONDS < 9)); do :; done"}))
    case = problem.cases[-1]
    assert case.input.time_s == 900
    with pytest.raises(api.MachineError, match="limit of 50 ms"):
        prepare_case(session, problem, replace(case, input=replace(case.input, time_s=0.05)))


def test_audit_counts_the_correct_solutions_beside_the_model(j, tree):
    """They check its answers, and the time limit must leave room for them too."""
    slower = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; " + RIGHT
    files = sources({"solution/b.sh": slower}, solutions={"b.sh": {"verdict": "correct"}})
    found = j.audit(tree(files), time=900)
    assert found.time_limit.slowest.solution == "b.sh"
    assert "answer" not in [each.kind for each in found.findings]
