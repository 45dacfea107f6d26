"""`export` and `handout` choose and letter problems alike, and hand out nothing hidden."""

import pytest
import yaml

from judge import InvalidInput, Judge


@pytest.fixture
def contest(workspace):
    files = {"judge.yaml": "contest: {title: Cup, problems: [two, one]}"}
    for name in ("one", "two", "spare"):
        files[f"problems/{name}/cases.yaml"] = "[{input: 2, output: 2, sample: true}]"
        files[f"problems/{name}/solutions/right.sh"] = "cat\n"
    workspace(files)


def lettered(folder):
    listed = yaml.safe_load((folder / "problems.yaml").read_text())
    return [(each["label"], each["id"]) for each in listed]


def test_the_folder_of_a_workspace_stands_for_its_contest(contest, judge, tmp_path):
    judge("export", ".", "--to", "out")
    assert lettered(tmp_path / "out") == [("A", "two"), ("B", "one")]


def test_one_problem_needs_no_list(contest, tmp_path):
    with Judge(tmp_path) as judge:
        assert judge.export_contest(tmp_path / "out", "one").ok
        assert judge.handout("one", tmp_path / "handout").letters == ("B",)
    assert lettered(tmp_path / "out") == [("B", "one")]


def test_a_problem_from_elsewhere_does_not_take_its_namesakes_letter(contest, workspace, tmp_path):
    files = {"cases.yaml": "[{input: 3, output: 3}]", "solutions/right.sh": "cat\n"}
    other = workspace({f"problems/one/{k}": v for k, v in files.items()}, tmp_path / "other")
    with Judge(tmp_path) as judge:
        result = judge.export_contest(tmp_path / "out", ["one", other / "problems/one"])
    assert list(result.problems) == ["A", "B"]


@pytest.mark.parametrize("folder", ["attachments/cases", "include/bash"])
def test_cases_are_not_generated_where_contestants_would_get_them(contest, tmp_path, folder):
    with Judge(tmp_path) as judge, pytest.raises(InvalidInput, match="hidden cases"):
        judge.generate("one", tmp_path / "problems/one" / folder)
