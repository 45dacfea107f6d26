"""A source file, and the headers and modules beside it that it uses, as a Program.

Only these files are copied for the build, and the sandbox shows the program no others. So
what is collected here is both the program's cache key and all that it may read.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from judge.data import decode, encode
from judge.errors import InvalidInput, Place, suggest
from judge.formats.textfile import read_bounded
from judge.languages import Language, language_named, language_of, source_languages
from judge.model.program import MIB, Data, Program

MAX_SOURCE_BYTES = 16 * MIB
MAX_FILES = 1000


def read_source(path: Path) -> bytes:
    """The source as its compiler wants it: no byte order mark, no UTF-16, no CRLF."""
    raw = read_bounded(path, MAX_SOURCE_BYTES, "this is too big for a source file")
    return encode("".join(decode([raw], path))).replace(b"\r\n", b"\n")


def read_program(
    path: Path,
    languages: Mapping[str, Language],
    *,
    language: str | None = None,
    forbidden: Collection[Path] = (),
) -> Program:
    """`language` overrides the extension. `forbidden` are resolved paths of other solutions."""
    source = read_source(path)
    row = languages[_choose_language(path, source, languages, language)]
    entry = path.name
    if row.extensions and path.suffix not in row.extensions:
        entry = path.stem + row.extensions[0]
    files: dict[str, Data] = {entry: source}
    folder = path.resolve().parent
    # A C++ source may include a C file, and PyPy imports Python modules.
    kin = [other for other in languages.values() if other.imports == row.imports]
    suffixes = {*row.headers, *(suffix for other in kin for suffix in other.extensions)}
    unread = [(entry, source)]
    while unread:
        for name in _candidates(*unread.pop(), row):
            if name in files or not os.path.isfile(folder / name):
                continue
            # Links are followed first, so that none leads to test data or out of the folder.
            found = (folder / name).resolve()
            if found.is_relative_to(folder) and found.suffix in suffixes and found not in forbidden:
                files[name] = content = read_source(found)
                unread.append((name, content))
        if len(files) > MAX_FILES:
            fix = "name their folder under 'libraries' in judge.yaml"
            raise InvalidInput(f"it uses more than {MAX_FILES} local files", fix, Place(path))
    return Program(path.name, row.name, files, (entry,), origin=path)


def is_module(program: Program, language: Language) -> bool:
    """Whether the source only defines things, for other files to use."""
    source = program.files[program.sources[0]]
    pattern = re.compile(language.entry_point, re.MULTILINE)
    return isinstance(source, bytes) and not pattern.search(language.code_in(source))


def _choose_language(
    path: Path, source: bytes, languages: Mapping[str, Language], wanted: str | None
) -> str:
    if wanted is not None:
        if (name := language_named(wanted, languages)) is None:
            fix = suggest(wanted, source_languages(languages))
            raise InvalidInput(f"unknown language '{wanted}'", fix)
        return name
    if (name := language_of(path.name, languages)) is None:
        fix = "give it a known extension such as .py or .cpp, or add the language to judge.yaml"
        raise InvalidInput(f"no language has the extension '{path.suffix}'", fix, Place(path))
    return "pypy" if name == "python" and re.match(rb"#![^\n]*pypy", source) else name


def _candidates(importer: str, source: bytes, language: Language) -> Iterator[str]:
    """Relative paths that the file `importer` may mean by its imports."""
    if not language.imports:
        return
    text = language.code_in(source)
    dotted = any("{dotted}" in module for module in language.modules)
    names: set[str] = set()
    for match in re.finditer(language.imports, text, re.MULTILINE):
        if not dotted:
            names.update(match.groups())
            continue
        *package, members = match.groups(default="")
        # `from a.b import c` may load a, a.b and a.b.c.
        for member in re.findall(r"[\w.]+|\*", members):
            parts = re.findall(r"\w+", ".".join([*package, member]))[:32]
            names.update("/".join(parts[: end + 1]) for end in range(len(parts)))
    if language.defines:
        names -= {name for found in re.finditer(language.defines, text) for name in found.groups()}
    for name in sorted(names):
        for base in dict.fromkeys((os.path.dirname(importer), "")):
            for module in language.modules:
                path = os.path.normpath(os.path.join(base, module.format(name=name, dotted=name)))
                if not path.startswith(("/", "../")):
                    yield path
