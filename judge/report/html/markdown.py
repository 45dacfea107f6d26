"""Markdown with mathematics -> HTML. Raw HTML stays text, and only local pictures are shown."""

import base64
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from judge.report.html.mathml import MAX_FORMULA_CHARS, render_math
from judge.text import visible

MAX_EMBEDDED_BYTES = 8 << 20
"""For all the pictures of one statement."""

_FORMULA = re.compile(
    r"\$\$\$(?P<polygon>[^$]+)\$\$\$"
    r"|\$\$(?P<block>(?:\\.|[^\\])+?)\$\$"
    r"|\$(?P<inline>(?!\s)(?:\\.|[^$\\])+(?<!\s))\$(?![0-9])"  # not "$5 and $6"
    r"|\$(?P<padded> (?:\\.|[^$\\])+ )\$"
    r"|\\\((?P<parenthesised>(?:[^\\]|\\[^()])++)\\\)",
    re.DOTALL,
)
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CONTROLS = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PICTURE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",  # in an <img>, it can neither run scripts nor fetch
}


def render_markdown(source: str, folder: Path, root: Path) -> str:
    """Pictures are looked for relative to `folder`, and must lie under `root`."""
    parser = MarkdownIt("commonmark", {"html": False}, renderer_cls=_Renderer)
    parser.enable(["table", "strikethrough"])
    parser.inline.ruler.before("escape", "math", _inline_math)
    parser.block.ruler.before("fence", "math", _block_math, {"alt": ["paragraph"]})
    pictures = _Pictures(folder, root)
    html: str = parser.render(source, {"pictures": pictures})
    return _CONTROLS.sub(lambda found: visible(found[0]), html)


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _inline_math(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, min(state.posMax, state.pos + MAX_FORMULA_CHARS))
    if not found or not found.lastgroup:
        return False
    if not silent:
        token = state.push("math", "", 0)
        token.content, token.info = found[found.lastgroup], found.lastgroup
    state.pos = found.end()
    return True


def _block_math(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Between lines of `$$`, a line that starts with `+` or `-` does not start a list."""

    def is_fence(line: int) -> bool:
        return state.src[state.bMarks[line] : state.eMarks[line]].strip() == "$$"

    if not is_fence(first):
        return False
    last = next((line for line in range(first + 1, end) if is_fence(line)), None)
    if last is None:
        return False
    if not silent:
        token = state.push("math", "", 0)
        token.content, token.info = state.getLines(first + 1, last, 0, False), "block"
        state.line = last + 1
    return True


class _Pictures:
    def __init__(self, folder: Path, root: Path) -> None:
        self._folder, self._root = folder, root.resolve()
        self._room_bytes = MAX_EMBEDDED_BYTES

    def embed(self, address: str) -> str | None:
        name = unquote(address)
        for suffix in ("", *_PICTURE_TYPES):  # LaTeX leaves it off
            try:
                path = (self._folder / (name + suffix)).resolve()
                media_type = _PICTURE_TYPES.get(path.suffix.lower())
                allowed = path.is_relative_to(self._root) and path.is_file()
                if media_type and allowed and path.stat().st_size <= self._room_bytes:
                    content = path.read_bytes()
                    self._room_bytes -= len(content)
                    return data_address(media_type, content)
            except (OSError, ValueError, RuntimeError):  # unreadable, a NUL, a loop of links
                return None
        return None


class _Renderer(RendererHTML):
    """Each public method writes the tokens of its name."""

    def math(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return render_math(tokens[idx].content, block=tokens[idx].info == "block")

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        if tokens[idx].info.strip() == "math":
            return render_math(tokens[idx].content, block=True)
        return f"<pre>{escape(tokens[idx].content)}</pre>\n"

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        address = str(tokens[idx].attrs["src"])
        caption = escape(tokens[idx].content)
        if embedded := env["pictures"].embed(address):
            return f'<img src="{embedded}" alt="{caption}">'
        return f'<span class="muted">[picture: {caption or escape(unquote(address))}]</span>'

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        address = str(tokens[idx].attrs["href"])
        return f'<a href="{escape(address)}">' if _WEB_ADDRESS.match(address) else "<a>"

    def heading_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """The page's own headings take the first three levels."""
        level = min(max(int(tokens[idx].tag[1]) + 2, 4), 6)
        return f"<{'/' if tokens[idx].nesting < 0 else ''}h{level}>"

    heading_close = heading_open

    def th_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """Alignment comes as a `style`, which the page's policy would refuse."""
        side = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{side or "left"}">'

    td_open = th_open
