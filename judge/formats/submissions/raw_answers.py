"""Finding the program in a model's raw answer.

A Markdown parser will not do: models put fences in the middle of a line, or inside tags.
"""

import re
import textwrap
from typing import NamedTuple

from judge.languages import Language
from judge.languages.outline import outline_of

_OPENING = re.compile(r"\s*+(`{3,}+)[ \t]*+([\w+#.-]*+)[^`]*+")
_OPENING_AFTER_TEXT = re.compile(r"[^`]++(`{3,}+)([\w+#]++)\s*+")
_CLOSING = re.compile(r"^\s*+(`{3,}+)(?!\w)|(?<!`)(`{3,}+)(?:</\w+>|\s)*+$")
_QUOTING_NODES = re.compile("string|comment|heredoc")


class Block(NamedTuple):
    """A fenced block."""

    tag: str
    """The word after the opening fence, which usually names the language."""
    code: str


def last_block(answer: str) -> Block | None:
    """The last fenced block. One that is never closed runs to the end."""
    last, fence, tag = None, "", ""
    lines: list[str] = []
    for line in answer.replace("\r\n", "\n").split("\n"):
        opening = _OPENING.fullmatch(line)
        closing = _CLOSING.search(line) if fence and "```" in line else None
        if not fence:
            if opening := opening or _OPENING_AFTER_TEXT.fullmatch(line):
                fence, tag, lines = opening[1], opening[2], []
        elif closing and len(closing[1] or closing[2]) >= len(fence):
            lines += filter(str.strip, [line[: closing.start()]])
            last, fence = Block(tag, _unindented(lines)), ""
        elif opening and opening[1] == fence:  # the block before it was left open by mistake
            tag, lines = opening[2], []
        else:
            lines.append(line)
    is_cut_short = fence and (tag or any(map(str.strip, lines)))
    return Block(tag, _unindented(lines)) if is_cut_short else last


def _unindented(lines: list[str]) -> str:
    code = "".join(line + "\n" for line in lines)
    is_indented = all(line[0] in " \t" for line in lines if line.strip())
    return textwrap.dedent(code) if is_indented else code


def only_quotes_fences(source: bytes, language: Language) -> bool:
    """Whether a text is a program that has fences in its strings or comments, and nowhere else."""
    outline = outline_of(language.parser, source)
    if not outline.grammar:
        return not re.search(rb"^```", source, re.MULTILINE)
    for fence in re.finditer(rb"```", source):
        node = outline.root.descendant_for_byte_range(*fence.span())
        while node and not _QUOTING_NODES.search(node.type):
            node = node.parent
        # Some grammars take the backticks themselves for the start of a string.
        if node is None or source.startswith(b"`", node.start_byte):
            return False
    return True
