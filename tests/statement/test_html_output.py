import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.model.problem import Problem
from judge.report.html.statement import MAX_STATEMENT_BYTES, render_statement


def render(folder, content, name="statement.md"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(render_statement(Problem("p", folder, (), (), statement=path)))


def live_parts(html):
    """Elements and attributes that could run, fetch or restyle something."""
    found = []

    class Finder(HTMLParser):
        def handle_starttag(self, tag, attrs):
            if not re.fullmatch(r"m[a-z]+|h[456r]|t[a-z]+|[uo]l|li|[aps]|br|em|pre|code", tag):
                found.extend({tag} - {"strong", "span", "blockquote"})
            for name, value in attrs:
                web = tag == "a" and value.startswith("https://")
                if name.startswith("on") or (name in ("href", "src", "style", "id") and not web):
                    found.append(name)

    Finder().feed(html)
    return found


MARKUP = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1))",
    "[a](JaVaScRiPt&#58;alert(1))",
    "[a](file:///etc/passwd)",
    "[a](data:image/png;base64,AAAA)",
    '[a](https://example.org/"onclick="x)',
    '![" onerror="x](https://example.org/a.png)',
    r"$\text{<script>alert(1)</script>}$",
    r"$\text{&#x3C;img src=x&#x3E;}$",
    r"$\href{javascript:alert(1)}{x}$",
    r"$\style{position:fixed}{x}\color{red\" onclick=\"x}{y}$",
    r"$\unicode{x3C}script\unicode{x3E}$",
    r"\href{javascript:alert(1)}{x}",
    r"\verb|``<script>|",
    '```"><script>\nx\n```',
]


@pytest.mark.parametrize("name", ["statement.md", "problem.tex", "problem.html"])
def test_markup_stays_inert(tmp_path, name):
    for source in MARKUP:
        assert live_parts(render(tmp_path, source, name)) == [], source


PIECES = [*MARKUP, *"${}[]()`|&\n\\", r"\text{", r"\item", r"\begin{tabular}", r"\end{itemize}"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(["a.md", "a.tex"]))
def test_any_mix_of_markup_stays_inert(tmp_path_factory, pieces, name):
    assert live_parts(render(tmp_path_factory.getbasetemp(), "".join(pieces), name)) == []


@pytest.mark.parametrize(
    "source", ["$a_i^2$", "$ a_i^2 $", "$$a_i^2$$", "$$\n- a_i^2\n$$", r"\(a_i^2\)", "$$$a_i^2$$$"]
)
def test_each_way_to_write_mathematics(tmp_path, source):
    assert "<msubsup><mi>a</mi><mi>i</mi><mn>2</mn></msubsup>" in render(tmp_path, source)


@pytest.mark.parametrize(
    "source", ["costs $5 and $6", "`$a$`", r"\$a\$", r"$\frac{$", r"$\def\a{\a}\a$"]
)
def test_what_is_not_mathematics_stays_as_typed(tmp_path, source):
    assert "<math" not in render(tmp_path, source)


def test_only_pictures_in_the_problem_are_embedded(tmp_path):
    folder = tmp_path / "problem"
    folder.mkdir()
    for path in (folder / "図 1.png", folder / "secret.txt", tmp_path / "outside.png"):
        path.write_bytes(b"picture")
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    assert 'src="data:image/png;base64,cGljdHVyZQ=="' in render(folder, "![](<図 1.png>)")
    for address in ("../outside.png", tmp_path / "outside.png", "link.png", "secret.txt", "%00"):
        assert "<img" not in render(folder, f"![]({address})")


def test_latex_keeps_its_structure(tmp_path):
    source = r"""
    \newcommand{\maxn}{10^5} % a comment
    \begin{Input}
      \begin{itemize}
        \item An \textbf{integer} $n$ ($n \le \maxn$), 50\% of *all*. \item \texttt{a\_b}
      \end{itemize}
    \end{Input}
    \begin{tabular}{|l|l|} \hline Group & Bound \\ \hline 1 & $|S|$ \\ \hline \end{tabular}
    """
    html = render(tmp_path, source, "problem.en.tex")
    text = " ".join(re.sub("<[^>]+>", "", html).split())
    assert text == "Input An integer n (n≤105), 50% of *all*. a_b Group Bound 1 |S|"
    assert [html.count(f"<{tag}") for tag in ("h4", "li", "strong", "msup", "td")] == [
        1,
        2,
        1,
        1,
        2,
    ]


def test_encodings_and_control_characters(tmp_path):
    clean = render(tmp_path, "# 題\u3000名\n\ntext\n")
    assert "題\u3000名" in clean
    for encoding in ("utf-16", "utf-8-sig"):
        assert render(tmp_path, "# 題\u3000名\r\n\r\ntext\r\n".encode(encoding)) == clean
    assert r"a\x1b[0m\u202e" in render(tmp_path, b"a\x1b[0m&#x202e;")


def test_a_pdf_is_offered_and_a_huge_statement_is_left_out(tmp_path):
    assert "data:application/pdf;base64,JVBERg==" in render(tmp_path, b"%PDF", "problem.pdf")
    assert "larger than 128 KiB" in render(tmp_path, "x" * (MAX_STATEMENT_BYTES + 1))
