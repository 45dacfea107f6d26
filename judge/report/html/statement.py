"""A problem's statement, in whatever form it was written, as a safe fragment of HTML."""

import re
from pathlib import Path

from markupsafe import Markup

from judge.data import decode
from judge.errors import InvalidInput
from judge.model.problem import Problem
from judge.report.html.markdown import MAX_EMBEDDED_BYTES, data_address, render_markdown
from judge.report.latex import latex_to_markdown
from judge.text import byte_size, visible

MAX_STATEMENT_BYTES = 128 << 10


def render_statement(problem: Problem) -> Markup:
    path = problem.statement
    if path is None:
        return Markup()
    try:
        is_pdf = path.suffix.lower() == ".pdf"
        limit_bytes = MAX_EMBEDDED_BYTES if is_pdf else MAX_STATEMENT_BYTES
        if path.stat().st_size > limit_bytes:
            return _absent(path, f"it is larger than {byte_size(limit_bytes)}")
        content = path.read_bytes()
    except OSError as error:
        return _absent(path, error.strerror or "it cannot be read")
    if is_pdf:
        link = Markup('<p><a download="statement.pdf" href="{}">Save the statement (PDF)</a></p>')
        return link.format(data_address("application/pdf", content))
    try:
        text = "".join(decode([content])).replace("\r\n", "\n")
    except InvalidInput as error:
        return _absent(path, error.cause)
    source = _as_markdown(text, path.suffix.lower())
    return Markup(render_markdown(source, path.parent, problem.folder))


def _absent(path: Path, reason: str) -> Markup:
    return Markup('<p class="muted">{} is not shown: {}.</p>').format(visible(path.name), reason)


def _as_markdown(source: str, suffix: str) -> str:
    if suffix == ".tex":
        return latex_to_markdown(source)
    if suffix in (".html", ".htm"):
        body = re.split(r"(?i)<body\b[^<>]*>", source)[-1]
        blocks = re.split(r"(?i)<(?:p|div|li|br|tr|h[1-6])\b[^<>]*>", body)
        return "\n\n".join(Markup(block).striptags() for block in blocks)
    return source
