"""The statement of an export. The legacy format takes no Markdown, so that is converted."""

import re
from pathlib import Path

from judge.formats.export.files import Files, safe_name
from judge.model.problem import Problem
from judge.statement import latex, markdown
from judge.statement.reader import MARKDOWN_TITLE, Statement, is_pdf, read_source, read_statement

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
# Each pattern's first group is what comes before the address, and its second is the address.
_MARKDOWN_PICTURE = re.compile(
    r"(!\[[^][\n]*\]\(|^ {0,3}\[[^][\n]+\]: *)(<[^<>\n]+>|[^)\s]{1,1000})", re.MULTILINE
)
_LATEX_PICTURE = re.compile(
    r"(\\(?:includegraphics\*?(?:\[[^][]*\])?|illustration\{[^{}]*\})\s*\{)([^{}]+)"
)


def statement_files(problem: Problem, title: str, *, legacy: bool) -> Files:
    folder = "problem_statement" if legacy else "statement"
    path = problem.statement
    if path and is_pdf(path):
        # Legacy lets the language be left out, and DOMjudge looks only for that name.
        return {f"{folder}/problem{'' if legacy else '.en'}.pdf": path}
    statement = Statement("", problem.folder, problem.folder)
    if path:
        statement = read_statement(path, problem.folder)
    # The judge that takes the package puts the title on top.
    statement = statement._replace(markdown=MARKDOWN_TITLE.sub("", statement.markdown))
    names: dict[Path, str] = {}

    def name_picture(picture: Path) -> str | None:
        if picture not in names and picture.suffix.lower() in _PICTURE_SUFFIXES:
            home = statement.folder.resolve()
            name = picture.relative_to(home) if picture.is_relative_to(home) else picture.name
            names[picture] = safe_name(str(name), names.values())
        return names.get(picture)

    def rename(found: re.Match[str]) -> str:
        picture = statement.picture(found[2].strip("<>"))
        return found[1] + ((picture and name_picture(picture)) or found[2])

    heading = f"\\problemname{{{latex.escape(title)}}}\n\n"
    typed = read_source(path) if path and path.suffix == ".tex" else None
    # Polygon's `problem` environment and its commands exist only in Polygon's own style.
    if typed is not None and "\\begin{problem}" not in typed:
        suffix, text = "tex", _LATEX_PICTURE.sub(rename, typed)
        text = text if "\\problemname" in text else heading + text
    elif legacy or (path and path.suffix != ".md"):
        suffix, text = "tex", heading + latex.render(statement, name_picture)
    else:
        suffix, text = "md", markdown.with_dollars(statement.markdown)
        text = markdown.edit_prose(text, lambda prose: _MARKDOWN_PICTURE.sub(rename, prose))
    files: Files = {f"{folder}/{name}": picture for picture, name in names.items()}
    return files | {f"{folder}/problem.en.{suffix}": text.encode()}
