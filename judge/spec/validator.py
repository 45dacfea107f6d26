"""A validator that needs nothing but Python: the reader's own source, joined into one file.

The modules in `_READER` must therefore run on Python 3.9, which is what Debian's PyPy offers to
problemtools, and no two of them may define the same name.
"""

import re
from importlib.resources import files
from pprint import pformat

from judge.spec import Spec

_READER = ("operations", "expression", "items", "columns", "graphs", "parse", "read")
_OWN_IMPORT = re.compile(r"^from (?:judge|__future__)\S* import (?:\([^)]*\)|.*)\n", re.MULTILINE)
_LOOSE_SPACING = rb"[\t\r]|  | \n|\n |\A |[^\n]\Z"

_OPENING = '''#!/usr/bin/env python3
"""Validates the input on standard input against SPEC: exit 42 if it is valid, and 43 if not."""

from __future__ import annotations

import builtins
import sys

SPEC = {spec}
EXACT_SPACING = {exact_spacing}

InvalidInput = ValueError
visible = str


def place_of(value):
    return None


def clip(text, length):
    return text[:length]


def count(number, noun):
    return f"{{number}} {{noun}}{{'s' * (number != 1)}}"


def zip(*iterables, strict=False):
    return builtins.zip(*iterables)
'''

_CLOSING = """
def main():
    data = sys.stdin.buffer.read()
    try:
        read_values(parse_items(SPEC), data, blank_end=not EXACT_SPACING)
    except Violation as violation:
        print(ascii(str(violation))[1:-1], file=sys.stderr)
        return 43
    if EXACT_SPACING and re.search({loose!r}, data):
        print("values must be one space apart, and each line must end in LF", file=sys.stderr)
        return 43
    return 42


sys.exit(main())
"""


def is_exactly_spaced(data: bytes) -> bool:
    """Whether values are one space apart, lines end in a bare LF, and the last is not blank."""
    return not re.search(_LOOSE_SPACING, data) and not data.endswith(b"\n\n")


def validator_source(spec: Spec, *, exact_spacing: bool) -> bytes:
    """An ICPC input validator. With `exact_spacing` it also demands `is_exactly_spaced`."""
    source = pformat(spec.source, sort_dicts=False)
    opening = _OPENING.format(spec=source, exact_spacing=exact_spacing)
    modules = [(files("judge.spec") / f"{name}.py").read_text("utf-8") for name in _READER]
    bodies = [_OWN_IMPORT.sub("", module) for module in modules]
    return "\n\n".join([opening, *bodies, _CLOSING.format(loose=_LOOSE_SPACING)]).encode()
