"""CMS checkers, and communication, two-step and output-only tasks."""

import zipfile

import psutil
import pytest

from judge import InvalidInput, Judge

CASES = "[{name: '01', input: 21, output: 42}]"
MANAGER = """
read -r n
exec 3>"$2"
echo "$n" >&3
exec 4<"$1"
read -r said <&4
[ "$said" = $((2 * n)) ] && echo 1 || { echo 0; echo "got '$said'" >&2; }
"""
RIGHT = 'read -r n <"$1"; echo $((2 * n)) >"$2"'


@pytest.fixture
def judged(workspace, tmp_path):
    """Submits a file to a problem with these settings and files."""

    def submit(settings, solution, files=None, name="mine.sh", cases=CASES):
        problem = {"problem.yaml": settings, "cases.yaml": cases, **(files or {})}
        workspace({f"problems/p/{file}": text for file, text in problem.items()})
        workspace(solution if isinstance(solution, dict) else {name: solution})
        with Judge(tmp_path) as judge:
            return judge.submit("p", tmp_path / name)

    return submit


@pytest.mark.parametrize(
    "checker, verdict, score, message",
    [
        ("echo 1.0; echo translate:success >&2", "AC", 100, ""),
        ("echo 0.25; echo translate:partial >&2", "AC", 25, "partially correct"),
        ("echo 0; echo translate:wrong >&2", "WA", 0, "Output isn't correct"),
        ("echo -1; echo no >&2", "WA", 0, "no"),
        ("echo 1; exit 1", "JE", 0, "wants 0"),
        ("echo correct", "JE", 0, "invalid score 'correct'"),
        ("echo nan", "JE", 0, "invalid score"),
        ("true", "JE", 0, "printed no score"),
        ("echo 0; echo 'Judge Failure; Contact staff!' >&2", "JE", 0, "Contact staff"),
        (r"echo 1; printf 'a\033b' >&2", "JE", 0, "control character"),
    ],
)
def test_what_a_cms_checker_says(judged, checker, verdict, score, message):
    script = f'[ "$(<"$2") $(<"$3")" = "42 mine" ] || {{ echo 0; exit; }}\n{checker}'
    result = judged("checker: {program: c.sh, protocol: cms}", "echo mine", {"c.sh": script})
    assert (result.cases[0].verdict, result.score) == (verdict, score)
    assert message in result.cases[0].message


def test_a_cms_checker_that_accepts_anything_is_refused(judged):
    with pytest.raises(InvalidInput, match="print 0"):
        judged("checker: {program: c.sh, protocol: cms}", "echo 42", {"c.sh": "echo 1"})


@pytest.mark.parametrize(
    "solution, verdict, message",
    [
        (RIGHT, "AC", ""),
        ('echo 41 >"$2"', "WA", "got '41'"),
        ("true", "WA", "got ''"),
        ("exit 3", "RE", "exited with code 3"),
        (RIGHT + "; exit 3", "RE", "exited with code 3"),
        ('read -r n <"$1"; sleep 20', "TLE", "flush"),
        ('echo 41 >"$2"; head -c 200000 /dev/zero >"$2"', "WA", "got '41'"),
        ('cat "${1%/*}"/../*/input.txt >"$2"', "RE", "exited with code 1"),
    ],
)
def test_a_solution_beside_a_manager(judged, solution, verdict, message):
    time = "0.1s" if verdict == "TLE" else "10s"
    settings = f"manager: m.sh\nlimits: {{time: {time}}}"
    (case,) = judged(settings, solution, {"m.sh": MANAGER}).cases
    assert (case.verdict, message in case.message) == (verdict, True), case


@pytest.mark.parametrize("streams", ["fifo", "std"])
@pytest.mark.parametrize(
    "manager, message",
    [
        ("echo 1", "never opened the FIFO to process 0"),
        ("echo 0", "never opened the FIFO to process 0"),
        ("echo broken >&2; exit 5", "broken"),
        ('echo 21 >"$2"; kill -SEGV $$', "SIGSEGV"),
        ('echo 21 >"$2"; sleep 19.25 & while ((SECONDS < 20)); do :; done', "limit"),
    ],
)
def test_a_broken_manager_is_the_judges_error(judged, streams, manager, message):
    limits = "limits: {time: 0.1s}" if message == "limit" else ""
    settings = f"manager: {{program: m.sh, streams: {streams}, {limits}}}\n{limits}"
    solution = RIGHT if streams == "fifo" else "read -r n; echo $((2 * n))"
    (case,) = judged(settings, solution, {"m.sh": manager}).cases
    assert (case.verdict, message in case.message) == ("JE", True), case
    assert not [each for each in psutil.Process().children(True) if each.name() == "sleep"]


