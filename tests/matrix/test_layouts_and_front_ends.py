"""Every layout and format, and every kind of gap, through the command, the API and pytest."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import judge as api
from judge.cli.main import judge as command
from tests.matrix.layouts import (
    FIRST,
    LAYOUTS,
    MAIN,
    MANUAL,
    RIGHT,
    TESTSET,
    WRONG,
    lay_out,
    polygon,
    under,
    write,
)

USABLE = [name for name in LAYOUTS if name != "library checker" or shutil.which("g++")]
SOURCES = pytest.mark.parametrize(("source", "code"), [(RIGHT, 0), (WRONG, 1)], ids=["AC", "WA"])
# For the API, which takes one problem at a time.
ONE_PROBLEM = {
    "two problems in a folder": "b.sh",
    "cpbooster": "B.sh",
    "a contest of folders": "b",
}

PLAIN = FIRST | {"main.sh": RIGHT}
YAML = {"cases.yaml": "- {input: 1, output: 2}", "solutions/main.sh": RIGHT}
SAMPLE = {".timelimit": "5", "data/sample/1.in": "1\n", "data/sample/1.ans": "2\n"}
SAMPLE |= {"submissions/accepted/main.sh": RIGHT}
ICPC = SAMPLE | {"data/secret/1.in": "2\n", "data/secret/1.ans": "4\n"}
POLYGON = {"tests/01": "1\n", "tests/01.a": "2\n", "solutions/main.sh": RIGHT}
TESTS = TESTSET.format("tests", MANUAL)
TPS = LAYOUTS["tps"][1] | {"solution/main.sh": RIGHT}
LISTED = "data: {secret: {data: [{'': gen 1}, {big: gen 2}]}}"
CARGO = "type: Batch\ncases: [{in: 1, out: 2}]\nextend: [{type: SystemTestCases}]"
NO_RUBY = "languages: {ruby: {run: [no-such-ruby, '{source}'], syntax_check: []}}"

# Each row has the files, the name that accepts the gap, and the exit code without it.
GAPS = {
    "an input with no answer": (PLAIN | {"tests/big.in": "7\n"}, "tests/big.in", 2),
    "a deep stray": (PLAIN | {"x/y/2.in": "7\n", "x/y/2.out": "14\n"}, "x", 2),
    "a source with no cases": (
        {"A.sh": RIGHT, "A.in1": "1", "A.ans1": "2", "B.sh": WRONG},
        "B.sh",
        2,
    ),
    "system tests": ({"main.sh": RIGHT, "testcases/main.yml": CARGO}, "SystemTestCases", 2),
    "a stray in a native problem": (YAML | {"tests/2.in": "2\n"}, "tests/*.in", 2),
    "an unknown language": (YAML | {"solutions/a.php": ""}, "*.php", 2),
    "a grader in no language's folder": (YAML | {"include/pyton/a.py": ""}, "include/pyton", 2),
    "a generator that prints nothing": (
        YAML | {"cases.yaml": "- {generate: gen.sh, output: 0}", "gen.sh": ""},
        "gen.sh",
        2,
    ),
    "a missing toolchain": (
        under("problems/p", YAML | {"solutions/a.rb": ""}) | {"judge.yaml": NO_RUBY},
        "ruby",
        3,
    ),
    "a misspelt folder of cases": (
        under("problems/double", YAML) | {"judge.yaml": "", "testcases/dobule/2.in": "2"},
        "testcases/dobule",
        2,
    ),
    "only samples": (SAMPLE, "data/secret", 2),
    "cases that were never generated": (
        ICPC | {"generators/generators.yaml": LISTED},
        "generators/generators.yaml",
        2,
    ),
    "a forbidden name": (ICPC | {"data/secret/a b.in": "3\n"}, "data/secret/a b.in", 2),
    "a VIVA validator": (ICPC | {"input_validators/a.viva": ""}, "*.viva", 2),
    "a validator that is not asked for": (
        ICPC | {"output_validators/a.sh": "exit 43"},
        "output_validators",
        2,
    ),
    "a misspelt rule": (ICPC | {"problem.yaml": "limits: {memroy: 5}"}, "memroy", 2),
    "an unfinished package": (
        under("a", ICPC) | {"b/problem.yaml": "", "b/submissions/.keep": ""},
        "b",
        2,
    ),
    "a testset with other limits": (
        POLYGON | polygon(TESTS + TESTSET.format("big", MANUAL).replace("5000", "9000")),
        "big",
        2,
    ),
    "a Makefile that does more": (TPS | {"gen/Makefile": "all:\n\t./more"}, "gen/Makefile", 2),
    "a manual test that is not listed": (TPS | {"gen/manual/3.in": "3"}, "gen/manual/3.in", 2),
    "a validator in Python 2": (
        LAYOUTS["italian"][1] | {"sol/solution.sh": RIGHT, "gen/valida.py": "print 1"},
        "gen/valida.py",
        2,
    ),
    "a tag for no group": (
        POLYGON
        | polygon(
            TESTS,
            MAIN.replace(
                "</solution>",
                '<extra-tags><extra-tag group="7" tag="accepted"/></extra-tags></solution>',
            ),
        ),
        "extra-tags",
        2,
    ),
}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command, in this process. Gives its exit code and its last line."""
    monkeypatch.chdir(tmp_path)

    def finished(*arguments):
        code = command.main(["run", *map(str, arguments)], standalone_mode=False)
        return code, capsys.readouterr().out.splitlines()[-1]

    return finished


