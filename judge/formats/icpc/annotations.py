"""Expectations that are written in a submission's comments. They are not part of the format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from judge.errors import InvalidInput, Place, suggest
from judge.formats.icpc.verdicts import MEANINGS
from judge.model.program import Program
from judge.model.verdict import Verdict

_WORDS = MEANINGS | {
    "CORRECT": MEANINGS["AC"],
    "ACCEPTED": MEANINGS["AC"],
    "WRONG-ANSWER": MEANINGS["WA"],
    "PRESENTATION-ERROR": MEANINGS["WA"],
    "NO-OUTPUT": frozenset({Verdict.WA}),
    "TIMELIMIT": MEANINGS["TLE"],
    "TIME-LIMIT-EXCEEDED": MEANINGS["TLE"],
    "RUN-ERROR": MEANINGS["RTE"],
    "RUN-TIME-ERROR": MEANINGS["RTE"],
    "MLE": frozenset({Verdict.MLE}),
    "MEMORY-LIMIT": frozenset({Verdict.MLE}),
    "OLE": frozenset({Verdict.OLE}),
    "OUTPUT-LIMIT": frozenset({Verdict.OLE}),
    "COMPILER-ERROR": frozenset({Verdict.CE}),
    "CHECK-MANUALLY": frozenset(Verdict) - {Verdict.JE},
}
_NUMBER = re.compile(r"[-+]?\d{1,30}(?:\.(\d{1,30}))?(?:[eE][-+]?\d\d?)?(?![\w-])")


class _Mention(NamedTuple):
    text: str
    """What follows the tag on its line."""
    is_tag: bool
    """It is laid out as a tag is, and not as part of a sentence."""
    place: Place


def expected_verdicts(program: Program, tag: str) -> list[frozenset[Verdict]]:
    """The verdicts after `@EXPECTED_RESULTS@` (DOMjudge) or `@EXPECTED_GRADES@` (Kattis).

    DOMjudge also takes verdicts after `@EXPECTED_SCORE@`.
    """
    mistake = None
    for mention in _mentions(program, tag):
        if tag == "SCORE" and _NUMBER.match(mention.text):
            continue
        listed = re.split(r"[^\w ,\t-]", mention.text)[0]
        found = re.findall(r"\w[\w-]*", listed.upper().replace("_", "-"))
        unknown = next((word for word in found if word not in _WORDS), None)
        if found and not unknown:
            return [_WORDS[word] for word in found]
        if unknown and mention.is_tag and not mistake:
            cause = f"unknown verdict '{unknown}'"
            mistake = InvalidInput(cause, suggest(unknown, _WORDS), mention.place)
    if mistake:
        raise mistake
    return []


def expected_score(program: Program) -> tuple[float, float] | None:
    """The scores that `@EXPECTED_SCORE@` (DOMjudge) allows. A decimal may have been rounded."""
    for mention in _mentions(program, "SCORE"):
        if number := _NUMBER.match(mention.text):
            slack = 0.5 * 10 ** -max(len(number[1]), 2) if (number[1] or "").strip("0") else 0
            return float(number[0]) - slack, float(number[0]) + slack
    return None


def _mentions(program: Program, tag: str) -> Iterator[_Mention]:
    pattern = re.compile(rf"@EXPECTED_{tag}@(:?)[ \t]*(.{{0,1000}})".encode(), re.IGNORECASE)
    for name, content in program.files.items():
        if not isinstance(content, bytes):
            continue
        line, counted = 1, 0
        for match in pattern.finditer(content):
            assert program.origin
            start, text = match.start(), match[2].decode(errors="replace")
            line, counted = line + content.count(b"\n", counted, start), start
            after_word = re.search(rb"\w[ \t]+\Z", content[max(start - 20, 0) : start])
            is_tag = not after_word and (bool(match[1]) or text == text.upper())
            path = program.origin / name if program.origin.is_dir() else program.origin
            yield _Mention(text, is_tag, Place(path, line))
