"""The gradebook: a CSV with one row for each submitter and one column for each problem."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from judge.model.submissions import SubmissionResult, Submitter
from judge.text import natural_key, points, visible

_UNREADABLE = "unreadable"
_ENCODING = "utf-8-sig"
"""Without the byte order mark, Excel reads UTF-8 as the local code page."""

# Not all that `visible` escapes: wide spaces and joiners are part of people's names.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[-=+@－＝＋＠])')


def render(
    problems: Sequence[str],
    rows: Iterable[tuple[str, Mapping[str, float | None]]],
    submitters: Mapping[str, Submitter] | None = None,
    unreadable: Iterable[SubmissionResult] = (),
) -> bytes:
    """The gradebook as CSV. Each row has the score of each submitted problem, or None for JE.

    If a course system named any of the `submitters`, there are columns for what it said.
    """
    submitters, unread = submitters or {}, {(each.id, each.problem) for each in unreadable}
    problems = sorted({*problems, *(problem for _, problem in unread)}, key=natural_key)
    downloaded = any(each.name or each.system_id for each in submitters.values())
    sink = io.StringIO(newline="")
    writer = csv.writer(sink)
    writer.writerow(
        ["submitter", *["name", "id", "late"] * downloaded, *map(_text, problems), "total"]
    )
    for submitter, scores in rows:
        known = [score for score in scores.values() if score is not None]
        total = sum(known) if len(known) == len(scores) else None
        cells = [_score(scores[problem]) if problem in scores else "" for problem in problems]
        for at, problem in enumerate(problems):
            cells[at] = _UNREADABLE if (submitter, problem) in unread else cells[at]
        cells.append(_UNREADABLE if _UNREADABLE in cells else _score(total))
        about = _about(submitters[submitter]) if downloaded else []
        writer.writerow([_text(submitter), *about, *cells])
    return sink.getvalue().encode(_ENCODING, "backslashreplace")


def _about(submitter: Submitter) -> list[str]:
    late = {True: "yes", False: "no", None: ""}[submitter.late]
    return [_text(submitter.name), submitter.system_id, late]


def _score(score: float | None) -> str:
    return "JE" if score is None else points(score)


def _text(text: str) -> str:
    # macOS stores accents in file names as separate characters, which no class list matches.
    text = _CONTROLS.sub(lambda found: visible(found[0]), unicodedata.normalize("NFC", text))
    return _FORMULA_START.sub(r"\1'", text)
