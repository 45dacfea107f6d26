"""TeX mathematics -> MathML that holds nothing but mathematics.

latex2mathml's own text output leaves `\\text{<script>}` unescaped and honours `\\href`, `\\style`
and `\\class`. So its tree is written out here, with only the elements and attributes listed.
"""

import re
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MAX_FORMULA_CHARS = 4000

_ELEMENTS = re.compile(
    "math|mi|mn|mo|mtext|mspace|mrow|mfrac|msqrt|mroot|mstyle|mpadded|mphantom"
    "|msub|msup|msubsup|munder|mover|munderover|mtable|mtr|mtd"
)
_ATTRIBUTES = re.compile(
    "display|displaystyle|scriptlevel|mathvariant|stretchy|fence|form|accent|largeop|movablelimits"
    "|linethickness|columnalign|lspace|rspace|minsize|maxsize|width"
)
_WORD_OR_SMALL_LENGTH = re.compile(r"[a-z-]+|-?[0-9](\.[0-9]+)?(em|ex|pt|px)?")
_CHARACTER_REFERENCE = re.compile(r"&#x(0?[0-9A-Fa-f]{4,5});")
_DEFINITION = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)(?![a-z])")


def render_math(tex: str, *, block: bool) -> str:
    """A formula that cannot be converted is shown as it was typed."""
    # Definitions can expand without bound.
    if len(tex) <= MAX_FORMULA_CHARS and not _DEFINITION.search(tex):
        try:
            return _write(convert_to_element(tex, display="block" if block else "inline"))
        except Exception:  # the library's errors share no base class
            pass
    return f"<code>{escape(tex)}</code>"


def _write(element: Element) -> str:
    tag = element.tag if _ELEMENTS.fullmatch(element.tag) else "mrow"
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if _ATTRIBUTES.fullmatch(name) and _WORD_OR_SMALL_LENGTH.fullmatch(value)
    )
    content = _CHARACTER_REFERENCE.sub(lambda found: chr(int(found[1], 16)), element.text or "")
    return f"<{tag}{attributes}>{escape(content)}{''.join(map(_write, element))}</{tag}>"
