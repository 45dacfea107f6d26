"""Converting a LaTeX statement to Markdown. Unknown commands leave their text."""

import re
from collections.abc import Iterator
from html import unescape
from urllib.parse import quote

from pylatexenc.latex2text import get_default_latex_context_db

from judge.statement.markdown import literal

MAX_NESTING = 40
MAX_EXPANDED_CHARS = 1 << 20

_ITEM, _CELL = "\ufdd0", "\ufdd1"  # code points that Unicode keeps for internal use
_BRACED = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
_DEFINITION = re.compile(
    r"\\(?:(?:new|renew|provide)command\*?|def)\s*\{?\\([a-zA-Z]+)\}?(\[\d\])?(?:\[[^]\n]*\])?"
    + _BRACED
)
_COMMAND = re.compile(r"\\([a-zA-Z]+)(\{\})?")
_COMMENT = re.compile(r"(?<!\\)%.*\n?")
_TOKEN = re.compile(
    r"\\begin\{(?P<verbatim>verbatim|lstlisting|tikzpicture|comment)\}(?P<code>.*?)"
    r"(?:\\end\{(?P=verbatim)\}|\Z)"
    r"|\\begin\{(?P<display>equation|align|gather|displaymath)\*?\}(?P<lines>.*?)"
    r"(?:\\end\{(?P=display)\*?\}|\Z)"
    r"|(?:\$\$|\\\[)(?P<block>.*?)(?:\$\$|\\\]|\Z)"
    r"|(?:\$|\\\()(?P<inline>(?:\\[^)]|[^$\\])*+)(?:\$|\\\))?"
    r"|\\verb(?P<bar>[^a-zA-Z\s])(?P<literal>[^\n]{0,200}?)(?P=bar)"
    r"|\\(?P<edge>begin|end)\{(?P<environment>[a-zA-Z]+)\*?\}(?:\[[^]\n]{0,80}\])?"
    r"|\\(?P<command>[a-zA-Z]+)\*?(?:\[[^]\n]{0,80}\])?"
    r"|\\(?P<escaped>.)|``|''|<<|>>|---?|\s+|[^\W_]+|.",
    re.DOTALL,
)
_SYMBOLS = {"``": "“", "''": "”", "`": "‘", "'": "’", "--": "–", "---": "—", "~": "\u00a0"}
_SYMBOLS |= {"<<": "«", ">>": "»"}
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303"}
_ESCAPED = {"\\": "\n", ",": "\u202f", " ": " ", "\n": " ", "-": "", "/": ""}
_HEADINGS = ("section", "subsection", "subsubsection", "paragraph")
_SECTIONS = {"InputFile": "Input", "OutputFile": "Output"} | {
    name: name for name in ("Interaction", "Note", "Notes", "Scoring")
}
_DROPPED = ("vspace", "hspace", "label", "phantom", "usepackage", "input", "color", "cline")
_COMMANDS: dict[str, tuple[int, str]] = {  # the number of arguments, and what they become
    **dict.fromkeys(_HEADINGS, (1, "\n\n## {0}\n\n")),
    **{name: (0, f"\n\n## {heading}\n\n") for name, heading in _SECTIONS.items()},
    **dict.fromkeys(_DROPPED, (1, "")),
    **dict.fromkeys(("emph", "textit"), (1, "*{0}*")),
    "problemname": (1, "\n\n# {0}\n\n"),
    "textbf": (1, "**{0}**"),
    "caption": (1, "\n\n*{0}*\n\n"),
    "footnote": (1, " ({0})"),
    "href": (2, "[{1}]({address[0]})"),
    "includegraphics": (1, "![]({address[0]})"),
    "illustration": (3, "![]({address[1]})\n\n{2}\n\n"),
    "multicolumn": (3, "{2}"),
    "textcolor": (2, "{1}"),
    **dict.fromkeys(("setlength", "exmp", "exmpfile"), (2, "")),  # samples come from the cases
    "par": (0, "\n\n"),
    "item": (0, _ITEM),
}
_ARGUMENTS_OF_ENVIRONMENTS = {
    "tabular": 1,
    "minipage": 1,
    "wrapfigure": 2,
    "subfigure": 1,
    "problem": 5,
}
_KNOWN = get_default_latex_context_db()
_TITLED = ("Input", "Output", "Interaction")


