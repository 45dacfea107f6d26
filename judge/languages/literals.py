"""The string literals of a source, each with the code around it.

It is a quick scan that serves every language, so what rests on it must bear a wrong guess.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

_SCANNED_CHARS = 1 << 20
_CONTEXT_CHARS = 200
_MOST_LITERALS = 2000
_SLASHES = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_HASH = r"(?<![$'{])#[^\n]*"
_LONG = r'"""(?s:.*?)(?:"""|\Z)'
PASCAL_COMMENT = r"//[^\n]*|\{[^}]*\}?|\(\*(?s:.*?)(?:\*\)|\Z)"
_COMMENTS = {
    "python.Python": rf"#[^\n]*|^[ \t]*(?:{_LONG}|'''(?s:.*?)(?:'''|\Z))",
    "scripts.Ruby": _HASH,
    "scripts.Elixir": _HASH,
    "scripts.Bash": _HASH,
    "modules.Haskell": r"--[^\n]*|\{-(?s:.*?)(?:-\}|\Z)",
    "modules.Pascal": PASCAL_COMMENT,
}
_QUOTED = r"(?<!\\){0}(?:[^{0}\\\n]|\\.){{0,2000}}{0}"
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"
_CONDITIONAL = (
    r"[ \t]*#[ \t]*(?:(if)(?:(n?)def|[ \t]*(!?)[ \t]*(?:defined)?)[ \t(]*(.*?)[\s)]*$"
    r"|(else|elif|endif)\b)"
)

READS_STANDARD_INPUT = (
    r"\b(?:cin\s*(?:>>|\.get|,)|scanf(?:_s)?\s*\(|getchar\w*\s*\(|gets\b|(?:raw_)?input\s*\("
    r"|stdin\b|Stdin\b|STDIN\b|System\.`?in\b|Console\.(?:Read|In\b)|readln\b|readLn\b"
    r"|(?<!\.)readLine\s*\(|getLine\b|getContents\b|fmt\.Scan|read\s+[-\w]"
    r"|(?:open|read|readFileSync)\s*\(\s*0\b)"
)


class Literal(Struct, frozen=True):
    """A string as it is written, without its quotes."""

    text: str
    before: str
    """The code from the start of its statement or line."""
    after: str
    """The code that follows it, for a few lines."""


class Scanned(Struct, frozen=True):
    code: str
    """The source without its comments, and without what the preprocessor surely drops."""
    literals: tuple[Literal, ...]


def scan(source: bytes, parser: str, *, local: bool = False) -> Scanned:
    """`parser` is the language's, and `local` is as in a `Program`."""
    quotes = "\"'`" if parser.startswith(("python.", "scripts.", "modules.Pascal")) else '"'
    strings = "|".join(map(_QUOTED.format, quotes))
    comments = _COMMENTS.get(parser, _SLASHES)
    text = source[:_SCANNED_CHARS].decode(errors="replace")
    code = re.sub(rf"(?m){comments}|({strings}|{_CHARACTER})", lambda found: found[1] or "", text)
    if parser in ("c.C", "units.CSharp"):
        code = "\n".join(_compiled_lines(code, local))
    if parser == "scripts.Bash":  # its file names need no quotes
        strings += r"|(?<![\w.$/{}-])[\w.$/{}-]{1,80}\.[A-Za-z]+\b"
    spans = [each.span() for each in re.finditer(rf"({strings})|{_CHARACTER}", code) if each[1]]
    if len(spans) > _MOST_LITERALS:  # those in the middle are a table
        del spans[_MOST_LITERALS // 2 : -_MOST_LITERALS // 2]
    literals = []
    for start, end in spans:
        text = code[start + 1 : end - 1] if code[start] in quotes else code[start:end]
        before = code[max(start - _CONTEXT_CHARS, 0) : start]
        statement = before.rstrip().rpartition("\n")[2].rpartition(";")[2]
        literals.append(
            Literal(text, " ".join(statement.split()), code[end : end + _CONTEXT_CHARS])
        )
    return Scanned(code, tuple(literals))


def _compiled_lines(code: str, local: bool) -> Iterator[str]:
    """The lines but for those under a condition that the judge's own symbols make false."""
    known = {"LOCAL": local, "DEBUG": local, "ONLINE_JUDGE": not local}
    for name in re.findall(r"#[ \t]*(?:define|undef)[ \t]+(\w+)", code):
        known.pop(name, None)
    conditions: list[bool | None] = []
    dropping = 0
    for line in code.split("\n"):
        found = re.match(_CONDITIONAL, line[:_CONTEXT_CHARS]) if "#" in line else None
        if not found:
            if not dropping:
                yield line
        elif found[1]:
            is_defined, is_negated = known.get(found[4]), bool(found[2] or found[3])
            conditions.append(None if is_defined is None else is_defined != is_negated)
            dropping += conditions[-1] is False
        elif conditions:
            held = conditions.pop()
            dropping -= held is False
            if found[5] != "endif":
                conditions.append(False if held else None)
                dropping += bool(held)
