"""Finding the files that look like test cases and that no reader took."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from judge import data
from judge.text import listed, natural_key

MAX_ENTRIES = 50_000
"""The search ends after this many files and folders, not counting those that were read."""
_MOST_WARNINGS = 10

_ROLE = r"(?:in|inp|input|out|output|ans|answer|expected)s?"
_CASE_ENDING = re.compile(rf".+\.(?:{_ROLE}|sol|ok)(?:\.?\d+)?(?:\.txt|\.dat|\.gz)?")
_CASE_WORD = re.compile(rf"(?:[^.]*[^a-z.])?{_ROLE}(?:[^a-z.][^.]*)?(?:\.\d+)?(?:\.txt|\.dat)?")
_NUMBERED = re.compile(r"[^.]*\d[^.]*(?:\.a|\.txt|\.dat)?")
_CASE_FOLDER = re.compile(rf"{_ROLE}|(?:test|case|testcase|sample)s?|secret")
_BUILD_FILE = re.compile(r"a\.out|(?:manifest|makefile|requirements|configure|.*\.h)\.in")
TOOL_FOLDERS = ("__pycache__", "__MACOSX", "node_modules", "site-packages", "CMakeFiles")
_EXECUTABLE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def unread_cases(root: Path, known: Collection[str], advice: str) -> list[tuple[Path, str]]:
    """A place and a warning for each folder under `root` that has unread cases.

    `known` are the paths of the files that were read, and of the folders not to search.
    """
    warnings = []
    for folder, names in _unknown_files(root, known):
        if names is None:
            warnings.append((folder, "not searched for cases: it is unreadable, or too large"))
        elif found := _case_files(folder, names):
            warnings.append((folder, f"{listed(found)} not judged: {advice}"))
    if len(warnings) > _MOST_WARNINGS:
        rest = [os.path.relpath(folder, root) for folder, _ in warnings[_MOST_WARNINGS - 1 :]]
        warnings[_MOST_WARNINGS - 1 :] = [(root, f"more files are not judged, in {listed(rest)}")]
    return warnings


def _unknown_files(root: Path, known: Collection[str]) -> Iterator[tuple[Path, list[str] | None]]:
    """The names in each folder, nearest first; None for a folder that could not be searched."""
    waiting, seen, left = deque([root]), set(), MAX_ENTRIES
    while waiting:
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            entries = [e for e in os.scandir(folder) if e.path not in known and e.name[0] != "."]
        except OSError:
            yield folder, None
            continue
        if (left := left - len(entries)) < 0:
            yield folder, None
            return
        inner = {entry.name for entry in entries if os.path.isdir(entry)}
        for name in sorted(inner.difference(TOOL_FOLDERS), key=natural_key):
            # A link to a folder above would lead to other problems' cases.
            if not Path(real).is_relative_to(os.path.realpath(folder / name)):
                waiting.append(folder / name)
        yield folder, [entry.name for entry in entries if entry.name not in inner]


def _case_files(folder: Path, names: list[str]) -> list[str]:
    in_case_folder = _CASE_FOLDER.fullmatch(folder.name.lower())
    sure: list[str] = []
    likely: list[str] = []
    for name in names:
        lower = name.lower()
        if _BUILD_FILE.fullmatch(lower):
            continue
        if _CASE_ENDING.fullmatch(lower) or (in_case_folder and _NUMBERED.fullmatch(lower)):
            sure.append(name)
        elif _CASE_WORD.fullmatch(lower):
            (sure if re.search(r"\d", name) else likely).append(name)
    # A lone input.txt is somebody's scratch file; with an output.txt, it is a case.
    found = sure + likely if len(likely) > 1 else sure
    return sorted((name for name in found if not is_executable(folder / name)), key=natural_key)


def is_executable(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() and data.head(path, 4) in _EXECUTABLE_STARTS
    return False
