"""Finding and reading a task's programs. Those that were compiled are never used."""

import os
import posixpath
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.errors import InvalidInput, Place
from judge.formats.package import NOT_PROGRAMS, Package, unsupported
from judge.formats.programs.local_files import read_source
from judge.formats.programs.other_languages import any_language_of
from judge.formats.programs.read import read_program
from judge.languages import Language
from judge.languages.outline import outline_of
from judge.model.program import MIB, Data, Program
from judge.text import listed

HEADERS = {"c": (".h",), "cpp": (".h", ".hh", ".hpp"), "pascal": ("lib.pas",)}
"""The endings of the files in sol/ that go with a grader."""
_HEADER_ENDINGS = tuple(ending for endings in HEADERS.values() for ending in endings)
STATEMENT_FOLDERS = ("statement", "testo")
_QUOTED_PATH = re.compile(r"""["']((?:gen|statement|testo)(?:/[^"'\n\0]{0,200})?)["']""")
_SYSTEM_TOOLS = {"echo": b"printf '%s\\n' \"$*\"\n", "true": b"exit 0\n"}
"""Tasks link to /bin/echo for a generator, and to /bin/true for a validator."""
_PYTHON_2_ROW = 'python2: {extensions: [.py2], run: "python2 {source}"}'
_PYTHON_2_NAMES = re.compile(rb"(?m)^[^#\n]*\b(?:xrange|raw_input|iteritems|sys\.maxint)\b")


class Unrunnable(InvalidInput):
    """A program of the jury that is missing, or that cannot be run here."""


