"""Expectations that are written in a submission's comments. Neither is part of the format."""

import re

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


def annotation(program: Program, tag: str) -> list[frozenset[Verdict]]:
    """The verdicts after `@EXPECTED_RESULTS@` (DOMjudge) or `@EXPECTED_GRADES@` (Kattis)."""
    pattern = re.compile(rf"@EXPECTED_{tag}@:?([\w ,\t-]*)".encode(), re.IGNORECASE)
    for name, content in program.files.items():
        if isinstance(content, bytes) and (match := pattern.search(content)):
            found = re.findall(r"\w[\w-]*", match[1].decode().upper().replace("_", "-"))
            if unknown := next((word for word in found if word not in _WORDS), None):
                assert program.origin
                path = program.origin / name if program.origin.is_dir() else program.origin
                place = Place(path, content.count(b"\n", 0, match.start()) + 1)
                raise InvalidInput(f"unknown verdict '{unknown}'", suggest(unknown, _WORDS), place)
            return [_WORDS[word] for word in found]
    return []
