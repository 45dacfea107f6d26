"""A file that looks like a case is judged, or named in a warning, in every format."""

import re
from pathlib import Path

import pytest

from judge.errors import InvalidInput
from judge.formats import unread_cases
from judge.formats.load import load_problem
from judge.formats.workspace.find import find_workspace
from judge.model.problem import SetterWarning

XML = """<problem><judging><testset name="tests">
<time-limit>1000</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern>
<answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test method="manual"/></tests></testset></judging></problem>"""
FORMATS = {
    "plain": {"1": (1, 1)},
    "yaml": {"cases.yaml": "- {input: 1, output: 1}"},
    "icpc": {"data/secret/1": (1, 1), ".timelimit": "1"},
    "polygon": {"problem.xml": XML, "tests/01": "1\n", "tests/01.a": "1\n"},
}
STRAYS = (
    "old/2.in",
    "a/b/c/2.IN",
    "test/2.ans",
    "2.out",
    "2.in.txt",
    "input2.txt",
    "more/in/2.txt",
    "tests/02",
    "tests/02.a",
    "big.in.3",
)
CLUTTER = ("a.out", "lib/MANIFEST.in", "notes.txt", "input.txt", "1.in~", ".git/2.in", "README.md")


@pytest.fixture
def load(tmp_path, tree):
    return lambda files: load_problem(str(tree(files)), find_workspace(tmp_path))


def for_submitters(problem):
    return "\n".join(each for each in problem.warnings if not isinstance(each, SetterWarning))


@pytest.mark.parametrize("stray", STRAYS)
@pytest.mark.parametrize("kind", FORMATS)
def test_a_stray_case_file_is_named(load, kind, stray):
    problem = load(FORMATS[kind] | {stray: "2\n"})
    assert (problem.format, len(problem.cases)) == (kind, 1)
    assert re.search(f"{Path(stray).name}:? not judged", for_submitters(problem))


@pytest.mark.parametrize("kind", FORMATS)
def test_other_files_cause_no_warning(load, kind):
    files = dict.fromkeys(CLUTTER, "") | {"main.out": b"\x7fELF", "up": Path("..")}
    assert load(FORMATS[kind] | files).warnings == ()


@pytest.mark.parametrize(
    "stray", ["secret/2.IN", "secret/2.ans", "secret/-2.in", "2.in", "x/y/2.in"]
)
def test_a_stray_in_the_data_of_an_icpc_package(load, stray):
    problem = load(FORMATS["icpc"] | {f"data/{stray}": "2\n"})
    assert f"{Path(stray).name} not judged" in for_submitters(problem)


def test_what_the_icpc_format_has_another_use_for(load):
    others = ("data/invalid_input/1.in", "data/secret/1.out", "generators/1.in", "attachments/1.in")
    assert load(FORMATS["icpc"] | dict.fromkeys(others, "")).warnings == ()


def test_a_plain_folder_judges_each_of_its_case_folders_and_capital_endings(load):
    files = {"1": (1, 1), "2.IN": "2", "2.OUT": "2", "test/1": (3, 3), "tests/1": (4, 4)}
    problem = load(files)
    assert [case.name for case in problem.cases] == ["1", "2", "test/1", "tests/1"]
    assert problem.warnings == ()


def test_two_spellings_of_one_native_case_are_refused(load):
    with pytest.raises(InvalidInput, match="the same file of one case"):
        load({"testcases/2": (1, 1), "testcases/2.IN": "5"})


def test_workspace_cases_of_a_package_are_named(workspace):
    files = {"problems/p/data/secret/1.in": "", "problems/p/data/secret/1.ans": ""}
    root = workspace(files | {"testcases/p/2.in": ""})
    assert "testcases/p is not judged" in for_submitters(load_problem("p", find_workspace(root)))


def test_a_search_that_stops_early_says_so(load, monkeypatch):
    monkeypatch.setattr(unread_cases, "MAX_ENTRIES", 3)
    problem = load(FORMATS["plain"] | {f"docs/{name}.md": "" for name in "abcd"})
    assert "docs: not searched" in for_submitters(problem)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_submitter_sees_the_warning(tree, judge, kind):
    root = tree(FORMATS[kind] | {"old/2": (2, 3)})
    done = judge("submit", root, tree({"cat.sh": "cat"}, "mine") / "cat.sh")
    assert done.returncode == 0 and "old: 2.ans, 2.in not judged" in " ".join(done.stdout.split())


def test_a_teacher_sees_the_warning(tree, judge):
    root = tree(FORMATS["plain"] | {"old/2": (2, 3)}, "problems/p").parent.parent
    (root / "judge.yaml").touch()
    tree({"ada/p.sh": "cat"}, "class")
    done = judge("grade", "--submissions", "class", "--out", "results.jsonl")
    assert "p: old: 2.ans, 2.in not judged" in " ".join(done.stdout.split())
