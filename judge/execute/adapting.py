"""Changing a program as contest sites do, so that its toolchain takes it."""

import posixpath
import re

from msgspec.structs import replace

from judge import data
from judge.languages import DATA_SET_PRELUDE, Language
from judge.languages.outline import outline_of
from judge.model.program import Data, Program

_JUDGE_SYMBOL = "ONLINE_JUDGE"
_LOCAL_SYMBOLS = ("LOCAL", "DEBUG")


def adapted(program: Program, language: Language) -> Program:
    """The program with an entry file name and comments that its toolchain accepts."""
    entry, files = program.sources[0], program.files
    if entry not in files or not language.parser:
        return program
    outline = outline_of(language.parser, data.read(files[entry]))
    if language.name == "java":
        files = files | {name: _readable(files[name], language) for name in program.sources}
    name = language.source_name or outline.required_name(posixpath.basename(entry))
    name = name and posixpath.join(posixpath.dirname(entry), name)
    if not name or name in files:
        return replace(program, files=files)
    files = {name if known == entry else known: content for known, content in files.items()}
    return replace(program, files=files, sources=(name, *program.sources[1:]))


def compiler_sources(program: Program, language: Language) -> tuple[str, ...]:
    """The sources to compile or to check, the main one first."""
    if language.compile or not program.called:
        return program.sources
    entry, *others = program.sources
    if program.calls_function:  # the judge's own caller needs no check
        return tuple(others)
    # Most syntax checks take one file, and that must be the solution rather than its grader.
    return (*others, entry)


def with_standard(language: Language, program: Program) -> Language:
    """The language set to the program's edition of Rust or mode of Pascal, or to its C or C++ if
    the command names one."""
    standard = "delphi" if program.sources[0].lower().endswith(".dpr") else program.standard
    if standard and _is_fpc(language):
        return replace(language, compile=(*language.compile, f"-M{standard}"))
    if standard and language.takes_crates:
        return _with_edition(language, standard)
    words = (re.sub(r"^(-std=[a-z+]+)\w+$", rf"\g<1>{standard}", w) for w in language.compile)
    return replace(language, compile=tuple(words)) if standard else language


def _with_edition(language: Language, edition: str) -> Language:
    first, *rest = language.compile
    after = zip(language.compile, rest, strict=False)
    kept = (word for before, word in after if "--edition" not in (before, word.partition("=")[0]))
    return replace(language, compile=(first, f"--edition={edition}", *kept))


def with_defines(language: Language, defines: tuple[str, ...]) -> Language:
    """The language set to define these macros, if it is C, C++ or Pascal."""
    if not defines or not (language.name in ("c", "cpp") or _is_fpc(language)):
        return language
    flag = "-d" if _is_fpc(language) else "-D"
    return replace(language, compile=(*language.compile, *(flag + name for name in defines)))


def _is_fpc(language: Language) -> bool:
    return bool(language.compile) and posixpath.basename(language.compile[0]) == "fpc"


def as_local(language: Language) -> Language:
    """The language set to define LOCAL and DEBUG, in the way that it defined ONLINE_JUDGE."""

    def changed(command: tuple[str, ...]) -> tuple[str, ...]:
        words: list[str] = []
        for word in command:
            if _JUDGE_SYMBOL not in word:
                words.append(word)
                continue
            flag = [words.pop()] if word == _JUDGE_SYMBOL and words else []  # --cfg NAME
            for symbol in _LOCAL_SYMBOLS:
                words += [*flag, word.replace(_JUDGE_SYMBOL, symbol)]
        return tuple(words)

    command = changed(language.compile)
    if command and command == language.compile and language.name in ("c", "cpp"):
        command += tuple(f"-D{symbol}" for symbol in _LOCAL_SYMBOLS)
    return replace(language, compile=command, run=changed(language.run))


def support_files(program: Program, language: Language) -> dict[str, Data]:
    """The language's support files that this program needs beside its entry file."""
    needed = re.compile(language.support_needed.encode()).search
    sources = (each for each in program.files.values() if isinstance(each, bytes))
    if language.support_needed and not any(map(needed, sources)):
        return {}
    files = language.support_files.items()
    return {posixpath.join(program.home, name): text.encode() for name, text in files}


def working_files(program: Program, language: Language) -> list[str]:
    """What a program of several files finds in its working folder: all but compiled code."""
    names = [name for name in program.files if not name.endswith(f"{DATA_SET_PRELUDE}.py")]
    if len(names) <= 1 + bool(program.called):
        return []
    return [name for name in names if not (language.compile and language.is_source(name))]


def _readable(source: Data, language: Language) -> bytes:
    return outline_of(language.parser, data.read(source)).with_readable_comments()
