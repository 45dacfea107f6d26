"""`export` and `handout` choose a contest's problems alike."""

import pytest
import yaml

from judge import Judge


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
