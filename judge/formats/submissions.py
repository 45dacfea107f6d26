"""Reading submissions one at a time, from a folder of submitters or from JSON Lines."""

import io
import json
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.errors import InvalidInput, Place, suggest
from judge.formats.programs.read import program_from_text, read_program, used_names
from judge.languages import Language, language_of
from judge.model.program import MIB, Program
from judge.model.submissions import RejectedEntry, Submission, Submitter
from judge.text import byte_size, clip, natural_key, visible

STANDARD_INPUT = Path("-")
MAX_LINE_CHARS = 32 * MIB
MAX_ID_CHARS = 1000

_KEYS = ("id", "problem", "language", "code")
_SHAPE = 'write one {"id", "problem", "language", "code"} object on each line'
_LAYOUT = "name a submission SUBMITTER/PROBLEM.EXT"
_CLUTTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")

Entry = tuple[Place, Submission] | RejectedEntry | Submitter


class SubmissionReader:
    """Reads submissions, and matches each to a known problem and language."""

    def __init__(self, problem_ids: Collection[str], languages: Mapping[str, Language]) -> None:
        self._ids = frozenset(problem_ids)
        self._by_letters: dict[str, list[str]] = {}
        for known in self._ids:
            self._by_letters.setdefault(_letters(known), []).append(known)
        self._languages = languages
        # A suggestion is slow among thousands of ids, and a wrong name tends to recur.
        self._suggest = lru_cache(256)(lambda word: suggest(word, sorted(problem_ids)))

    def read(self, source: Path, ignored: Collection[Path] = ()) -> Iterator[Entry]:
        """Yield the submissions, submitters and rejected entries of `source`.

        `ignored` are resolved paths of files that may lie in the folder without being rejected.
        """
        try:
            if source == STANDARD_INPUT:
                yield from self._lines(Path("<stdin>"), open(sys.stdin.fileno(), "rb"))  # noqa: SIM115
            elif source.is_dir():
                yield from self._submitters(source, ignored)
            else:
                yield from self._lines(source, source.open("rb"))
        except OSError as error:
            fix = "--submissions takes a folder of submitters, or a JSON Lines file"
            raise InvalidInput(f"cannot read it: {error.strerror}", fix, Place(source)) from error

    def _lines(self, path: Path, raw: io.BufferedReader) -> Iterator[Entry]:
        with raw:
            if raw.peek(8).startswith(_PACKED):
                fix = "unpack it, or pipe JSON Lines to `--submissions -`"
                raise InvalidInput("this file is packed, not text", fix, Place(path))
            text = data.unix_newlines(data.decode(iter(raw.read1, b""), path))
            for number, line in enumerate(_bounded_lines(text), 1):
                place = Place(path, number)
                if number == 1 and line and line.strip() == "[":
                    fix = "convert it, for example with: jq -c '.[]'"
                    raise InvalidInput("this is one JSON array, not JSON Lines", fix, place)
                try:
                    if line is None or line.strip():
                        yield place, self._submission(_parse(line))
                except InvalidInput as error:
                    yield RejectedEntry(place, error.cause, error.fix)

    def _submission(self, row: dict[str, object]) -> Submission:
        if missing := [key for key in _KEYS if row.get(key) is None]:
            raise InvalidInput(f"it has no {', '.join(map(json.dumps, missing))}", _SHAPE)
        name, problem = _name(row, "id"), self._problem(str(_name(row, "problem")))
        program = program_from_text(row["code"], row["language"], self._languages)
        return Submission(name, problem, program)

    def _problem(self, word: str) -> str:
        """The id of the problem that `word` names.

        Letter case, spaces, `-` and `_` are ignored, since a Java solution of `two-sum` is
        `TwoSum.java`.
        """
        if word in self._ids:
            return word
        if len(alike := self._by_letters.get(_letters(word), [])) == 1:
            return alike[0]
        word = clip(word, 60)
        raise InvalidInput(f"there is no problem '{word}'", self._suggest(word))

    def _submitters(self, root: Path, ignored: Collection[Path]) -> Iterator[Entry]:
        with os.scandir(root) as entries:
            for entry in entries:
                path = Path(entry.path)
                if _is_clutter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from self._submitter(path)
                elif entry.is_symlink():
                    cause = "this is a link, which could lead to someone else's files"
                    yield RejectedEntry(Place(path), cause, "put a copy here instead")
                elif path.resolve() not in ignored:
                    yield RejectedEntry(
                        Place(path), "this file is in no submitter's folder", _LAYOUT
                    )

    def _submitter(self, folder: Path) -> Iterator[Entry]:
        try:
            names = sorted(os.listdir(folder), key=natural_key)
        except OSError as error:
            yield RejectedEntry(
                Place(folder), f"cannot read it: {error.strerror}", "check permissions"
            )
            return
        submitter = os.fsencode(folder.name).decode(errors="backslashreplace")
        yield Submitter(submitter)
        rejected_entries: dict[str, RejectedEntry] = {}
        imported: set[str] = set()
        for path in (folder / name for name in names if not _is_clutter(name)):
            try:
                if os.path.isdir(path) and not path.is_symlink():
                    raise InvalidInput("this is a folder within a submitter's", _LAYOUT)
                if not language_of(path.name, self._languages):
                    raise InvalidInput("its extension is not that of a known language", _LAYOUT)
                problem, program = self._problem(path.stem), self._program(path)
            except InvalidInput as error:
                rejected_entries[path.name] = RejectedEntry(Place(path), error.cause, error.fix)
            else:
                imported |= used_names([program])
                yield Place(path), Submission(submitter, problem, program)
        yield from (
            rejected_entry
            for name, rejected_entry in rejected_entries.items()
            if name not in imported
        )

    def _program(self, path: Path) -> Program:
        # The judge reads the source with its own rights, so the sandbox is no help here.
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(path.parent)):
            cause = "this link leads out of the submitter's folder"
            raise InvalidInput(cause, "put the source itself here")
        return replace(read_program(path, self._languages, within=path.parent), origin=None)