def test_a_manager_may_go_on_writing_to_a_solution_that_has_left(judged):
    manager = 'head -c 300000 /dev/zero >"$2" || exit 9; echo 0'
    assert judged("manager: m.sh", "exit 4", {"m.sh": manager}).verdict == "RE"


def test_a_manager_that_blames_itself_for_a_dead_process_does_not_hide_it(judged):
    manager = """echo 21 >"$2"; read -r said <"$1"; echo 0; echo 'Judge Failure' >&2"""
    assert judged("manager: m.sh", "exit 4", {"m.sh": manager}).verdict == "RE"
    assert judged("manager: m.sh", RIGHT, {"m.sh": manager}).verdict == "JE"


def test_the_fifos_may_be_used_the_other_way_round(judged):
    manager = 'set -- "$2" "$1"\n' + MANAGER
    assert judged("manager: m.sh", 'set -- "$2" "$1"; ' + RIGHT, {"m.sh": manager}).verdict == "AC"


@pytest.mark.parametrize("said", ["echo 21", "head -c 300000 /dev/zero"])
def test_such_a_manager_does_not_wait_for_a_solution_that_died_at_once(judged, said):
    manager = f'exec 3>"$1"; {said} >&3; read -r said <"$2"; echo 0'
    assert judged("manager: m.sh", "exit 4", {"m.sh": manager}).verdict == "RE"


@pytest.mark.parametrize(
    "solution, verdict",
    [
        ("read -r n </dev/stdin; echo $((2 * n)) >/dev/stdout", "AC"),
        ("read -r n; echo $((2 * n)); head -c 300000 /dev/zero", "AC"),
        ("echo lost >&2; exit 4", "RE"),
    ],
)
@pytest.mark.parametrize("runner", ["native", "portable"])
def test_standard_streams_are_the_fifos_themselves(judged, workspace, runner, solution, verdict):
    workspace({"judge.yaml": f"runner: {runner}"})
    manager = 'exec 3>"$2" 4<"$1"; cat >&3; read -r said <&4; echo $((said == 42))'
    settings = "manager: {program: m.sh, streams: std}"
    (case,) = judged(settings, f"[ -p /dev/stdout ] || exit 9; {solution}", {"m.sh": manager}).cases
    assert (case.verdict, "lost" in case.stderr) == (verdict, verdict == "RE"), case


RELAY = """
read -r n; echo "$n" >"$2"; read -r half <"$1"
echo "$half" >"$4"; read -r said <"$3"
echo $((said == 2 * n))
"""


@pytest.mark.parametrize(
    "streams, solution, verdict, message",
    [
        ("std", "read -r n; echo $(($1 ? 2 * (n - 1) : n + 1))", "AC", ""),
        ("fifo", 'read -r n <"$1"; echo $(($3 ? 2 * (n - 1) : n + 1)) >"$2"', "AC", ""),
        ("std", "read -r n; echo 42; exit $1", "RE", "process 1: exited with code 1"),
        ("fifo", 'read -r n <"$1"; echo 42 >"$2"; (($3)) || : >"${2%0}1"', "RE", "process 0"),
    ],
)
def test_two_processes(judged, streams, solution, verdict, message):
    settings = f"manager: {{program: m.sh, processes: 2, streams: {streams}}}"
    (case,) = judged(settings, solution, {"m.sh": RELAY}).cases
    assert (case.verdict, message in case.message) == (verdict, True), case


def test_the_time_limit_holds_for_the_processes_together(judged):
    solution = "import time\nwhile time.process_time() < 0.33: pass\ninput()\nprint(42)"
    settings = "manager: {program: m.sh, processes: 2, streams: std}\nlimits: {time: 0.6s}"
    (case,) = judged(settings, solution, {"m.sh": RELAY}, "mine.py").cases
    assert (case.verdict, "2 processes together" in case.message) == ("TLE", True), case


@pytest.mark.parametrize("said, verdict", [(42, "AC"), (41, "WA")])
def test_a_checker_after_the_manager_gets_its_answer_from_a_reference(judged, said, verdict):
    files = {"m.sh": 'cat >"$2"; echo "heard $(<"$1")"', "solutions/right.sh": RIGHT}
    settings = "manager: m.sh\nchecker: white-diff"
    assert judged(settings, f'echo {said} >"$2"', files, cases="[{input: 21}]").verdict == verdict


