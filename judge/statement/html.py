"""A statement as a fragment of HTML that can run nothing and fetch nothing."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import unquote

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import OptionsDict

from judge.statement.formula import to_mathml
from judge.statement.markdown import parse, picture_label
from judge.statement.reader import PICTURE_TYPES, Statement

MAX_EMBEDDED_BYTES = 8 << 20
"""The limit on the total size of one statement's embedded pictures."""

_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)


def render(statement: Statement, top_level: int = 4) -> str:
    """`top_level` is the level of its main headings: the page's own take those above."""
    return _Renderer(statement, top_level).written(parse(statement.markdown))


def render_line(statement: Statement) -> str:
    """A statement of one line, such as a title, with no paragraph around it."""
    return _Renderer(statement).written(parse(f"# {statement.markdown}")[1:2])


def unshown_pictures(statement: Statement) -> list[str]:
    """The addresses of the pictures that `render` cannot embed."""
    renderer = _Renderer(statement)
    renderer.written(parse(statement.markdown))
    return renderer.unshown


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


class _Renderer(RendererHTML):
    """Renders Markdown tokens as HTML.

    A method with the name of a type of token writes those tokens.
    """

    def __init__(self, statement: Statement, top_level: int = 4) -> None:
        super().__init__()
        self._statement, self._top_level = statement, top_level
        self._room_bytes = MAX_EMBEDDED_BYTES
        self.unshown: list[str] = []

    def written(self, tokens: Sequence[Token]) -> str:
        options: Any = {"xhtmlOut": True, "breaks": False}
        return self.render(tokens, OptionsDict(options), {})

    def paragraph_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """Mark a paragraph of nothing but pictures, which a page may centre."""
        inner = {each.type for each in tokens[idx + 1].children or () if each.content.strip()}
        has_picture = any(each.type == "image" for each in tokens[idx + 1].children or ())
        if has_picture and inner <= {"image"}:
            tokens[idx].attrSet("class", "picture")
        return self.renderToken(tokens, idx, options, env)

    def math(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return to_mathml(tokens[idx].content, display=tokens[idx].type == "display_math")

    display_math = math

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f"<pre>{escape(tokens[idx].content)}</pre>\n"

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        path = self._statement.picture(str(tokens[idx].attrs["src"]))
        media_type = path and PICTURE_TYPES.get(path.suffix.lower())
        with suppress(OSError):
            if path and media_type and path.stat().st_size <= self._room_bytes:
                content = path.read_bytes()
                self._room_bytes -= len(content)
                address = data_address(media_type, content)
                return f'<img src="{address}" alt="{escape(tokens[idx].content)}">'
        self.unshown.append(unquote(str(tokens[idx].attrs["src"])))
        return f'<span class="muted">{escape(picture_label(tokens[idx]))}</span>'

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        address = str(tokens[idx].attrs["href"])
        return f'<a href="{escape(address)}">' if _WEB_ADDRESS.match(address) else "<a>"

    def heading_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        level = min(max(int(tokens[idx].tag[1]) - 2, 0) + self._top_level, 6)
        return f"<{'/' if tokens[idx].nesting < 0 else ''}h{level}>"

    heading_close = heading_open

    def th_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """Write a cell's alignment as a class, since the page's policy refuses a `style`."""
        side = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{side or "left"}">'

    td_open = th_open
