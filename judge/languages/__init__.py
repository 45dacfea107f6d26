"""Languages, as rows of data that `judge.yaml` can override or extend."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from judge.languages.row import Language
from judge.languages.table import LANGUAGES

__all__ = [
    "DATA_SET_PRELUDE",
    "FUNCTION_CALLER",
    "LANGUAGES",
    "Language",
    "language_named",
    "language_of",
    "source_languages",
    "standard_named",
]

FUNCTION_CALLER = Path(__file__).with_name("function_caller.py")
"""The start of the entry file of a Python solution that only defines a function."""
DATA_SET_PRELUDE = "data_set_prelude"
"""A module of the judge's, which a Python script for a data set imports before all else."""

_ALIASES = {
    "g++": "cpp",
    "gcc": "c",
    "golang": "go",
    "delphi": "pascal",
    **dict.fromkeys(("node", "node.js", "nodejs"), "js"),
}


def language_of(filename: str, languages: Mapping[str, Language]) -> str | None:
    """The language of a file, by its extension.

    The last row wins, so that a user's row comes before a built-in one.
    """
    suffix = PurePosixPath(filename).suffix
    rows = list(languages.values())[::-1]
    matches = (
        row.name for end in (suffix, suffix.lower()) for row in rows if end in row.extensions
    )
    return next(matches, None)


def language_named(word: str, languages: Mapping[str, Language]) -> str | None:
    """The language with this name, title or extension, with or without a version: `cpp`,
    `GNU C++17` and `cc`."""
    wanted = word.strip().lower()
    if re.match(r"(python|pypy|py)[\s(]*(cpython |pypy ?)?2", wanted):  # another language
        return wanted if wanted in languages else None
    bare = re.sub(r"^(gnu|gcc|clang|ms|mono)\s+(?=[a-z])|[\d(][\s\S]*", "", wanted).strip()
    if bare == "python" and "pypy" in wanted:
        bare = "pypy"
    for name in (wanted, _ALIASES.get(bare, bare)):
        for row in languages.values():
            if name and name in (row.name.lower(), row.title.lower()):
                return row.name
        if found := language_of(f"source.{name}", languages):
            return found
    return None


def standard_named(word: str, language: Language) -> str:
    """The version that a name such as `GNU C++11` or `C++ 20 (gcc 12.2)` asks for, if any."""
    found = re.search(r"\b(?:[cg]\+\+|cpp|c) ?(\d\d)(?![\d.])|delphi", word.lower())
    named = (found[1] or found[0]) if found else ""
    return named if named in language.standards else ""


def source_languages(languages: Mapping[str, Language]) -> list[str]:
    """The names of the languages that a single source file can be in."""
    return [name for name, row in languages.items() if row.extensions]
