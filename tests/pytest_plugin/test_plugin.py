import json
import shutil
from itertools import pairwise
from xml.etree import ElementTree

STAMPED = """
    import sys, time
    started = time.time()
    time.sleep(0.3)
    sys.exit(f"span {{started}} {{time.time()}}")  # {number}
    """


def test_ids_select_and_last_failed_reruns(run_pytest, root):
    shutil.copy(root / "inbox/bad.py", root / "problems/sum/solutions/wrong.py")
    (root / "solutions/sum").mkdir(parents=True)
    shutil.copy(root / "inbox/bad.py", root / "solutions/sum/bad.py")
    done = run_pytest("problems/sum/problem.yaml::right.py", "-v")
    assert "problems/sum/problem.yaml::right.py PASSED" in done.stdout and "1 passed" in done.stdout
    assert "1 failed, 1 passed, 1 deselected" in run_pytest("-k", "sum and not right").stdout
    again = run_pytest("--lf")
    assert "FAILED problems/sum/problem.yaml::bad.py" in again.stdout
    assert "1 failed" in again.stdout and "passed" not in again.stdout


def test_verdicts_equal_those_of_run_and_nothing_is_imported(judge, run_pytest, root, workspace):
    workspace(
        {
            "testcases/bare/1.in": "1\n",
            "testcases/bare/1.ans": "1\n",
            "solutions/bare/test_echo.py": "print(input())",
            "problems/dist/cases.yaml": "- {input: 1, output: 1}",
            "problems/dist/solutions/conftest.py": "raise SystemExit(9)",
            "problems/dist/solutions/broken_test.py": "print(",
        }
    )
    done = run_pytest("-n", "2", "--junitxml", "junit.xml", "--judge-fresh")
    assert "2 failed, 3 passed" in done.stdout
    tested = {
        test.get("name"): (test.find(".//*[@name='verdict']").get("value"), len(test) == 1)
        for test in ElementTree.parse(root / "junit.xml").iter("testcase")
    }
    solutions = [s for p in judge("run", "--json").json["problems"] for s in p["solutions"]]
    assert tested == {s["name"]: (s["verdict"], s["as_expected"]) for s in solutions}


def test_more_workers_than_jobs_take_turns(run_pytest, workspace):
    files = {f"solutions/p/s{number}.py": STAMPED.format(number=number) for number in range(4)}
    cases = {"problems/p/cases.yaml": "- {input: 1, output: 1}"}
    workspace({"judge.yaml": "jobs: 1\nlimits: {time: 60s}", **cases, **files})
    lines = run_pytest("problems", "-n", "2", "-rN").stdout.splitlines()
    spans = {tuple(map(json.loads, line.split()[1:])) for line in lines if "  span " in line}
    assert len(spans) == 4
    assert all(first[1] <= second[0] for first, second in pairwise(sorted(spans)))


def test_an_invalid_problem_is_an_error_with_its_line(run_pytest, root, workspace):
    workspace({"problems/sum/problem.yaml": "title: Sum\nlimts: {}\n"})
    done = run_pytest("problems")
    assert done.returncode == 2 and "Traceback" not in done.stdout
    assert "problems/sum/problem.yaml:2" in done.stdout and "did you mean 'limits'" in done.stdout


def test_a_problem_with_no_solution_yet_is_skipped(run_pytest, root, workspace):
    workspace({"problems/draft/cases.yaml": "- {input: 1, output: 1}"})
    done = run_pytest("problems")
    assert done.returncode == 0 and "2 passed, 1 skipped" in done.stdout


def test_references_that_disagree_fail(run_pytest, root, workspace):
    workspace({"problems/sum/solutions/other.py": "print(3)"})
    done = run_pytest("problems", "-k", "right")
    assert done.returncode == 1 and "the references disagree on huge" in done.stdout


def test_another_project_is_left_alone(run_pytest, root, workspace):
    check = """
        import sys
        def test_the_judge_was_not_loaded():
            loaded = {name for name in sys.modules if name.partition(".")[0] == "judge"}
            assert loaded == {"judge", "judge.pytest_plugin", "judge.pytest_plugin.hooks"}
        """
    workspace({"test_own.py": check, "golden/a.in": "1", "golden/a.out": "1"})
    (root / "judge.yaml").unlink()
    done = run_pytest(".")
    assert done.returncode == 0 and "collected 1 item" in done.stdout


def test_a_package_is_graded_when_it_is_named(run_pytest, root, workspace):
    workspace(
        {
            "contest/echo/problem.yaml": "name: Echo\nlimits: {time_limit: 10}",
            "contest/echo/data/secret/1.in": "1\n",
            "contest/echo/data/secret/1.ans": "1\n",
            "contest/echo/submissions/accepted/echo.sh": "cat",
            "contest/echo/submissions/wrong_answer/test_zero.sh": "echo 0",
        }
    )
    (root / "judge.yaml").unlink()
    shutil.make_archive(root / "echo", "zip", root / "contest/echo")
    done = run_pytest("contest/echo", "echo.zip", "-v")
    assert "contest/echo/problem.yaml::accepted/echo.sh PASSED" in done.stdout
    assert "4 passed" in done.stdout
    assert "2 passed" in run_pytest("contest").stdout
