import shutil
from pathlib import Path

import pytest

from judge.model.expectations import Group
from judge.model.problem import Case, Problem, Solution
from judge.model.program import MIB, Program
from judge.model.results import (
    CaseResult,
    Difference,
    Excerpt,
    ExpectationFailure,
    Grade,
    GroupResult,
    ProblemResult,
    Report,
)
from judge.model.verdict import Verdict


def _case_result(name, verdict, cpu_s=0.02, memory_bytes=8 * MIB):
    if verdict != "WA":
        return CaseResult(name, Verdict(verdict), "", cpu_s, cpu_s, memory_bytes)
    difference = Difference(Excerpt(1, (b"1 18",), 0, 2), Excerpt(1, (b"1 20",), 0, 2))
    return CaseResult(
        name, Verdict.WA, "differs", cpu_s, cpu_s, memory_bytes, difference=difference
    )


def _grade(name, cells, names, surprising, source):
    cases = tuple(
        _case_result(case, *((cell,) if isinstance(cell, str) else cell))
        for case, cell in zip(names, cells, strict=True)
    )
    failure = next((case for case in cases if case.verdict.failed), None)
    verdict = failure.verdict if failure else cases[0].verdict
    score = 100 if verdict is Verdict.AC else 0
    solution = Solution(name, Program(name, "python", {"main.py": source}, ("main.py",)))
    surprises = (
        (ExpectationFailure(f"expected AC, got {verdict}", failure.name),) if surprising else ()
    )
    return Grade(solution, verdict, score, (GroupResult("all", verdict, score),), cases, surprises)


@pytest.fixture(scope="session")
def report_of():
    """Builds the report of one problem from rows of verdicts, or of (verdict, CPU s, bytes)."""

    def build(rows, *, surprising=(), source=b"", inputs=None, statement=None):
        inputs = inputs or range(1, len(next(iter(rows.values()))) + 1)
        cases = tuple(
            Case(f"case-{number}", f"input {text}\n".encode(), b"1 18\n", ("all",))
            for number, text in enumerate(inputs, 1)
        )
        folder = statement.parent if statement else Path("sum")
        problem = Problem("sum", folder, cases, (Group("all", 100),), statement=statement)
        names = [case.name for case in cases]
        grades = tuple(_grade(n, row, names, n in surprising, source) for n, row in rows.items())
        return Report((ProblemResult(problem, 100, grades),), "landlock+seccomp", "native")

    return build


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens HTML offline. The test fails if the page fetches anything or logs an error."""
    pages, trouble = [], []

    def open_html(html, **options):
        path = tmp_path / f"page-{len(pages)}.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.set_default_timeout(120_000)
        page.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.goto(path.as_uri())
        return page

    yield open_html
    for page in pages:
        page.close()
    assert trouble == []