def latex_to_markdown(source: str) -> str:
    source = _COMMENT.sub("", source)
    constants = {m[1]: m[3] for m in _DEFINITION.finditer(source) if not m[2]}
    source = _DEFINITION.sub("", source)
    longest = max(map(len, constants.values()), default=0)
    for _ in range(2):  # one constant may be written in terms of another
        if source.count("\\") * longest <= MAX_EXPANDED_CHARS:
            source = _COMMAND.sub(lambda found: constants.get(found[1], found[0]), source)
    return _Reader(_TOKEN.finditer(source)).until_closed().replace(_ITEM, "")


def _symbol(command: str) -> str:
    """The text of a command that takes no arguments, such as `\\ss`. Any other has none."""
    text = getattr(_KNOWN.get_macro_spec(command), "simplify_repl", None)
    return text if isinstance(text, str) and "%" not in text else ""


def _table(body: str) -> str:
    rows = [row.split(_CELL) for row in body.replace("|", "\\|").split("\n") if row.strip()]
    if not rows:
        return ""
    columns = max(map(len, rows))
    head = rows[0] + [" "] * (columns - len(rows[0]))
    return "\n".join(f"|{'|'.join(row)}|" for row in (head, ["-"] * columns, *rows[1:]))


class _Reader:
    def __init__(self, tokens: Iterator[re.Match[str]]) -> None:
        self._tokens = tokens
        self._depth = 0
        self._in_table = False

    def until_closed(self) -> str:
        """Convert up to the end of the current group or environment."""
        if self._depth >= MAX_NESTING:
            return ""
        self._depth += 1
        parts = []
        for token in self._tokens:
            if self._depth > 1 and (token[0] == "}" or token["edge"] == "end"):
                break
            parts.append(self._convert(token))
        self._depth -= 1
        return "".join(parts)

    def _argument(self) -> str:
        token = next((each for each in self._tokens if not each[0].isspace()), None)
        if token is None:
            return ""
        return self.until_closed().strip() if token[0] == "{" else literal(token[0])

    def _convert(self, token: re.Match[str]) -> str:
        text = token[0]
        if token["verbatim"]:
            shown = token["verbatim"] in ("verbatim", "lstlisting")
            return "\n\n~~~~\n" + token["code"].strip("\n") + "\n~~~~\n\n" if shown else ""
        if token["display"] == "align":
            return f"$$\\begin{{align*}}{' '.join(token['lines'].split())}\\end{{align*}}$$"
        if formula := token["block"] or token["lines"]:
            return f"$${' '.join(formula.split())}$$"
        if token["inline"]:
            return f"\\({' '.join(token['inline'].split())}\\)"
        if token["bar"]:
            return f"`` {token['literal']} ``"
        if token["edge"]:
            return self._environment(token["environment"]) if token["edge"] == "begin" else ""
        if token["command"]:
            return self._command(token["command"])
        if token["escaped"]:
            return self._escaped(token["escaped"])
        if text.isspace():
            return "\n\n" if text.count("\n") > 1 and not self._in_table else " "
        if text == "&" and self._in_table:
            return _CELL
        return self.until_closed() if text == "{" else _SYMBOLS.get(text) or literal(text)

    def _escaped(self, char: str) -> str:
        if char in _ACCENTS:
            word = self._argument()
            return word[:1] + _ACCENTS[char] + word[1:] if word else literal(char)
        return _ESCAPED.get(char, literal(char))

    def _command(self, name: str) -> str:
        if name in ("texttt", "t"):
            text = self._argument()
            return text if "\\(" in text or not text else f"`` {unescape(text)} ``"
        if name not in _COMMANDS:
            return literal(_symbol(name))
        total, form = _COMMANDS[name]
        arguments = [self._argument() for _ in range(total)]
        addresses = [quote(unescape(each), safe="/:?=&#", errors="replace") for each in arguments]
        return form.format(*arguments, address=addresses)

    def _environment(self, name: str) -> str:
        for _ in range(_ARGUMENTS_OF_ENVIRONMENTS.get(name, 0)):
            self._argument()
        outer, self._in_table = self._in_table, self._in_table or name == "tabular"
        body = self.until_closed().strip()
        self._in_table = outer
        if name == "tabular":
            body = _table(body)
        elif name in ("itemize", "enumerate", "description"):
            bullet = "1.  " if name == "enumerate" else "-   "
            items = [item.strip().replace("\n", "\n    ") for item in body.split(_ITEM)[1:]]
            body = "\n".join(bullet + item for item in items)
        return f"\n\n## {name}\n\n{body}\n\n" if name in _TITLED else f"\n\n{body}\n\n"
