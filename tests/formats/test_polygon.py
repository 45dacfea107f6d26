"""Polygon packages, with tools that speak testlib's protocol."""

import shutil

import pytest

from judge.errors import InvalidInput
from judge.grading.scoring import max_score, score
from judge.model.results import CaseResult
from judge.model.task import NamedFiles
from judge.model.verdict import Verdict

DESCRIPTOR = """<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem short-name="double">
  <names><name language="russian" value="Вдвое"/><name language="english" value="Double"/></names>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>4500</time-limit>
      <memory-limit>268435456</memory-limit>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" group="0" points="0.0" sample="true"/>
        <test method="generated" cmd="gen &quot;2 + 1&quot;" group="low" points="30.0"/>
        <test method="generated" cmd="gen 50" group="each" points="5.0"/>
        <test method="generated" cmd="gen 4 files" from-file="4" group="each" points="15.0"/>
        <test method="generated" cmd="gen 60" group="high" points="50.0"/>
      </tests>
      <groups>
        <group name="0" points="0.0" points-policy="complete-group"/>
        <group name="low" points="30.0" points-policy="complete-group"/>
        <group name="each" points-policy="each-test"/>
        <group name="high" points="50.0" points-policy="complete-group">
          <dependencies><dependency group="low"/></dependencies>
        </group>
      </groups>
    </testset>
  </judging>
  <files>
    <resources><file path="files/limits.py"/></resources>
    <executables><executable><source path="files/gen.py" type="python3"/></executable></executables>
  </files>
  <assets>
    <checker type="testlib"><source path="check.py" type="python.3"/></checker>
    <validators><validator><source path="files/val.py" type="python.3"/></validator></validators>
    <solutions>
      <solution tag="wrong-answer"><source path="solutions/small.py" type="python.3"/></solution>
      <solution tag="main"><source path="solutions/main.py" type="python.3"/></solution>
      <solution tag="rejected"><source path="solutions/big.py" type="python.3"/></solution>
      <solution tag="accepted"><source path="solutions/old.php" type="php.7"/></solution>
      <solution tag="do-not-run"><source path="solutions/big.py" type="python.3"/></solution>
    </solutions>
  </assets>
</problem>
"""
FILES = {
    "tests/01": b"1\r\n",
    "files/limits.py": "MOST = {'0': 1, 'low': 3}\n",
    "files/gen.py": """
        import sys
        target = open(sys.argv[1], "w") if sys.argv[2:] else sys.stdout
        print(sum(map(int, sys.argv[1].split("+"))), file=target, flush=True)
    """,
    "files/val.py": """
        import re, sys, limits
        assert sys.argv[1:4] == ["--testset", "tests", "--group"]
        text = sys.stdin.buffer.read()
        assert re.fullmatch(rb"[0-9]+\\n", text) and int(text) <= limits.MOST.get(sys.argv[4], 99)
    """,
    "check.py": """
        import sys, limits
        sys.exit(open(sys.argv[2]).read().split() != open(sys.argv[3]).read().split())
    """,
    "solutions/main.py": "print(2 * int(input()))",
    "solutions/small.py": "print(2 * int(input()) % 10)",
    "solutions/big.py": "n = int(input()); assert n > 3; print(2 * n)",
    "solutions/old.php": "",
}


def package(*changes):
    text = DESCRIPTOR
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return FILES | {"problem.xml": text.replace("\n", "\r\n").encode()}


def test_a_standard_package_is_generated_and_scored_from_its_zip(tmp_path, tree, outcomes):
    archive = shutil.make_archive(tmp_path / "double-3$linux", "zip", tree(package()))
    assert outcomes("run", archive, "--allow-skip", "php") == {
        "main.py": ("AC", 100),
        "small.py": ("WA", 45),
        "big.py": ("RE", 20),
        "old.php": ("SKIP", 0),
    }


def test_what_the_descriptor_says(read):
    problem = read(package() | {"tests/02": "3\n", "tests/02.a": "6\n"})
    assert (problem.id, problem.title, problem.limits.time_s) == ("double", "Double", 4.5)
    assert [(g.name, g.points, g.all_or_nothing) for g in problem.groups] == [
        ("0", 0, True),
        ("low", 30, True),
        ("each", 20, False),
        ("high", 50, True),
    ]
    assert problem.cases[1].answer.read_text() == "6\n" and problem.cases[2].answer is None
    assert [s.name for s in problem.solutions if s.reference] == ["main.py"]
    assert problem.warnings == ("solutions/big.py: not judged: it is tagged do-not-run",)


@pytest.mark.parametrize(("percent", "total"), [("false", 16), ("true", 4)])
def test_points_from_the_checker(read, percent, total):
    flag = f'<judging treat-points-from-checker-as-percent="{percent}" '
    problem = read(package(("<judging ", flag)))
    results = [CaseResult(case.name, Verdict.AC, points=4) for case in problem.cases]
    assert score(None, problem, results).total == pytest.approx(total)


def test_without_points_it_is_pass_fail(read):
    problem = read(package((' points="', ' unused="')))
    assert ([group.name for group in problem.groups], max_score(problem)) == (["all"], 100)


def test_a_grader_resource_is_built_into_solutions(read):
    grader = '<file for-types="python.*" path="files/limits.py"><assets><asset name="solution"/>'
    problem = read(package(('<file path="files/limits.py"/>', f"{grader}</assets></file>")))
    assert set(problem.solutions[0].program.files) == {"main.py", "limits.py"}


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('input-file=""', 'input-file="../in.txt"', 4, "not a plain file name"),
        ("<judging ", '<judging run-count="2" ', 4, "not supported: a run-count"),
        ("4500", "soon", 6, "must be a number"),
        ("tests/%02d<", "../%02d<", 8, "out of the package"),
        ("tests/%02d<", "tests/%999999999d<", 8, "one %d"),
        ("gen 50", "other 50", 13, "generator 'other'"),
        ('dependency group="low"', 'dependency group="lwo"', 22, "did you mean 'low'"),
        ('"check.py" type="python.3"', '"solutions/old.php" type="php.7"', 32, "in php"),
        ('tag="rejected"', 'tag="slow"', 37, "the tag 'slow'"),
        ("</groups>", "</group>", 24, "invalid XML"),
        ("<problem ", '<!DOCTYPE p [<!ENTITY a "b">]><problem ', 2, "DOCTYPE"),
        ("<names>", "<a>" * 100, 3, "nested"),
    ],
)
def test_refusals(read, old, new, line, cause):
    with pytest.raises(InvalidInput) as refusal:
        read(package((old, new)))
    assert refusal.value.place.line == line and cause in str(refusal.value)


def test_named_files_hold_for_every_test(read):
    problem = read(
        package(('input-file="" output-file=""', 'input-file="a.in" output-file="stdout"'))
    )
    assert {problem.judging_of(case).task for case in problem.cases} == {NamedFiles("a.in")}
