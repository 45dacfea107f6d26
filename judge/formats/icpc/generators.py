"""Making the cases that generators.yaml lists, where data/ lacks some or is out of date."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.errors import InvalidInput, Place
from judge.formats.freshness import changed_since
from judge.formats.icpc.listing import (
    GENERATORS,
    GROUP_FILES,
    STEM,
    ListedCase,
    Listing,
    children,
    count_values,
    is_case,
    read_listing,
)
from judge.formats.icpc.metadata import Metadata
from judge.formats.icpc.programs import IcpcPrograms
from judge.formats.icpc.testdata import JUDGED, DataCase, DataFolder, Testdata
from judge.formats.package import Package, unsupported
from judge.formats.yaml import nodes, values
from judge.formats.yaml.nodes import Entries, Items, Node, Scalar
from judge.languages import Language
from judge.model.problem import Generated
from judge.model.program import Data, Program
from judge.model.task import JuryProgram
from judge.text import clip

_OWN_PATH = re.compile(rb"argv\[0\](?=\)[^;{]{0,80}\{?[^;{]{0,80}generate_binary_substring)")
_MATCHER_SOURCE = b"""import re, sys
ending, *patterns = sys.argv[1:]
text = (sys.stdin if ending == "in" else open("answer")).read()
for pattern in patterns:
    if not re.search(pattern, text, re.MULTILINE | re.DOTALL):
        print(f"the .{ending} file has no match for {pattern}", file=sys.stderr)
        sys.exit(43)
sys.exit(42)
"""
_MATCHER = Program("`match`", "python", {"match.py": _MATCHER_SOURCE}, ("match.py",))


def read_testdata(
    package: Package, metadata: Metadata, programs: IcpcPrograms, languages: Mapping[str, Language]
) -> tuple[DataFolder, list[DataFolder]]:
    """The tree of the cases that are judged, and the folders that test the validators."""
    path = package.root / GENERATORS
    if os.path.isfile(path):
        stored = Testdata(Package(package.root), metadata).read()[0]
        try:
            is_complete = _is_complete(nodes.load(package.file(path)), stored)
            if not is_complete or _is_outdated(package, stored):
                listing = read_listing(package, metadata)
                maker = _Maker(package, listing, programs, languages)
                return Testdata(package, metadata, maker).read(listing.root)
        except InvalidInput as error:
            if not stored.parts or not error.place or error.place.path != path:
                raise
            cause = f"it may list more cases: {error.cause} (line {error.place.line})"
            package.skip(path, cause, error.fix, kind="case")
    found = Testdata(package, metadata).read()
    if case := next((each for each in found[0].cases() if each.answer is None), None):
        fix = f"add {case.place.path.stem}.ans; it may be empty if the output validator needs none"
        raise InvalidInput("this case has no answer file", fix, case.place)
    return found


class _Maker:
    """Turns what is listed into cases. It raises for one that cannot be made."""

    def __init__(
        self,
        package: Package,
        listing: Listing,
        programs: IcpcPrograms,
        languages: Mapping[str, Language],
    ) -> None:
        self._package, self._listing = package, listing
        self._programs, self._languages = programs, languages
        self._path = package.root / GENERATORS
        self._generators: dict[str, Program] = {}
        self._solutions: dict[str, Program | None] = {}

    def case(self, listed: ListedCase) -> DataCase | None:
        """The case under its own name, with only its own settings. None if it has no input.

        Text in the file wins over a copied file, and that over what the generator writes.
        """
        given = self._file(listed, "in")
        made: Data | Generated | None = given
        if given is None and listed.commands:
            first, *others = listed.commands
            generator = self._generator(first[0], listed.place)
            made = Generated(generator, first[1:], None, STEM, tuple(each[1:] for each in others))
        if made is None:
            return None
        answer = self._file(listed, "ans")
        answerer = self.solution(listed.solution) if answer is None else None
        output = self._file(listed, "out")
        is_answered = answer is not None or answerer is not None
        checks = tuple(self._matchers(listed, is_answered=is_answered))
        return DataCase(
            listed.path, listed.place, made, answer, {}, {}, output, answerer, listed.path, checks
        )

    def settings(self, listed: ListedCase) -> Node | None:
        """What the case's NAME.yaml holds."""
        node = listed.given.get("yaml")
        if isinstance(node, Scalar):
            return nodes.parse(node, self._path)
        copied = self._copied(listed, "yaml")
        return nodes.load(copied) if node is None and copied else node

    def solution(self, name: Scalar | None) -> Program | None:
        """The program that prints the answers. With none, the accepted submissions give them."""
        if name is None:
            return None
        if name not in self._solutions:
            path = self._inside(self._package.root, name.strip().lstrip("/"), name.place)
            if not os.path.exists(path):
                fix = "give its path from the problem's folder, as /submissions/accepted/a.cpp"
                raise InvalidInput(f"there is no solution {clip(name, 60)}", fix, name.place)
            program = self._programs.tool(path)
            if program is None or program.language not in self._languages:
                cause = "its language is not known, so the accepted submissions give the answers"
                fix = "add it under `languages` in judge.yaml"
                self._package.skip(path, cause, fix, kind="solution")
                program = None
            self._solutions[name] = program
        return self._solutions[name]

    def _matchers(self, listed: ListedCase, *, is_answered: bool) -> Iterator[JuryProgram]:
        """The programs that check `match`. A pattern could take for ever, so none is tried here."""
        node = listed.given.get("match")
        if node is None:
            return
        by_ending = node if isinstance(node, Entries) else Entries({"in": node})
        for ending in values.mapping(by_ending, "match", ("in", "ans")):
            patterns = values.command(Items(values.scalars(by_ending[ending], "match")), "match")
            if ending == "ans" and not is_answered:
                cause = "`match` is not checked on an answer that no `solution` gives"
                self._package.skip(self._path, cause, "name one", "match", kind="validator")
            elif patterns:
                yield JuryProgram(_MATCHER, "icpc", (str(ending), *patterns))

    def _file(self, listed: ListedCase, ending: str) -> Data | None:
        if ending not in listed.given:
            return self._copied(listed, ending)
        text = values.scalar(listed.given[ending], ending)
        return data.encode(text if not text or text.endswith("\n") else f"{text}\n")

    def _copied(self, listed: ListedCase, ending: str) -> Path | None:
        if "copy" not in listed.given:
            return None
        name = values.scalar(listed.given["copy"], "copy")
        path = self._inside(self._path.parent, f"{name}.{ending}", listed.place)
        if ending == "in" and not listed.commands and not os.path.lexists(path):
            cause = f"there is no file generators/{clip(name, 60)}.in"
            raise InvalidInput(
                cause, "give its path from generators/, with no ending", listed.place
            )
        return self._package.optional(path)

    def _inside(self, folder: Path, name: str, place: Place | None) -> Path:
        path = Path(os.path.normpath(folder / name.replace("\0", " ")))
        if path == self._package.root or not path.is_relative_to(self._package.root):
            cause = f"'{clip(name, 60)}' is not a path inside the package"
            raise InvalidInput(cause, "put a copy of it in the package", place)
        return path

    def _generator(self, name: str, place: Place) -> Program:
        if name in self._generators:
            return self._generators[name]
        listed = values.scalars(self._listing.programs.get(name), "a generator's files")
        names: list[str] = [*listed] or [name]
        paths = [self._inside(self._path.parent, each, place) for each in names]
        if missing := next((each for each in paths if not os.path.exists(each)), None):
            cause = f"there is no file {os.path.relpath(missing, self._package.root)}"
            raise InvalidInput(cause, "restore it, or mend the name", place)
        program = self._programs.joined(name, paths) if listed else self._programs.tool(paths[0])
        if program is None or program.language not in self._languages:
            fix = "add its language under 'languages' in judge.yaml, or run `bt generate`"
            raise unsupported(f"the language of the generator {clip(name, 60)}", place, fix)
        sources = [each for each in program.files.values() if isinstance(each, bytes)]
        if any(b".yaml" in each and b"validator_args" in each for each in sources):
            feature = f"a generator that writes {STEM}.yaml"
            raise unsupported(feature, place, "give the case a `yaml` key, or run `bt generate`")
        self._generators[name] = _in_generating_mode(program)
        return self._generators[name]


