"""Reading submissions from JSON Lines."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from judge import data
from judge.errors import InvalidInput, Place
from judge.formats.programs.read import program_from_text
from judge.formats.submissions.problem_names import ProblemNames
from judge.languages import Language
from judge.model.program import MIB
from judge.model.submissions import Entry, RejectedEntry, Submission
from judge.text import byte_size, clip, visible

MAX_LINE_CHARS = 32 * MIB
MAX_ID_CHARS = 1000

_KEYS = ("id", "problem", "language", "code")
_SHAPE = 'write one {"id", "problem", "language", "code"} object on each line'
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")


class LineReader:
    """Reads one submission from each line."""

    def __init__(self, problems: ProblemNames, languages: Mapping[str, Language]) -> None:
        self._problems, self._languages = problems, languages

    def read(self, path: Path, raw: io.BufferedReader) -> Iterator[Entry]:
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
        name, problem = _name(row, "id"), self._problems.match(str(_name(row, "problem")))
        program = program_from_text(row["code"], row["language"], self._languages)
        return Submission(name, problem, program)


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
