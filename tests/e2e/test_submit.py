import pytest


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_failure_shows_points_the_diff_and_the_references(judge, root):
    before = files_in(root)
    done = judge("submit", "sum", "inbox/bad.py")
    assert done.returncode == 1
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"500 7", "1 ▸ 507 1 ▸ 0", "small AC 40/40 1/1", "large WA 0/60 0/1"} <= set(lines)
    assert any(line.startswith("right.py (reference) AC") for line in lines)
    assert lines[-1] == "✗ bad.py: WA on huge, 40/100 points"
    assert files_in(root) == before


def test_a_file_is_judged_afresh_and_references_once(judge, root):
    judge("submit", "sum", "inbox/good.py")
    done = judge("submit", "sum", "inbox/good.py", "--json")
    assert done.returncode == 0
    assert [case["cached"] for case in done.solutions["good.py"]["cases"]] == [False, False]
    (reference,) = done.json["problems"][0]["references"]
    assert [case["cached"] for case in reference["cases"]] == [True, True]


def test_a_bundled_problem_needs_no_workspace_but_takes_no_save(judge, tmp_path):
    (tmp_path / "answer.txt").write_text("print(3 if input() == '1 1' else 8)\n")
    done = judge("submit", "tenka", "answer.txt", "--language", "python", "--samples")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "✓ answer.txt: AC on 2 samples")
    refused = judge("submit", "tenka", "answer.txt", "--language", "python", "--save")
    assert refused.returncode == 2 and "judge init" in refused.stderr


def test_files_of_one_name_are_told_apart(judge, root, workspace):
    workspace({"other/good.py": "print(0)"})
    done = judge("submit", "sum", "inbox/good.py", "other/good.py", "--json")
    verdicts = {name: each["verdict"] for name, each in done.solutions.items()}
    assert verdicts == {"inbox/good.py": "AC", "other/good.py": "WA"}


def test_a_tolerance_is_suggested_and_can_be_given(judge, root, workspace):
    workspace({"near.py": "print(sum(map(int, input().split())) + 1e-7)"})
    said = " ".join(judge("submit", "sum", "near.py").stdout.split())
    assert "`checker: {tolerance: 1e-6}` in problems/sum/problem.yaml" in said
    codes = [judge("submit", "sum", "near.py", "--tolerance", t).returncode for t in (1e-6, 1e-9)]
    assert codes == [0, 1]
    workspace({"off.py": "print(sum(map(int, input().split())) + 1)"})
    assert judge("submit", "sum", "off.py", "--tolerance", 0.5).returncode == 1


@pytest.mark.parametrize(
    ("name", "source", "hint"),
    [
        ("file.py", "open('output.txt', 'w').write('3')", "must print its answer"),
        ("zero.c", '#include <stdio.h>\nint main() { puts("0"); }', "--debug looks for"),
    ],
)
def test_a_likely_cause_is_hinted_at(judge, root, workspace, name, source, hint):
    workspace({name: source})
    assert hint in judge("submit", "sum", name).stdout
    assert hint not in judge("submit", "sum", "inbox/bad.py").stdout


def test_a_missing_toolchain_is_the_machine_s_fault(judge, root, workspace):
    workspace({"judge.yaml": "languages: {ruby: {run: [no-such-ruby, '{source}']}}", "a.rb": "1"})
    done = judge("submit", "sum", "a.rb")
    assert done.returncode == 3 and "no-such-ruby" in done.stderr


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["missing.py"], "no such file"),
        (["--save", "--samples"], "every case"),
        (["--save", "--tolerance", "0"], "every case"),
        (["--tolerance", "nan"], "not from 0 to 1"),
        (["--save", "--name", "../a.py"], "cannot be called"),
        (["--html", "inbox/bad.py"], "overwrite this source"),
        (["--junit", "inbox/bad.py/junit.xml"], "cannot be written"),
        (["--watch", "--json"], "--json-file"),
    ],
)
def test_wrong_usage_changes_nothing(judge, root, flags, said):
    before = files_in(root)
    done = judge("submit", "sum", "inbox/good.py", *flags)
    assert done.returncode == 2 and said in done.stderr
    assert files_in(root) == before


def test_save_records_what_was_earned_and_keeps_comments(judge, root, workspace):
    workspace({"solutions/sum/expected.yaml": "# Ours.\n", "inbox/broken.py": "print(\n"})
    done = judge("submit", "sum", "inbox/bad.py", "inbox/good.py", "inbox/broken.py", "--save")
    assert done.returncode == 1
    listed = (root / "solutions/sum/expected.yaml").read_text()
    assert listed == "# Ours.\nbad.py: {large: WA}\ngood.py: AC\nbroken.py: CE\n"
    checked = judge("run", "--json")
    assert checked.returncode == 0 and {"bad.py", "good.py", "broken.py"} <= set(checked.solutions)


def test_save_replaces_a_different_file_only_when_told(judge, root, workspace):
    workspace({"solutions/sum/good.py": "print(0)\n", "solutions/sum/expected.yaml": "good.py: WA"})
    before = files_in(root)
    refused = judge("submit", "sum", "inbox/good.py", "--save")
    assert refused.returncode == 2 and "--force" in refused.stderr
    assert files_in(root) == before
    assert judge("submit", "sum", "inbox/good.py", "--save", "--force").returncode == 0
    assert files_in(root / "solutions/sum") == {
        "good.py": before["inbox/good.py"],
        "expected.yaml": b"good.py: AC",
    }
    assert judge("submit", "sum", "inbox/good.py", "--save").returncode == 0


def test_save_keeps_the_language_and_the_modules(judge, root, workspace):
    source = b"from adding import add\r\nprint(add(*input().split()))\r\n"
    module = "def add(a, b):\n    return int(a) + int(b)\n"
    workspace({"inbox/answer.txt": source, "inbox/adding.py": module})
    judge("submit", "sum", "inbox/answer.txt", "--language", "python", "--save", "--name", "mine")
    assert (root / "solutions/sum/mine.py").read_bytes() == source
    checked = judge("run", "--json")
    assert checked.returncode == 0
    assert list(checked.solutions) == ["right.py", "wrong.py", "mine.py"]


def test_nothing_is_saved_while_the_references_disagree(judge, root, workspace):
    workspace({"problems/sum/solutions/other.py": "print(3)"})
    done = judge("submit", "sum", "inbox/good.py", "--save")
    assert done.returncode == 1 and "was not saved" in done.stdout
    assert not (root / "solutions").exists()


def test_a_new_problem_passes_and_is_never_overwritten(judge, tmp_path):
    assert judge("new", "two-sum").returncode == 0
    done = judge("run", "two-sum", "--json")
    scores = {name: each["score"] for name, each in done.solutions.items()}
    assert (done.returncode, scores) == (0, {"brute.py": 30, "fast.py": 100, "wrong.py": 0})
    before = files_in(tmp_path)
    assert [judge("new", name).returncode for name in ("two-sum", "../up", "")] == [2, 2, 2]
    assert files_in(tmp_path) == before
