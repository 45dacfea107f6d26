"""`handout`: writing what contestants get."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from judge import writing
from judge.api.context import Context
from judge.api.workspace import samples
from judge.errors import Place, Unexpected
from judge.formats.export.files import safe_name
from judge.formats.handout import check_destination, marked_booklet, write_archive
from judge.formats.public import attachments
from judge.grading.prepare import prepare_problem
from judge.grading.scoring import max_score
from judge.model.handout import BOOKLET, PAGE, SAMPLES, Entry, Handout, HandoutResult
from judge.model.problem import Problem
from judge.model.program import Data
from judge.model.settings import letter
from judge.report import printing
from judge.report.html.handout import render_handout
from judge.statement.complete import complete
from judge.statement.html import unshown_pictures
from judge.statement.reader import is_pdf
from judge.text import duration, listed


def write_handout(
    context: Context, problems: Sequence[Problem], folder: Path, *, pdf: bool
) -> HandoutResult:
    """Writes all of the handout's files, or none."""
    folder = folder.absolute()
    check_destination(folder, problems, pdf=pdf)
    browser = printing.find_browser() if pdf else None
    notes = [note for each in problems for note in _statement_notes(each, pdf=pdf)]
    handout = _collect(context, problems)
    for problem, entry in zip(problems, handout.entries, strict=True):
        if not entry.samples:
            notes.append(f"{problem.id} has no samples")
        if vague := [g.name for g in problem.groups if g.validators and not g.description]:
            notes.append(
                f"{problem.id}: the scoring table cannot say what the validators of "
                f"{listed(vague)} check; give the group a `description`"
            )
        if problem.time_rule:
            limit = duration(entry.problem.limits.time_s)
            notes.append(f"{problem.id} states no time limit; {limit} was derived on this machine")
    page = render_handout(handout, with_pdf=pdf)
    with TemporaryDirectory(prefix="judge-handout-") as scratch:
        write_archive(handout, archive := Path(scratch, SAMPLES))
        # The page goes first: it is what marks the others as a handout's.
        files: dict[Path, Data] = {folder / PAGE: page.encode(), folder / SAMPLES: archive}
        if browser:
            files[folder / BOOKLET] = marked_booklet(printing.print_page(browser, page.encode()))
            if lacking := printing.letters_without_font(page):
                notes.append(f"no installed font has {listed(lacking)}; the booklet shows boxes")
        elif (folder / BOOKLET).exists():
            notes.append(f"{Place(folder / BOOKLET)} is from before; --pdf brings it up to date")
        writing.write_files(files, unfollowed=files)
    return HandoutResult(
        folder=folder,
        files=tuple(files),
        problems=tuple(each.id for each in problems),
        letters=tuple(each.letter for each in handout.entries),
        notes=(*context.example_notices(problems), *notes),
    )


def _collect(context: Context, problems: Sequence[Problem]) -> Handout:
    """Problems of the contest keep their letters. Any other set is lettered in its own order."""
    contest = context.workspace.settings.contest
    if contest and (letters := context.contest_letters(problems)):
        title, date = contest.title or "Problem Set", contest.date
    elif len(problems) > 1:
        title, date, letters = "Problem Set", "", [letter(at) for at in range(len(problems))]
    else:
        title, date, letters = "", "", [""]
    entries = (_entry(context, *each) for each in zip(problems, letters, strict=True))
    return Handout(title, date, tuple(entries))


def _entry(context: Context, problem: Problem, letter: str) -> Entry:
    attached, shown = attachments(problem), samples(context, problem)
    for sample in shown:
        if not sample.conversation and sample.output is None:
            why = "no reference is AC on" if sample.input is None else "the references disagree on"
            cause = f"nothing was written: in {problem.id}, {why} the sample {sample.name}"
            raise Unexpected(cause, "judging the problem shows why")
    if problem.time_rule:
        with context.progress() as progress:
            derived = prepare_problem(context.session, problem, progress=progress).problem
        problem = problem.with_time_limit(derived.limits.time_s)
    most = max_score(problem)
    is_scored = len(problem.groups) > 1 or most != 100
    folder = "-".join(filter(None, (letter, safe_name(problem.id))))
    points = most if is_scored and math.isfinite(most) else None
    return Entry(problem, letter, folder, points, tuple(shown), attached)


def _statement_notes(problem: Problem, *, pdf: bool) -> Iterator[str]:
    if not problem.statement:
        yield f"{problem.id} has no statement"
    elif is_pdf(problem.statement):
        if pdf:
            yield f"the statement of {problem.id} is a PDF, so it is in {SAMPLES}, not the booklet"
    elif unshown := unshown_pictures(complete(problem).statement):
        yield (
            f"{problem.id}: the picture {listed(unshown)} is not shown; it must be a PNG, JPEG, "
            "GIF, WebP or SVG in the problem's folder, and all together at most 8 MiB"
        )
