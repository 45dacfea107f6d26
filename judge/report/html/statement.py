"""A problem's statement as the page shows it."""

from markupsafe import Markup

from judge.errors import InvalidInput
from judge.model.problem import Problem
from judge.statement import html
from judge.statement.reader import is_pdf, read_content, read_statement
from judge.text import visible

MAX_STATEMENT_BYTES = 128 << 10
"""Lower than elsewhere, because one page holds the statements of many problems."""


def render_statement(problem: Problem) -> Markup:
    path = problem.statement
    if path is None:
        return Markup()
    try:
        if not is_pdf(path):
            return Markup(html.render(read_statement(path, problem.folder, MAX_STATEMENT_BYTES)))
        content = read_content(path, html.MAX_EMBEDDED_BYTES)
    except InvalidInput as error:
        line = f" (line {error.place.line})" if error.place and error.place.line else ""
        note = Markup('<p class="muted">{} is not shown: {}{}.</p>')
        return note.format(visible(path.name), error.cause, line)
    link = Markup('<p><a download="statement.pdf" href="{}">Save the statement (PDF)</a></p>')
    return link.format(html.data_address("application/pdf", content))