class TaskPrograms:
    """Reads the programs of a task."""

    def __init__(
        self, package: Package, languages: Mapping[str, Language], cpp_standard: str
    ) -> None:
        self._package, self._languages, self._cpp_standard = package, languages, cpp_standard
        self._tools: dict[Path, Program] = {}

    def files_in(self, folder: str | Path) -> list[Path]:
        return [each for each in self.entries_in(folder) if not os.path.isdir(each)]

    def entries_in(self, folder: str | Path) -> list[Path]:
        """Unlike in other formats, a name may hold any character."""
        path = self._package.root / folder
        try:
            names = sorted(os.listdir(path)) if os.path.isdir(path) else []
        except OSError as error:
            cause = f"cannot read the folder: {error.strerror}"
            raise InvalidInput(cause, "check its permissions", Place(path)) from error
        return [path / name for name in names if name[0] not in ".#" and name[-1] != "~"]

    def language_of(self, path: Path) -> str | None:
        return any_language_of(path.name, self._languages)

    def may_be_source(self, path: Path) -> bool:
        return path.suffix not in NOT_PROGRAMS and not path.name.endswith(_HEADER_ENDINGS)

    def find(self, *stems: str | Path) -> Path | None:
        """The one source with one of these paths and any ending; or else what was built of it."""
        paths = [self._package.root / stem for stem in stems]
        named = [f for path in paths for f in self.files_in(path.parent) if f.stem == path.name]
        named += [path for path in paths if os.path.isfile(path)]
        known = {os.path.realpath(file): file for file in named if self.language_of(file)}
        if len(known) > 1:
            first, *others = known.values()
            cause = f"{listed([each.name for each in others])} has the same job as this file"
            raise InvalidInput(cause, "keep one, and rename the others", Place(first))
        others = [file for file in named if self.may_be_source(file) or file.suffix in ("", ".exe")]
        return next(iter([*known.values(), *others]), None)

    def tool(self, stem: Path, role: str) -> Program:
        """A generator, validator, checker or manager. Its path may lack the ending."""
        if stem not in self._tools:
            path = stem if stem.suffix and os.path.lexists(stem) else self.find(stem)
            if path is None:
                raise Unrunnable(f"there is no such {role}", "add its source", Place(stem))
            self._tools[stem] = self._system_tool(path) or self._read_tool(path, role)
        return self._tools[stem]

    def with_named_files(self, generator: Program, arguments: Collection[str]) -> Program:
        """The generator with the files that its arguments or strings name, from the task's folder.

        Older tools ran it there, and many take their samples from the statement.
        """
        root, files = self._package.root, dict(generator.files)
        texts = (data.head(each, MIB).decode(errors="replace") for each in files.values())
        names = {*arguments, *(name for text in texts for name in _QUOTED_PATH.findall(text))}
        for home in {name.partition("/")[0] for name in names}.intersection(STATEMENT_FOLDERS):
            shown = (each for each in self.files_in(home) if each.suffix in (".tex", ".txt"))
            names.update(f"{home}/{each.name}" for each in shown)
        for name in sorted(map(posixpath.normpath, names)):
            if not name.startswith(("/", "..")) and os.path.isfile(root / name):
                files[posixpath.join(generator.home, name)] = self._package.file(root / name)
        if generator.home or not any(b"getcwd" in data.head(each, MIB) for each in files.values()):
            return replace(generator, files=files)
        # It may take the task's name from that of its working folder.
        return replace(
            generator,
            home=root.name,
            files={f"{root.name}/{name}": content for name, content in files.items()},
            sources=tuple(f"{root.name}/{name}" for name in generator.sources),
            optional_sources=tuple(f"{root.name}/{name}" for name in generator.optional_sources),
        )

    def solution(self, path: Path) -> Program:
        self._package.file(path)
        language = self.language_of(path)
        assert language
        if language not in self._languages:
            return Program(path.name, language, {path.name: read_source(path)}, (path.name,), path)
        # task-maker runs every Python file with python3, whatever its first line says.
        program = read_program(path, self._languages, language=language, within=self._package.root)
        # The sources beside it are other solutions, even if they define what it lacks.
        return self._versioned(replace(program, sources=program.sources[:1], optional_sources=()))

    def _system_tool(self, path: Path) -> Program | None:
        target = os.readlink(path) if os.path.islink(path) else ""
        found = re.fullmatch(r"(?:/usr)?/bin/(echo|true)", target)
        if found is None:
            return None
        return Program(path.name, "bash", {"run.sh": _SYSTEM_TOOLS[found[1]]}, ("run.sh",), path)

    def _read_tool(self, path: Path, role: str) -> Program:
        real = self._package.file(path)
        language = self.language_of(path) or _language_of_script(real)
        if language is None and path.suffix in ("", ".exe"):
            fix = f"put its source beside it, such as {path.stem}.cpp"
            raise Unrunnable(f"this {role} is compiled, and has no source", fix, Place(path))
        if language not in self._languages:
            raise _in_other_language(path, role, language or f"'{path.suffix}'")
        root = self._package.root
        program = read_program(path, self._languages, language=language, within=root, jury=True)
        program = self._versioned(self._with_linked_files(program, path.parent))
        if program.language not in self._languages:
            raise _in_other_language(path, role, program.language)
        return replace(program, defines=("EVAL",))

    def _with_linked_files(self, program: Program, folder: Path) -> Program:
        """The program with the modules that the tasks of a contest share through links."""
        links = [each for each in self.files_in(folder) if os.path.islink(each)]
        parser = self._languages[program.language].parser
        files, unread = dict(program.files), list(program.files.values())
        while unread:
            source = data.read(unread.pop())
            words = set(re.findall(r"[\w-]+", source.decode(errors="replace")))
            for link in links:
                name = posixpath.join(program.home, link.name)
                if link.stem not in words or name in files:
                    continue
                if not os.path.exists(link) and link.name in outline_of(parser, source).paths():
                    cause = f"this link leads to no file: {os.readlink(link)}"
                    raise Unrunnable(cause, f"restore it, as {program.name} needs it", Place(link))
                with suppress(InvalidInput):  # the program says so if it needs the file
                    files[name] = read_source(self._package.file(link))
                    unread.append(files[name])
        return replace(program, files=files)

    def _versioned(self, program: Program) -> Program:
        """Sets the version of its language. It is Python 2 if it needs that, or asks and can."""
        if program.language == "cpp":
            older = "" if self._cpp_standard else "17"
            return replace(program, standard=self._cpp_standard, older_standard=older)
        if program.language != "python":
            return program
        sources = [each for name, each in program.files.items() if name.endswith(".py")]
        first_line = data.head(program.files[program.sources[0]], 200).partition(b"\n")[0]
        asks = re.match(rb"#!.*(python2|pypy2?\b)", first_line) and "python2" in self._languages
        if asks or _need_python_2(sources):
            return replace(program, language="python2")
        return program


def _language_of_script(path: Path) -> str | None:
    found = re.match(rb"#![^\n]*\b(python|pypy|bash|sh)[\d.]*\s", data.head(path, 200))
    if found is None:
        return None
    return "bash" if found[1].endswith(b"sh") else "python"


def _need_python_2(sources: Sequence[Data]) -> bool:
    """Whether they use what Python 3 has dropped. A plain mistake is no sign of that."""
    for source in map(data.read, sources):
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(source, "source", "exec", dont_inherit=True)
        except TabError:
            return True
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            old = rb"(?m)^#!.*python2|\bprint[ \t]+[^\s=(]|\bexcept \w+, ?\w+:|\b\d+L\b"
            if re.search(old, source):
                return True
        if _PYTHON_2_NAMES.search(source) and not re.search(rb"\b(xrange|raw_input) *=", source):
            return True
    return False


def _in_other_language(path: Path, role: str, language: str) -> Unrunnable:
    fix = f"add {language} under 'languages' in judge.yaml"
    if language == "python2":
        fix = f"port it to Python 3, or put this under 'languages' in judge.yaml: {_PYTHON_2_ROW}"
    error = unsupported(f"a {role} in {language}", Place(path), fix)
    return Unrunnable(error.cause, error.fix, error.place)
