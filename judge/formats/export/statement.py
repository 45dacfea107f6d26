"""The statement of an export. The legacy format takes LaTeX only, so Markdown is converted."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from judge.formats.export.files import Files, safe_name
from judge.formats.textfile import read_text
from judge.model.problem import Problem
from judge.model.program import MIB
from judge.text import CODE_OR_MATH

_MAX_BYTES = 4 * MIB
_IMAGE = re.compile(r"(!\[[^\]\n]*\]\()([^)\s]+)")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
_SPECIAL = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
_FIXED = {
    "heading_open": r"\section*{",
    "heading_close": "}\n\n",
    "paragraph_close": "\n\n",
    "bullet_list_open": "\\begin{itemize}\n",
    "bullet_list_close": "\\end{itemize}\n\n",
    "ordered_list_open": "\\begin{enumerate}\n",
    "ordered_list_close": "\\end{enumerate}\n\n",
    "list_item_open": r"\item{} ",
    "blockquote_open": "\\begin{quote}\n",
    "blockquote_close": "\\end{quote}\n\n",
    "table_close": "\\end{tabular}\n\n",
    "tr_close": " \\\\ \\hline\n",
    "em_open": r"\emph{",
    "em_close": "}",
    "strong_open": r"\textbf{",
    "strong_close": "}",
    "softbreak": "\n",
    "hardbreak": "\\\\\n",
}


def statement_files(problem: Problem, title: str, *, legacy: bool) -> Files:
    folder = "problem_statement" if legacy else "statement"
    source = problem.statement
    text = read_text(source, _MAX_BYTES) if source else ""
    heading = f"\\problemname{{{_escaped(title)}}}\n\n"
    if source and source.suffix == ".tex":
        named = text if "\\problemname" in text else heading + text
        return {f"{folder}/problem.en.tex": named.encode()}
    files: Files = {}

    def copy_image(match: re.Match[str]) -> str:
        image = Path(os.path.realpath(problem.folder / unquote(match[2]).replace("\0", "")))
        inside = image.is_relative_to(problem.folder.resolve()) and os.path.isfile(image)
        if not inside or image.suffix.lower() not in _IMAGE_SUFFIXES:
            return match[0]
        name = safe_name(str(image.relative_to(problem.folder.resolve())))
        files[f"{folder}/{name}"] = image
        return match[1] + name

    # The judge that takes the package puts the title on top.
    text = _IMAGE.sub(copy_image, re.sub(r"\A\s*# [^\n]*\n+", "", text))
    if legacy:
        return files | {f"{folder}/problem.en.tex": (heading + _latex(text)).encode()}
    return files | {f"{folder}/problem.en.md": text.encode()}


def _escaped(text: str) -> str:
    return "".join(_SPECIAL.get(char, char) for char in text)


def _latex(markdown: str) -> str:
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if not match["math"]:
            return match[0]
        formulas.append(match["math"])
        return f"\ue000{len(formulas) - 1}\ue001"

    plain = CODE_OR_MATH.sub(set_aside, markdown.replace("\ue000", ""))
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(plain)
    body = re.sub("\ue000([0-9]+)\ue001", lambda m: formulas[int(m[1])], _rendered(tokens))
    return body.rstrip() + "\n"


def _rendered(tokens: Sequence[Token]) -> str:
    out = []
    for index, token in enumerate(tokens):
        if token.type == "inline":
            out.append(_rendered(token.children or ()))
        elif token.type == "text":
            out.append(_escaped(token.content))
        elif token.type == "code_inline":
            out.append(f"\\texttt{{{_escaped(token.content)}}}")
        elif token.type in ("fence", "code_block"):
            out.append(f"\\begin{{verbatim}}\n{token.content}\\end{{verbatim}}\n\n")
        elif token.type == "image":
            name = safe_name(str(token.attrs["src"]))
            out.append(f"\\includegraphics[width=0.6\\textwidth]{{{name}}}")
        elif token.type == "table_open":
            kinds = [each.type for each in tokens[index:]]
            columns = kinds[: kinds.index("tr_close")].count("th_open")
            out.append(f"\\begin{{tabular}}{{|{'l|' * columns}}}\n\\hline\n")
        elif token.type in ("th_open", "td_open"):
            out.append("" if tokens[index - 1].type == "tr_open" else " & ")
        else:
            out.append(_FIXED.get(token.type, ""))
    return "".join(out)
