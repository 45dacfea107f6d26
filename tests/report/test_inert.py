"""Markup, control characters and invalid UTF-8 stay text in every report."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from judge.model.baseline import Change, Changes
from judge.model.expectations import Expectation, Group
from judge.model.problem import Case, Problem, Solution
from judge.model.program import Program
from judge.model.results import (
    CaseResult,
    Claim,
    Difference,
    Dispute,
    Excerpt,
    ExpectationFailure,
    Grade,
    GroupResult,
    Message,
    ProblemResult,
    Report,
)
from judge.model.scope import Scope
from judge.model.verdict import Verdict
from judge.report.html.results import render_html
from judge.report.json.run import render_json
from judge.report.junit import render_junit
from judge.report.markdown import render_markdown
from judge.text import visible

RAW = (
    b"\"'></script><!--<img src=x onerror=window.ran=1>]]> \\| ` *a* [a](b) @a www.example.org"
    b"\x1b[2J\x00\x07\r\xff\xe2\x80\xae\xef\xbf\xbe\n```\n# {{7*7}}"
)
TEXT = RAW.decode(errors="surrogateescape")
SHOWN = r"<img src=x onerror=window.ran=1>]]>"


@pytest.fixture(scope="module")
def report():
    excerpt = Excerpt(1, tuple(RAW.split(b"\n")), 0, 3)
    solution = Solution(TEXT, Program(TEXT, TEXT, {}, ()), Expectation((), TEXT))
    failure = CaseResult(
        TEXT,
        Verdict.WA,
        TEXT,
        0.1,
        output=RAW,
        stderr=RAW,
        difference=Difference(excerpt, excerpt),
        transcript=(Message(True, RAW),),
    )
    grades = tuple(
        Grade(
            solution,
            Verdict.WA,
            0,
            (GroupResult(TEXT, Verdict.WA, 0),),
            (failure,),
            (ExpectationFailure(TEXT, TEXT),),
            message,
            TEXT,
            ran=not message,
        )
        for message in ("", TEXT)
    )
    case = Case(TEXT, RAW, RAW, (TEXT,), sample=True)
    groups = (Group(TEXT, 1), Group("other", 1))
    problem = Problem(TEXT, Path(), (case,), groups, title=TEXT, warnings=(TEXT,))
    result = ProblemResult(problem, 2, grades, (Dispute(TEXT, (Claim((TEXT,), excerpt),)),))
    shown = visible(TEXT)
    changes = Changes(shown, (Change("regression", shown, shown, shown, shown),), (shown,))
    scope = Scope((TEXT,), (TEXT,), (TEXT,))
    return Report((result, result), "none", "portable", 1, (TEXT,), scope, changes)


@pytest.mark.parametrize("render", [render_html, render_json, render_junit, render_markdown])
def test_no_control_character_is_written(report, render):
    written = render(report).encode().decode()
    assert {char for char in written if not char.isprintable()} == {"\n"}
    assert "x1b[2J" in written


def test_json_and_junit_parse_back(report):
    assert json.loads(render_json(report))["problems"][0]["id"] == visible(TEXT)
    root = ElementTree.fromstring(render_junit(report))
    assert root.find("testsuite").get("name") == visible(TEXT)
    assert all(SHOWN in failure.text for failure in root.iter("failure"))


def test_markdown_keeps_it_in_code(report):
    tokens = MarkdownIt().enable("table").parse(render_markdown(report))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    prose = " ".join(child.content for child in inline if child.type == "text")
    assert not any(part in prose for part in ("<", "@", "www", "7*7", "["))
    assert not any(token.type == "html_block" or token.tag == "h1" for token in tokens)
    marks = [token for token in tokens if token.content.startswith("❌ `")]
    assert len(marks) == 4, "no bar pushed the last column out of its table"


def test_html_shows_it_as_text_even_without_its_policy(report, open_page):
    page = open_page(render_html(report), bypass_csp=True)
    page.locator(".matrix td").first.click()
    assert all(SHOWN in text for text in page.locator("dialog pre").all_inner_texts())
    assert SHOWN in page.inner_text("#detail-title")
    assert page.locator("img, [onerror]").count() == 0
    assert page.evaluate("window.ran") is None
