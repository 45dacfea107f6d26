from xml.etree import ElementTree

from msgspec.structs import replace

from judge.model.baseline import Change, Changes
from judge.report import markdown
from judge.report.html.results import render_html
from judge.report.junit import render_junit

ROWS = {
    "good.py": ["AC", "AC"],
    "meant_to_fail.py": ["WA", "AC"],
    "broken.py": ["AC", "WA"],
    "jury.py": ["JE", "AC"],
    "no_toolchain.rs": ["SKIP", "SKIP"],
}
SURPRISING = ["broken.py", "jury.py"]
CHANGES = Changes(
    "old.json",
    (
        Change("regression", "sum", "good.py", "CPU time 20 ms → 200 ms", "case-1"),
        Change("regression", "gone", "old.py", "no longer judged"),
    ),
)


def outcomes(report):
    tests = ElementTree.fromstring(render_junit(report)).iter("testcase")
    return {test.get("name"): [child.tag for child in test] for test in tests}


def test_no_tick_when_nothing_was_judged(report_of):
    report = report_of({"no_toolchain.rs": ["SKIP", "SKIP"]})
    assert markdown.render_markdown(report).startswith("## ❌")
    assert '<h1 class="bad">' in render_html(report)


def test_junit_has_one_test_for_each_solution(report_of):
    assert outcomes(report_of(ROWS, surprising=SURPRISING)) == {
        "good.py": [],
        "meant_to_fail.py": [],
        "broken.py": ["failure"],
        "jury.py": ["error"],
        "no_toolchain.rs": ["skipped"],
    }


def test_junit_has_what_the_schemas_require(report_of):
    (suite,) = ElementTree.fromstring(render_junit(report_of(ROWS, surprising=SURPRISING)))
    counts = [suite.get(name) for name in ("tests", "failures", "errors", "skipped")]
    assert counts == ["5", "1", "1", "1"]
    assert {"name", "package", "id", "hostname", "timestamp", "time"} <= set(suite.attrib)
    tags = [child.tag for child in suite]
    assert tags == ["properties", *["testcase"] * 5, "system-out", "system-err"]
    failure = suite.find("testcase/failure")
    assert failure.attrib == {
        "type": "WA",
        "message": "expected AC, got WA on case-2",
    }
    assert all(part in failure.text for part in ("input 2", "1 ▸ 1 18", "1 ▸ 1 20"))


def test_regressions_fail_in_junit_and_are_listed_in_markdown(report_of):
    report = replace(report_of({"good.py": ["AC"]}), changes=CHANGES)
    assert outcomes(report) == {"good.py": ["failure"], "old.py": ["failure"]}
    summary = markdown.render_markdown(report)
    assert summary.startswith("## ❌ 2 regressions\n")
    assert "| ❌ regression | `sum/good.py` | `case-1` | CPU time 20 ms → 200 ms |" in summary


def test_markdown_puts_failures_before_tables(report_of):
    summary = markdown.render_markdown(report_of(ROWS, surprising=SURPRISING))
    row = "| `broken.py` | WA | 0/100 | 20 ms | 8 MiB | `case-2` | ❌ AC |"
    assert summary.index("1 ▸ 1 20") < summary.index(row)


def test_markdown_fits_in_a_job_summary(report_of):
    report = report_of(ROWS, surprising=SURPRISING)
    summary = markdown.render_markdown(replace(report, problems=report.problems * 1500))
    assert 900_000 < len(summary.encode()) < 1 << 20
    assert summary.count("```") % 2 == 0
    assert "The rest is left out" in summary
