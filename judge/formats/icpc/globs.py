"""The patterns of submissions.yaml: `*` within a name, and `{a,b}`."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from judge.errors import InvalidInput, place_of

MAX_ALTERNATIVES = 10_000
_BRACES = re.compile(r"\{([^{}]*)\}")


def matching(pattern: str, paths: Iterable[str]) -> list[str]:
    """The paths that the pattern matches, or one of whose parent folders it matches."""
    if "**" in pattern or "[" in pattern:
        cause = "the format's patterns have neither '**' nor '[...]'"
        raise InvalidInput(cause, "use '*' and '{a,b}'", place_of(pattern))
    choices = [each.replace("?", "[?]").strip("/").split("/") for each in _expanded(pattern)]
    return [path for path in paths if any(_covers(each, path.split("/")) for each in choices)]


def _covers(patterns: list[str], names: list[str]) -> bool:
    return len(patterns) <= len(names) and all(map(fnmatchcase, names, patterns))


def _expanded(pattern: str) -> set[str]:
    done: set[str] = set()
    pending = [str(pattern)]
    for _ in range(MAX_ALTERNATIVES):
        if not pending:
            return done
        text = pending.pop()
        if braces := _BRACES.search(text):
            before, after = text[: braces.start()], text[braces.end() :]
            pending += [before + choice.strip() + after for choice in braces[1].split(",")]
        else:
            done.add(text)
    cause = f"this pattern has more than {MAX_ALTERNATIVES:,} alternatives"
    raise InvalidInput(cause, "use '*' in place of some braces", place_of(pattern))