def _letters(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _bounded_lines(text: Iterable[str]) -> Iterator[str | None]:
    """The lines of a text that comes in pieces. None stands for one that is too long to hold."""
    parts: list[str] = []
    length = 0
    for piece in text:
        for part in io.StringIO(piece):
            length += len(part)
            if length <= MAX_LINE_CHARS:
                parts.append(part)
            if part.endswith("\n"):
                yield "".join(parts) if length <= MAX_LINE_CHARS else None
                parts, length = [], 0
    if length:
        yield "".join(parts) if length <= MAX_LINE_CHARS else None


def _parse(line: str | None) -> dict[str, object]:
    if line is None:
        raise InvalidInput(f"the line is longer than {byte_size(MAX_LINE_CHARS)}", _SHAPE)
    try:
        # Files that were joined with `cat` have a byte order mark at each seam.
        row = json.loads(line.removeprefix("\ufeff").rstrip("\n"), strict=False)
    except json.JSONDecodeError as error:
        cause = f"this is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise InvalidInput(cause, _SHAPE) from error
    except (RecursionError, ValueError) as error:
        raise InvalidInput("this is nested too deeply, or has a huge number", _SHAPE) from error
    if not isinstance(row, dict):
        raise InvalidInput("this is not a JSON object", _SHAPE)
    return row


def _name(row: dict[str, object], key: str) -> str | int:
    value = row[key]
    if isinstance(value, int) and not isinstance(value, bool):
        return value if -(1 << 63) <= value < 1 << 63 else str(value)
    if not isinstance(value, str) or not 0 < len(value) <= MAX_ID_CHARS:
        fix = f"make it an integer, or a string of 1 to {MAX_ID_CHARS} characters"
        raise InvalidInput(f'"{key}" is no name', fix)
    try:
        value.encode()
    except UnicodeEncodeError as error:
        cause = f'"{key}" is not UTF-8 text: {visible(clip(value, 60))}'
        raise InvalidInput(cause, "save the file as UTF-8") from error
    return value