def pytest_outcomes(folder, paths, *options):
    """Runs one pytest on all the paths. Gives the outcomes of the tests under each subfolder."""
    arguments = ["-p", "judge.pytest_plugin", "-rA", "-q", "--tb=no", *options, *map(str, paths)]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--rootdir", str(folder), *arguments],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    outcomes = {}
    for outcome, _, test in (line.partition(" ") for line in done.stdout.splitlines()):
        if outcome in ("PASSED", "FAILED", "ERROR"):
            outcomes.setdefault(test.partition("/")[0], set()).add(outcome)
    return outcomes


@SOURCES
@pytest.mark.parametrize("layout", USABLE)
def test_a_layout_through_the_command_and_the_api(run, tmp_path, layout, source, code):
    path = lay_out(layout, source, tmp_path)
    exit_code, closing = run(path)
    assert (exit_code, closing[0]) == (code, "✗" if code else "✓")
    with api.Judge() as j:
        result = j.run(os.path.join(path, ONE_PROBLEM.get(layout, "")).rstrip("/"))
    assert (result.ok, result.exit_code, result.unused) == (not code, code, ())
    assert result.problems[0].max_score == 100


@SOURCES
def test_every_layout_through_pytest(tmp_path, source, code):
    paths = [lay_out(name, source, tmp_path / f"n{at}") for at, name in enumerate(USABLE)]
    outcomes = pytest_outcomes(tmp_path, paths)
    worst = {name: min(outcomes.get(f"n{at}", {"NONE"})) for at, name in enumerate(USABLE)}
    assert worst == dict.fromkeys(USABLE, "FAILED" if code else "PASSED")


@pytest.mark.parametrize("gap", GAPS)
def test_a_gap_through_the_command_its_reports_and_the_api(run, tmp_path, gap):
    files, name, code = GAPS[gap]
    root = write(tmp_path / "p", files)
    reports = {
        "--json-file": "r.json",
        "--junit": "r.xml",
        "--markdown": "r.md",
        "--html": "r.html",
    }
    flags = [word for pair in reports.items() for word in pair]
    for allowed, wanted in (([], code), ([name], 0)):
        exit_code, closing = run(root, *flags, *(f"--allow-skip={each}" for each in allowed))
        assert (exit_code, closing[0]) == (wanted, "✗" if wanted else "✓")
        report = json.loads((tmp_path / "r.json").read_text())
        assert (report["ok"], report["exit_code"]) == (not wanted, wanted)
        assert [each["allowed"] for each in report["unused"]] == [not wanted]
        assert bool(ElementTree.parse(tmp_path / "r.xml").findall(".//error")) == bool(wanted)
        assert ("## ✅" in (tmp_path / "r.md").read_text()) != bool(wanted)
        assert ('<h1 class="good"' in (tmp_path / "r.html").read_text()) != bool(wanted)
        with api.Judge() as j:
            one = root / "problems/double" if "misspelt folder" in gap else root
            assert j.run(one, allow_skip=allowed).exit_code == wanted
    # The name that the message gives is one that works.
    assert run(root, f"--allow-skip={report['unused'][0]['name']}")[0] == 0


def test_every_gap_through_pytest(tmp_path):
    paths = [write(tmp_path / f"n{at}/p", row[0]) for at, row in enumerate(GAPS.values())]
    names = [f"--judge-allow-skip={row[1]}" for row in GAPS.values()]
    for options, wanted in (([], {"PASSED", "FAILED"}), (names, {"PASSED"})):
        outcomes = pytest_outcomes(tmp_path, paths, *options)
        found = {gap: outcomes.get(f"n{at}") for at, gap in enumerate(GAPS)}
        if not options:  # here the solution's own test is the one that shows it
            found["a generator that prints nothing"] |= {"PASSED"}
        assert found == dict.fromkeys(GAPS, wanted)


@pytest.mark.parametrize("where", ["judge.yaml", "problems/p/problem.yaml"])
def test_a_gap_is_accepted_in_a_file_and_a_failure_still_counts(run, tmp_path, where):
    files = under("problems/p", YAML | {"tests/2.in": "2\n"}) | {"judge.yaml": ""}
    write(tmp_path, files | {"solutions/p/wrong.sh": "echo 3"})
    assert run("p")[0] == 1
    assert run("p", "--solution", "main.sh")[0] == 2
    write(tmp_path, {where: "allow_skip: [tests]"})
    assert run("p", "--solution", "main.sh")[0] == 0


@pytest.mark.parametrize("name", [each for each in USABLE if each not in ONE_PROBLEM])
def test_a_spec_is_inferred_in_every_layout(name, tmp_path):
    with api.Judge() as j:
        inferred = j.spec(lay_out(name, RIGHT, tmp_path)).inferred
    bounds = "1, 2" if inferred.accepted is None else "0, 10**9"  # its validator accepts anything
    assert inferred.text == f"input:\n- N: int({bounds})\n"
