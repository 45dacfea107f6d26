"""The files that a solution may open in place of the standard streams, as USACO's do."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from judge.languages.literals import READS_STANDARD_INPUT, Literal, Scanned

_MOST_INPUTS = 8
_NAME = r"\w[\w.+ -]{0,59}"
_PLACEHOLDER = r"(?:%[sv]|[#$]?\{[^{}]*\}|\$\w+)"
_INPUT_NAME = r"(?i).*\.(?:in|inp|input)|(?:.*[._-])?(?:in|inp|input)s?[\d_]*\.(?:txt|dat)"
_OUTPUT_NAME = r"(?i).*\.(?:out|ou|ans|output)|(?:.*[._-])?(?:out|output)s?[\d_]*\.(?:txt|dat)"
_LOG_NAME = r"(?i)(?:debug|dbg|log|err|error|stderr|trace)s?(?:[._-].*)?"

# What stands before or after the name of a file says how it is used.
_CALL = r"\s*[({!]*\s*(?:(?:new )?File\(|Paths?[.:]*\w*\()?\s*[@r]?$"
_WRITES_BEFORE = (
    r"(?:ofstream\s*\w*|Writer|PrintStream|OutputStream|out\w*\.open|[Cc]reate\w*|[wW]rite\w*)"
    + _CALL
)
_WRITES_AFTER = (
    r"""(?:\)\.c_str\(\))?\s*,\s*(?:(?:mode\s*=\s*)?["'][wa]|(?:std::)?ios\w*::out)"""
    r"|\)\.(?:write|print)"
)
_READS_BEFORE = (
    r"(?:\b(?:f|fre)?open|Open\w*|fstream\s*\w*|Reader|InputStream|File|[rR]ead\w*)" + _CALL
)
_EXISTS_BEFORE = (
    r"(?:[eE]xists?\w*\??|is_?file)\s*\(|\bif\s*\(\s*(?:std::)?(?:fopen|ifstream)\s*\(|\[ -[efr]"
)
_EXISTS_AFTER = r"\)\s*\.(?:exists|is_?[fF]ile|canRead)"
_REDIRECTS = (
    r",\s*stdin\s*\)|[sS]tdin\s*=[^=]|[sS]etIn\b|cin\.rdbuf|fstream\s+cin\b"
    r"|(?i:\bassign(?:file)?\s*\(\s*input\s*,)"  # Pascal
)
_NO_STEM = (
    r"(?:<<|[=!]=|\bcase|\breturn|(?:print|puts|[wW]rite|equals)\w*!?\s*\(?)$"
    r"|^\s*(?:#\s*include|#\s*pragma|import\b)"
)
_NAMES_PROBLEM = r"(?:IO|\bio|_io|(?i:setio|kattio|name|task|prob|file|open))\w*\W*$"
_OWN_NAME = r"__file__|__FILE__|argv\[0\]|get(?:Simple)?Name\(|\bfile!\(|\$0"


class OpenedFiles(Struct, frozen=True):
    """It may name too many: a file that the program does not open does no harm."""

    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    """Globs."""
    reads_standard_input: bool = True
    """It seems to read the real one, and not a file that it puts in its place."""


def opened_files(sources: Sequence[Scanned], own_stem: str) -> OpenedFiles:
    """`own_stem` is the name of the entry file, without its extension."""
    code = "\n".join(each.code for each in sources)
    literals = [literal for each in sources for literal in each.literals]
    uses_stream = bool(re.search(READS_STANDARD_INPUT, code))
    redirects = bool(re.search(_REDIRECTS, code))
    sure, likely, outputs, written, optional = [], [], [], [], set()
    for literal in literals:
        if not (name := _glob(literal)):
            continue
        if uses_stream and _tests_existence(literal):
            optional.add(name)
        if re.fullmatch(_INPUT_NAME, name):
            sure.append(name)
        elif _takes_errors(literal):
            continue
        elif re.fullmatch(_OUTPUT_NAME, name):
            outputs.append(name)
        elif _is_written(literal):
            written.append(name)
        elif re.search(_READS_BEFORE, literal.before):
            likely.append(name)
    # A file of any other name may hold a dictionary or timings, unless no stream can be meant.
    reads_standard_input = uses_stream and not redirects
    if not reads_standard_input:
        outputs += written
        likely = [name for name in dict.fromkeys(likely) if name not in outputs]
        if not sure and len(likely) == 1:
            sure = likely
    # A program that first looks for its file has standard input to fall back on. Finding the
    # file would tell it that it is on its author's machine.
    wanted = [name for name in sure if name not in optional]
    names = [name for name in wanted if "*" not in name]
    if computed := [name for name in wanted if "*" in name]:
        stems = dict.fromkeys(_stems(code, literals, own_stem))
        names += [name.replace("*", stem) for stem in stems for name in dict.fromkeys(computed)]
    inputs = tuple(dict.fromkeys(names))[:_MOST_INPUTS]
    outputs = [name for name in dict.fromkeys(outputs) if not _is_log(name, inputs)]
    return OpenedFiles(inputs, tuple(outputs), reads_standard_input)


def _glob(literal: Literal) -> str | None:
    """The name of a file in the working folder, with `*` for a start that is computed."""
    text = re.sub(r"^\$\{\w+:-(.*)\}$", r"\1", literal.text).removeprefix("./")  # ${1:-a.in}
    if found := re.fullmatch(rf"(?:{_PLACEHOLDER}|(?=[._-]))([._-][\w.-]{{1,20}})", text):
        return f"*{found[1]}" if re.search(r"\.[A-Za-z]+$", text) else None
    if not re.fullmatch(_NAME, text):
        return None
    has_extension = re.search(r"\w\.[A-Za-z]\w*$", text)
    is_opened = re.search(
        r"(?i:open|create|fstream\s*\w*|File\w*|PrintWriter)\s*\($", literal.before
    )
    return text if has_extension or (is_opened and re.match(r"\s*[,)]", literal.after)) else None


def _is_written(literal: Literal) -> bool:
    return bool(re.search(_WRITES_BEFORE, literal.before) or re.match(_WRITES_AFTER, literal.after))


def _takes_errors(literal: Literal) -> bool:
    is_redirected = re.search(r"stderr\s*=|setErr|2>$", literal.before)
    return bool(is_redirected) or "stderr" in literal.after.partition(")")[0]


def _is_log(name: str, inputs: Sequence[str]) -> bool:
    """A problem may itself be called `trace` or `logs`."""
    stems = {each.rpartition(".")[0] for each in inputs}
    is_named_so = re.fullmatch(_LOG_NAME, name) and name.rpartition(".")[0] not in stems
    return bool(is_named_so) or name.endswith((".log", ".err"))


def _tests_existence(literal: Literal) -> bool:
    """Whether the file is used only if it is there. A test for its absence may lead to an exit."""
    rest = literal.after.partition("\n")[0].partition(";")[0]
    if re.search(r"!|\b(?:not|unless|assert)\b", literal.before) or "==" in rest:
        return False
    return bool(re.search(_EXISTS_BEFORE, literal.before) or re.match(_EXISTS_AFTER, rest))


def _stems(code: str, literals: Sequence[Literal], own_stem: str) -> Iterator[str]:
    """What a computed name may start with, likeliest first."""
    # A macro can make a string of a bare word: #define files(x) freopen(#x ".in", ...)
    for macro in re.findall(r"#\s*define\s+(\w+)\(\w+\)[^\n]{0,200}#\w", code)[:_MOST_INPUTS]:
        yield from re.findall(rf"(?<!define )\b{macro}\s*\(\s*(\w{{1,40}})\s*\)", code)
    if re.search(_OWN_NAME, code):
        yield own_stem
    words = [
        each
        for each in literals
        if re.fullmatch(r"[A-Za-z\d][\w-]{0,40}", each.text)
        and not re.search(_NO_STEM, each.before)
        and not re.fullmatch(r"[rw][bt]?", each.text)
    ]
    words.sort(key=_likelihood, reverse=True)
    yield from (each.text for each in words)
    yield from re.findall(
        r"(?mi)^\w{0,20}(?:name|task|prob)\w{0,20}=(\w{1,40})$", code
    )  # in a shell


def _likelihood(word: Literal) -> tuple[bool, bool, bool]:
    """How much it looks like a problem's name: as in setIO("cow"), or as in start("cow")."""
    is_only_argument = word.before.endswith("(") and word.after.startswith(")")
    return bool(re.search(_NAMES_PROBLEM, word.before)), len(word.text) > 1, is_only_argument