STEPS = """
import sys, solution
if sys.argv[1] == "0":
    open(sys.argv[2], "w").write(solution.encode(input()))
else:
    print(solution.decode(open(sys.argv[2]).read()))
"""


@pytest.mark.parametrize(
    "encode, decode, verdict, message",
    [
        ("n + '!'", "2 * int(n[:-1])", "AC", ""),
        ("open('note', 'w').write(n) * ''", "2 * int(open('note').read())", "RE", "step 1"),
        ("''", "2 * int(input())", "RE", "step 1"),
        ("1 / 0", "42", "RE", "step 0"),
    ],
)
def test_only_the_message_reaches_the_second_step(judged, encode, decode, verdict, message):
    solution = f"def encode(n): return {encode}\ndef decode(n): return {decode}"
    files = {"include/python/manager.py": STEPS}
    (case,) = judged("two_steps: true", solution, files, "mine.py").cases
    assert (case.verdict, message in case.message) == (verdict, True), case


TWO_CASES = "[{name: '01', input: 21, output: 42}, {name: '02', input: 1, output: 2}]"
OUTPUT_ONLY = "output_only: true\ngroups: {all: {points: 100, scoring: each}}"


@pytest.mark.parametrize(
    "files, verdicts",
    [
        ({"output_01.txt": "42", "output_02.txt": "2"}, "AC AC"),
        ({"x/1.out": "42", "x/02.ans": "\ufeff2\r\n".encode("utf-16-le"), "gen.py": ""}, "AC AC"),
        ({"output_01.txt": "42", "02.in": "2"}, "AC WA"),
        ({"output_01.txt": "42", "a/02.out": "2", "b/02.out": "3"}, "AC WA"),
        ({"01.out": "2", "02.out": "42"}, "WA WA"),
    ],
)
def test_outputs_in_a_folder_or_a_zip(judged, tmp_path, files, verdicts):
    with zipfile.ZipFile(tmp_path / "mine.zip", "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    for name in ("mine", "mine.zip"):
        outputs = {f"mine/{file}": content for file, content in files.items()}
        result = judged(OUTPUT_ONLY, outputs, name=name, cases=TWO_CASES)
        assert [case.verdict for case in result.cases] == verdicts.split()
        assert result.score == 50 * verdicts.count("AC")


def test_a_folder_of_outputs_is_a_reference_and_gives_the_answers(workspace, tmp_path):
    files = {
        "problem.yaml": OUTPUT_ONLY + "\nsolutions: {half: 50}",
        "cases.yaml": "[{name: a, input: 21}, {name: b, input: 1}]",
        "solutions/best/a.out": "42",
        "solutions/best/b.out": "2",
        "solutions/half/a.out": "42",
        "solutions/program.sh": "read -r n; echo $((2 * n))",
    }
    workspace({f"problems/p/{name}": text for name, text in files.items()})
    with Judge(tmp_path) as judge:
        report = judge.run("p")
    assert report.ok
    assert sorted(each.score for each in report.problems[0].solutions) == [50, 100, 100]


@pytest.mark.parametrize(
    "settings, message",
    [
        ("manager: m.sh\noutput_only: true", "`manager` cannot go with `output_only`"),
        ("two_steps: true\nfunction: f", "`two_steps` cannot go with `function`"),
        ("manager: {program: m.sh, streams: pipes}", "streams"),
        ("manager: {processes: 2}", "needs a program"),
        ("interactor: {program: m.sh, protocol: cms}", "talks to a manager"),
    ],
)
def test_settings_that_cannot_hold(judged, settings, message):
    with pytest.raises(InvalidInput, match=message):
        judged(settings, "true", {"m.sh": ""})


def test_reports_mark_partial_cases_and_show_no_empty_output(workspace, judge, tmp_path):
    manager = 'cat >"$2"; read -r said <"$1"; echo "$said"'
    cases = "[{name: a, input: 1}, {name: b, input: 0.5}, {name: c, input: 0}]"
    files = {"problem.yaml": "manager: m.sh", "m.sh": manager, "cases.yaml": cases}
    workspace({f"problems/p/{name}": text for name, text in files.items()})
    workspace({"a.sh": 'cat "$1" >"$2"'})
    shown = judge("submit", "p", "a.sh", "--html", "page.html").stdout
    assert " .~W" in shown and "~ partial" in shown and "(empty)" not in shown, shown
    assert (tmp_path / "page.html").read_text().count('<td class="AC partial') == 1
