"""Python scripts that were written to be the body of a function.

The runners of APPS, TACO and LiveCodeBench wrap a script in a function, and APPS's own solutions
rely on that.
"""

import re

from msgspec.structs import replace

from judge import data
from judge.languages.outline import outline_of
from judge.languages.outline.base import ancestors
from judge.model.program import Program


def as_script(program: Program) -> Program:
    """The program with its top-level `return` as an exit, and `nonlocal` as `global` where no
    function encloses its own. Both are syntax errors otherwise, so a valid script never changes."""
    entry = program.sources[0]
    source = data.read(program.files[entry])
    if program.language not in ("python", "pypy") or not re.search(b"return|nonlocal", source):
        return program
    outline = outline_of("python.Python", source)
    if outline.root.has_error or outline.root.end_byte < len(source.rstrip()):
        return program
    edits = []
    for token in outline.tokens("return", "nonlocal"):
        statement, *outer = ancestors(token)
        functions = sum(node.type == "function_definition" for node in outer)
        if token.type == "nonlocal" and functions == 1:
            edits.append((token.byte_range, b"global"))
        elif token.type == "return" and not functions:
            value = source[token.end_byte : statement.end_byte].strip()
            edits.append((statement.byte_range, b"(%s); raise SystemExit" % value))
    for (start, end), text in reversed(edits):
        source = source[:start] + text + source[end:]
    return replace(program, files=program.files | {entry: source})
