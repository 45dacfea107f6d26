"""One grammar for mathematics, in the terminal, HTML and LaTeX."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.statement import html, latex, markdown, terminal
from judge.statement.formula import to_text
from judge.statement.reader import Statement


def outputs(source, width=80):
    statement = Statement(source, Path("absent"), Path("absent"))
    shown = "\n".join(terminal.render(statement, width, colour=False))
    return shown, html.render(statement), latex.render(statement, lambda picture: None)


def formulas(source):
    tokens = markdown.walk(markdown.parse(source))
    return [(each.type, each.content.strip()) for each in tokens if each.type.endswith("math")]


INLINE = ["${}$", "$ {} $", r"\({}\)", "$$${}$$$", "$`{}`$"]
DISPLAYED = ["$${}$$", r"\[ {} \]", r"\[{}\]", "$$$$$${}$$$$$$"]
PLACES = [
    "{}",
    "So {}.",
    "## Case {}",
    "- a\n  1. {}",
    "> {}",
    "**for {} only**",
    "整数{}が与えられる。",
    "From $5 to $6, {} for `$` each",
    "| A | B |\n|---|---|\n| {} | last |",
    "| {} | B |\n|---|---|\n| a | last |",
    "Note[^1]\n\n[^1]: {}",
]


@pytest.mark.parametrize("marks", INLINE + DISPLAYED)
def test_every_way_to_write_a_formula_works_everywhere(marks):
    tex = r"|a_i| * b_i * c \le 10^5"
    for place in PLACES:
        source = place.format(marks.format(tex))
        kind = "math" if marks in INLINE else "display_math"
        assert formulas(source) == [(kind, tex)], source
        shown, page, typeset = outputs(source)
        assert "|a_i| * b_i * c ≤ 10^5" in shown
        assert page.count("<math") == 1 and "<msup><mn>10</mn><mn>5</mn></msup>" in page
        assert re.search(rf"\$ ?{re.escape(tex)} ?\$", typeset)
        assert all(("last" in each) == ("last" in place) for each in (shown, page, typeset))
        portable = markdown.with_dollars(source).replace(r"\vert{}", "|")
        assert portable.replace("$ |", "$|").count(f"${tex}") == 1
        assert formulas(portable) == [(kind, tex)]


@pytest.mark.parametrize(
    "source",
    ["$$\n{}\n$$", "\\[\n{}\n\\]", "so\n\\[ {} \\]\nthen", "so\n$${}$$", "```math\n{}\n```"],
)
def test_a_line_of_a_displayed_formula_starts_no_list(source):
    assert formulas(source.format("a\n+ b\n- c")) == [("display_math", "a\n+ b\n- c")]


def test_parentheses_reach_the_export_as_a_formula():
    assert outputs(r"\(n \le 10^5\)")[2] == "$n \\le 10^5$\n"


def test_brackets_display_a_formula():
    shown, page, typeset = outputs(r"\[ \sum x_i \]")
    assert (shown, typeset) == ("    ∑x_i", "$$ \\sum x_i $$\n")
    assert 'display="block"' in page


@pytest.mark.parametrize("tex", [r"\|x\| \le 10", r"|x| \le 10"])
def test_bars_in_a_cell_end_no_cell(tex):
    shown, page, typeset = outputs(f"| Bound | Points |\n|---|---|\n| ${tex}$ | 30 |")
    assert re.search(r"\|x\| ≤ 10 +30", shown)
    assert re.search(r"</math></td>\s*<td[^>]*>30", page)
    assert r"$|x| \le 10$ & 30" in typeset


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("$5 and $6", None),
        ("$5-$6", None),
        ("5$ or 6$", None),
        ("5 $ or 6 $ each", None),
        ("$5と$6", None),
        ("5$と6$", None),
        (r"\$a\$", "$a$"),
        (r"`$a$` `\(b\)`", r"$a$ \(b\)"),
        ("$5 or `x$`", "$5 or x$"),
        (r"a\[i_1\] in \[1\]", "a[i_1] in [1]"),
        ("|a|b|\n|-|-|\n|x$|y$|", "x$  y$"),
        ("```\n|a|\n|-|\n|$|x|$ \\(y\\)|\n```", r"|$|x|$ \(y\)|"),
        ("全角\u3000空白", None),
    ],
)
def test_what_is_not_a_formula_stays_text(source, text):
    assert formulas(source) == []
    assert (text or source) in outputs(source)[0]
    assert markdown.with_dollars(source) == source


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\frac{a}{b}", "a/b"),
        (r"\frac{a+1}{2b}", "(a + 1)/(2b)"),
        (r"\frac{a}{b}c + \frac{a}{b}^2", "(a/b)c + (a/b)^2"),
        (r"-10^{9} \lt a_{i+1} \leqslant 2\cdot 10^{-4}", "-10^9 < a_(i+1) ⩽ 2 · 10^(-4)"),
        (r"\gcd(a,b) \bmod m \lor \|v\|", "gcd(a, b) mod m ∨ ‖v‖"),
        (r"\binom{n}{k} = \sqrt{n+1}", "(n choose k) = √(n + 1)"),
        (r"s = \texttt{abc}", "s = abc"),
        (r"1{,}000 \ne 5%", "1,000 ≠ 5%"),
        (r"\bar x = 90^\circ", "x\u0304 = 90°"),
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", "a = b; c = d"),
        (r"\begin{cases} 0 & x < 0 \\ 1 & x > 0 \end{cases}", "{0, x < 0; 1, x > 0"),
        (r"\unknown x", r"\unknown x"),
        (r"\frac{a", r"\frac{a"),
    ],
)
def test_a_formula_keeps_its_meaning_as_text(tex, text):
    assert to_text(tex) == text


def test_a_long_cell_is_wrapped_and_not_cut():
    assert outputs(f"|a|b|\n|-|-|\n|{'長' * 60}|1|", width=40)[0].count("長") == 60


COMMANDS = [
    r"\input{secret}",
    r"$\input{secret}$",
    r"$\text{\input{secret}}$",
    r"$^^5cinput{secret}$",
    r"$\csname input\endcsname{secret}$",
    r"$\begin{input}{secret}\end{input}$",
    "```\n\\end{verbatim}\\input{secret}\n```",
    r"[a](<\input{secret}>) ![\input{secret}](absent.png)",
]


@pytest.mark.parametrize("source", COMMANDS)
def test_commands_stay_text_in_latex(source):
    assert not re.search(r"\\input|\^\^|\\csname|\{input\}", outputs(source)[2])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(tmp_path):
    tex = r"|a_i| \lt 5% & π × 2"
    parts = [
        place.format(marks.format(tex)) for place in PLACES[:6] for marks in ("${}$", "$${}$$")
    ]
    parts += [*COMMANDS, PLACES[8].format(f"$${tex}$$"), r"$\frac{$ «é» ≤ × <#&_~^> ~~a~~", "3. a"]
    parts += [r"$$\begin{align} a &= b \\ c &= d \end{align}$$", "$$\na\n\nb\n$$"]
    (tmp_path / "a.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
        + outputs("\n\n".join(parts))[2]
        + r"\end{document}"
    )
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout


PIECES = [*"${}[]()`|&\n\\^_*>- a5\x1b", "$$", r"\[", r"\]", r"\(", r"\)", "\n|-|-|\n", "&#27;"]
PIECES += [r"\frac", r"\sqrt", r"\text{&#x009B;}", "![", "[^1]", "\n[^1]: ", r"\begin{cases}"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_mix_of_marks_is_rendered_without_control_characters(source):
    assert not re.search("[\x1b\x9b]", "".join(outputs(source)))


@pytest.mark.parametrize("opening", ["{", r"\sqrt ", r"\left("])
def test_a_deeply_nested_formula_is_shown_as_typed(opening):
    closing = {"{": "}", r"\left(": r"\right)"}.get(opening, "")
    assert "<math" not in outputs(f"${opening * 200}x{closing * 200}$")[1]
