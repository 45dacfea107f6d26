"""The programs that problem.xml names. Their Windows binaries are never used."""

import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from judge.formats.package import Package, unsupported
from judge.formats.polygon.descriptor import Descriptor
from judge.formats.programs.local_files import read_source
from judge.formats.programs.read import read_program
from judge.languages import Language, language_of, standard_named
from judge.model.program import Data, Program

# The language for each prefix of a source's type, such as cpp.g++17, java11, python.pypy3-64.
_TYPES = {
    r"python\.?(pypy\.?-?)?2": "python2",
    r"python\.pypy|pypy": "pypy",
    r"python": "python",
    r"cpp|h\.g\+\+": "cpp",
    r"c\.": "c",
    r"js|javascript": "javascript",
    r"java": "java",
    r"kotlin": "kotlin",
    r"pas(cal)?\.?abc": "pascalabc",
    r"pas|delphi": "pascal",
}
_STATEMENT_SUFFIXES = (".sty", ".tex", ".ftl")


class PolygonPrograms:
    """Reads the programs of a Polygon package."""

    def __init__(self, package: Package, xml: Descriptor, languages: Mapping[str, Language]):
        self._package, self._xml, self._languages = package, xml, languages
        self._resources = xml.root.findall("files/resources/file")
        self._read: dict[tuple[str, bool], Program] = {}

    def path(self, element: Element, relative: str) -> Path:
        """A path from problem.xml, which must stay in the package."""
        name = PurePosixPath(relative.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts:
            raise self._xml.invalid(element, f"the path '{relative}' leads out of the package")
        return self._package.root / name

    def solution(self, owner: Element) -> Program:
        return self._program(owner, with_resources=False)

    def tool(self, owner: Element) -> Program:
        """A checker, an interactor, a validator or a generator."""
        program = self._program(owner, with_resources=True)
        if program.language not in self._languages:
            fix = f"add '{program.language}' under 'languages' in judge.yaml"
            feature = f"{program.name}, a {owner.tag} in {program.language}"
            raise unsupported(feature, self._xml.place(owner), fix)
        return program

    def generator(self, test: Element, name: str) -> Program:
        for executable in self._xml.root.iterfind("files/executables/executable"):
            source = PurePosixPath(self._xml.child(executable, "source").get("path", ""))
            if name in (source.stem, source.name, f"{source.stem}.exe"):
                return self.tool(executable)
        cause = f"the package has neither this test nor its generator '{name}'"
        raise self._xml.invalid(test, cause, "download the full package, which has every test")

    def graders(self) -> dict[str, dict[str, Data]]:
        """By language, the resources that Polygon builds into every solution."""
        shared: dict[str, dict[str, Data]] = {}
        for resource in self._resources:
            if resource.find("assets/asset[@name='solution']") is None:
                continue
            path = self._source_path(resource)
            if resource.get("main") == "true" and path.stem.lower() != "main":
                raise unsupported("a grader that is the entry point", self._xml.place(resource))
            for kind in resource.get("for-types", "").split(";"):
                language = self._language(kind.strip(), path.name)
                files = shared.setdefault("python" if language == "pypy" else language, {})
                files[path.name] = read_source(self._package.file(path))
        return shared

    def _source_path(self, element: Element) -> Path:
        return self.path(element, self._xml.attribute(element, "path"))

    def _language(self, kind: str, filename: str) -> str:
        named = next((name for start, name in _TYPES.items() if re.match(start, kind)), None)
        fallback = re.split(r"[.\d]", kind)[0] or "unknown"
        return named or language_of(filename, self._languages) or fallback

    def _program(self, owner: Element, *, with_resources: bool) -> Program:
        source = self._xml.child(owner, "source")
        path = self._source_path(source)
        if (key := (str(path), with_resources)) not in self._read:
            real = self._package.file(path)
            language = self._language(source.get("type", ""), path.name)
            row = self._languages.get(language)
            standard = standard_named(source.get("type", ""), row) if row else ""
            if language == "pascal":  # Polygon has Free Pascal act as Delphi
                standard = "delphi"
            if with_resources and language in self._languages:
                program = read_program(
                    path, self._languages, language=language, within=self._package.root, jury=True
                )
                beside = {posixpath.join(program.home, n): c for n, c in self._libraries().items()}
                self._read[key] = replace(program, files=beside | program.files, standard=standard)
            else:
                known = not row or language_of(path.name, self._languages) or not row.extensions
                entry = path.name if known or not row else path.stem + row.extensions[0]
                files: dict[str, Data] = {entry: read_source(real)}
                self._read[key] = Program(
                    path.name, language, files, (entry,), path, standard=standard
                )
        return self._read[key]

    def _libraries(self) -> dict[str, Data]:
        """The resources that Polygon puts beside each program that it builds, such as testlib.h."""
        paths = [self._source_path(resource) for resource in self._resources]
        paths.append(self._package.root / "files/testlib.h")
        return {
            path.name: read_source(self._package.file(path))
            for path in paths
            if path.suffix not in _STATEMENT_SUFFIXES and os.path.isfile(path)
        }
