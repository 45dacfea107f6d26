"""The folder of `grade --feedback`: a folder for each submitter, and a file for each problem."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from judge import data, writing
from judge.errors import InvalidInput, Place
from judge.formats.submissions.layouts import is_clutter
from judge.formats.workspace.destinations import is_within
from judge.model.submissions import SubmissionResult
from judge.report.feedback import render_feedback

_MAX_NAME_BYTES = 240
_UNSAFE = re.compile(r'^[.~]|[\x00-\x1f\x7f/\\:*?"<>|]')
"""What a file system refuses, and the first characters that make Moodle pass a file over."""
_NOTHING = "Nothing that you handed in was found.\n"


def check_feedback_folder(folder: Path, others: Mapping[str, Path]) -> None:
    """Raises unless the folder can be replaced without loss. `others` are paths by flag."""
    fix = "give --feedback a new folder of its own"
    for flag, path in others.items():
        if is_within(path, folder) or is_within(folder, path):
            raise InvalidInput(f"--feedback and {flag} lie one within the other", fix)
    if not writing.is_writable(folder / "any" / "file"):
        raise InvalidInput("cannot write a folder here", fix, Place(folder))
    writing.recover(folder)
    for base, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(Path(base, name))]
        for path in (Path(base, name) for name in (*names, *links)):
            if not is_clutter(path.name, dot_files=False) and not _is_untouched(path):
                cause = "--feedback would delete this file, which is not as judge wrote it"
                raise InvalidInput(cause, fix, Place(path))


def write_feedback(
    folder: Path,
    results: Iterable[SubmissionResult],
    submitters: Iterable[str],
    broken: Collection[str],
) -> None:
    """Replaces the folder. The samples of `broken` problems are not known, so none is shown."""
    homes, files = _FileNames(), _FileNames()
    with writing.replacing_folder(folder, check=lambda: check_feedback_folder(folder, {})) as new:
        for result in results:
            shown = replace(result, feedback=None) if result.problem in broken else result
            text = render_feedback(shown)
            _write(new / homes.of(str(result.id)) / f"{files.of(result.problem)}.txt", text)
        for submitter in submitters:
            if not (home := new / homes.of(submitter)).exists():
                _write(home / "feedback.txt", _NOTHING)


class _FileNames:
    """Gives each id a file name of its own, even where letter case is ignored."""

    def __init__(self) -> None:
        self._owners: dict[str, str] = {}

    def of(self, wanted: str) -> str:
        name = _UNSAFE.sub("-", wanted).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
        if name != wanted or self._owners.setdefault(name.casefold(), wanted) != wanted:
            name += "-" + data.digest(wanted.encode())[:8]
        return name


def _write(path: Path, text: str) -> None:
    body = text.rstrip().encode(errors="backslashreplace") + b"\n\n"
    path.parent.mkdir(exist_ok=True)
    with path.open("xb") as file:
        file.write(body + _last_line(body))


def _last_line(body: bytes) -> bytes:
    """A line whose checksum tells the next run whether a teacher has added to the file."""
    return f"Written by judge ({data.digest(body)[:8]})\n".encode()


def _is_untouched(path: Path) -> bool:
    if path.suffix != ".txt" or path.is_symlink() or not path.is_file():
        return False
    content, length = path.read_bytes(), len(_last_line(b""))
    return content[-length:] == _last_line(content[:-length])
