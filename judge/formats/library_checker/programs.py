"""The programs of a Library Checker problem, each with the headers that it includes."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from judge.errors import InvalidInput, Place
from judge.formats.package import Package, unsupported
from judge.formats.programs.local_files import MAX_FILES, read_source
from judge.languages import Language, language_of
from judge.languages.outline.c import C
from judge.model.program import Data, Program

_PARAMS = "params.h"
_GRADER = "grader/grader.cpp"
_SHARED_HEADERS = ("testlib.h", "random.h")


class LibraryCheckerPrograms:
    """Reads programs so that they build from the problem's folder, with nothing written there.

    A header from a folder on Library Checker's include path is put at the top of the build,
    where the compiler's `-I.` finds it.
    """

    def __init__(self, package: Package, params: bytes, languages: Mapping[str, Language]) -> None:
        self._package, self._languages = package, languages
        self._params = package.root / _PARAMS
        above = (folder / "common" for folder in package.root.resolve().parents[:3])
        self.common = next(filter(os.path.isdir, above), None)
        """The repository's folder of shared headers."""
        self._common = Package(self.common) if self.common else None
        self._sources = {self._params: params}
        self._includes: dict[Path, list[str]] = {}

    def read(self, name: str, *, with_grader: bool = False) -> Program:
        """The program at this path from the problem's folder."""
        root = self._package.root
        if (language := language_of(name, self._languages)) is None:
            raise unsupported("a program of this language", Place(root / name))
        sources = (name, _GRADER) if with_grader else (name,)
        searched = [*filter(None, [self.common]), *[root / "grader"] * with_grader]
        paths = {source: root / source for source in sources}
        unread = list(sources) if language == "cpp" else []
        while unread:
            including = unread.pop()
            for built_as, path in self._included(including, paths[including], searched):
                unread += [] if built_as in paths else [built_as]
                if paths.setdefault(built_as, path) != path or len(paths) > MAX_FILES:
                    feature = f"two headers called {built_as}, or over {MAX_FILES} headers"
                    raise unsupported(feature, Place(root / name))
        files: dict[str, Data] = {built_as: self._source(p) for built_as, p in paths.items()}
        standard = "17" if language == "cpp" else ""
        return Program(
            posixpath.basename(name), language, files, sources, root / name, standard=standard
        )

    def _included(self, name: str, path: Path, searched: list[Path]) -> Iterator[tuple[str, Path]]:
        """Each local header that a file includes: its name in the build, and where it lies."""
        if path not in self._includes:
            # `<random>` must not be taken for gen/random, which their own tool compiles there.
            named = C(self._source(path)).paths()
            self._includes[path] = [each for each in named if posixpath.splitext(each)[1]]
        for header in self._includes[path]:
            places = [(posixpath.dirname(name), path.parent), *(("", each) for each in searched)]
            for built_in, folder in places:
                built_as = posixpath.normpath(posixpath.join(built_in, header))
                found = Path(os.path.normpath(folder / header))
                exists = found == self._params or os.path.isfile(found)
                if exists and not built_as.startswith(("../", "/")):
                    yield built_as, found
                    break
            else:
                if header in _SHARED_HEADERS:
                    cause = f"it includes {header}, from Library Checker's folder common/"
                    fix = "keep the problem in its repository, as CATEGORY/NAME beside common/"
                    raise InvalidInput(cause, fix, Place(path))

    def _source(self, path: Path) -> bytes:
        if path not in self._sources:
            shared = self._common and path.is_relative_to(self._common.root)
            owner = self._common if self._common and shared else self._package
            self._sources[path] = read_source(owner.file(path))
        return self._sources[path]
