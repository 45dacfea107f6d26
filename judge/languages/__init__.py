"""Languages, as rows of data that `judge.yaml` can override or extend."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from judge.languages.row import Language
from judge.languages.table import LANGUAGES

__all__ = ["LANGUAGES", "Language", "language_named", "language_of"]


def language_of(filename: str, languages: Mapping[str, Language]) -> str | None:
    """By extension. The last row wins, so that a user's row comes before a built-in one."""
    suffix = PurePosixPath(filename).suffix
    rows = list(languages.values())[::-1]
    matches = (
        row.name for end in (suffix, suffix.lower()) for row in rows if end in row.extensions
    )
    return next(matches, None)


def language_named(word: str, languages: Mapping[str, Language]) -> str | None:
    """By name, title or extension: `cpp`, `C++` and `cc` are one language."""
    wanted = word.lower()
    for row in languages.values():
        if wanted in (row.name.lower(), row.title.lower()):
            return row.name
    return language_of(f"source.{wanted.removesuffix('3')}", languages) or next(
        (name for name in languages if wanted == f"{name}3"), None
    )
