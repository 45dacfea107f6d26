"""The statement of an export. The legacy format takes no Markdown, so that is converted."""

import re
from pathlib import Path

from judge.formats.export.files import Files, safe_name
from judge.model.problem import Problem
from judge.statement import latex, markdown
from judge.statement.complete import NEXT_SAMPLE, OTHER_SAMPLES, complete, filled_source
from judge.statement.reader import MARKDOWN_TITLE, is_pdf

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
    statement, _, appended = complete(problem)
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

    def as_latex(block: str) -> str:
        return latex.render(statement._replace(markdown=block), name_picture)

    heading = f"\\problemname{{{latex.escape(title)}}}\n\n"
    typed = None
    if path and path.suffix == ".tex":
        typed = filled_source(problem, lambda _, block: as_latex(block))
    # Polygon's `problem` environment and its commands exist only in Polygon's own style.
    if typed is not None and "\\begin{problem}" not in typed:
        suffix, text = (
            "tex",
            _LATEX_PICTURE.sub(rename, typed) + (appended and "\n" + as_latex(appended)),
        )
        text = text if "\\problemname" in text else heading + text
    elif legacy or (path and path.suffix != ".md"):
        suffix, text = "tex", heading + latex.render(statement, name_picture)
    else:
        suffix, text = "md", markdown.with_dollars(statement.markdown)
        text = markdown.edit_prose(text, lambda prose: _MARKDOWN_PICTURE.sub(rename, prose))
    text = _without_sample_places(text)
    files: Files = {f"{folder}/{name}": picture for picture, name in names.items()}
    return files | {f"{folder}/problem.en.{suffix}": text.encode()}


def _without_sample_places(text: str) -> str:
    """The text without the samples' places, or a heading that has nothing else below it.

    problemtools puts samples last, and cannot make a PDF of a statement that places them.
    """
    slot = rf"[{NEXT_SAMPLE}{OTHER_SAMPLES}]\s*"
    heading = r"^(?:\\(?:sub)?section\*?\{|#+ )"
    left_empty = rf"{heading}.*\n\s*(?:{slot})+(?={heading}|\Z)"
    return re.sub(f"{left_empty}|{slot}", "", text, flags=re.MULTILINE).rstrip() + "\n"