def _in_generating_mode(program: Program) -> Program:
    """A validator that is built on BAPCtools' validation.h makes an input if its own path names
    generators/. A build's path does not, so the header is told."""
    files = {
        name: _OWN_PATH.sub(b'"generators"', content) if isinstance(content, bytes) else content
        for name, content in program.files.items()
    }
    return replace(program, files=files)


def _is_complete(document: Node | None, stored: DataFolder) -> bool:
    """Whether data/ has a case for each that is listed, and every answer.

    The numbers in their names do not count, as BAPCtools has changed how it gives them.
    """
    groups = ((key, node) for key, node in children(document) if key in JUDGED)
    held = all(_holds(node, _subfolder(stored, key)) for key, node in groups)
    held = held and not _lacks_settings(document, stored)
    return held and all(case.answer is not None for case in stored.cases())


def _is_outdated(package: Package, stored: DataFolder) -> bool:
    """Whether generators/ was changed after `bt generate` last wrote a case. It warns if so."""
    folder = (package.root / GENERATORS).parent
    written = [
        each for c in stored.cases() for each in (c.input, c.answer) if isinstance(each, Path)
    ]
    sources = (Path(base, name) for base, _, names in os.walk(folder) for name in names)
    if not (written and changed_since(written, sources)):
        return False
    package.warn(package.root / "data", "it is out of date, so the cases are generated", aside=True)
    return True


def _keys_of(part: DataFolder | DataCase) -> set[str]:
    """The keys that it may have been made from, as BAPCtools adds numbers before and after one."""
    name = part.name.rpartition("/")[2]
    unnumbered = {name, re.sub(r"^\d+(-|$)", "", name)}
    return unnumbered | {re.sub(r"(^|-)-?\d+$", "", each) for each in unnumbered}


def _subfolder(folder: DataFolder | None, key: str, skipped: int = 0) -> DataFolder | None:
    parts = folder.parts if folder else []
    named = [each for each in parts if isinstance(each, DataFolder) and key in _keys_of(each)]
    return named[skipped] if skipped < len(named) else None


def _holds(group: Node, folder: DataFolder | None) -> bool:
    cases = [part for part in folder.parts if isinstance(part, DataCase)] if folder else []
    present = Counter(key for case in cases for key in _keys_of(case))
    groups: Counter[str] = Counter()
    for key, node in children(group):
        if is_case(node):
            present[key] -= len(count_values(node))
        elif not _holds(node, _subfolder(folder, key, groups[key])):
            return False
        else:
            groups[key] += 1
    if folder is None and isinstance(group, Entries) and group.get("include"):
        return False
    return min(present.values(), default=0) >= 0 and not _lacks_settings(group, folder)


def _lacks_settings(group: Node | None, folder: DataFolder | None) -> bool:
    is_bare = folder is not None and folder.own is None
    return is_bare and isinstance(group, Entries) and any(map(group.get, GROUP_FILES))
