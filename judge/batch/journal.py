"""The results file. It is all that a job needs in order to resume.

A result is appended with one write, so a kill can tear only the last line. Results that no longer
stand are taken out before any is added, by writing a new file and renaming it. So the file never
holds two lines for one submission, whenever it is read.
"""

import errno
import fcntl
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO

import msgspec

from judge.errors import InvalidInput, MachineError, Place
from judge.model.marks import Mark
from judge.model.program import MIB

_MAX_LINE_BYTES = 4 * MIB
_DECODER = msgspec.json.Decoder(Mark)


class Fate(Enum):
    """What becomes of a line that an earlier run wrote."""

    KEEP = auto()
    DROP = auto()
    SET_ASIDE = auto()
    """Nothing will replace it, so it must not be lost."""


def aside_path(results: Path) -> Path:
    return results.with_name(results.name + ".removed")


class Journal:
    def __init__(self, path: Path) -> None:
        """Takes the file for this process alone, and refuses one that holds something else."""
        self._place, self._path = Place(path), Path(os.path.realpath(path))
        self._lock = threading.Lock()
        if path.exists() and not path.is_file():
            fix = "give --out a file, which is read again to resume"
            raise InvalidInput("this is not a regular file", fix, self._place)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._open(self._path)
        except OSError as error:
            cause = f"cannot write the results: {error.strerror}"
            raise InvalidInput(cause, "give --out another file", self._place) from error
        if not self._is_ours():
            self._file.close()
            cause = "this file holds something other than results, so it is left as it is"
            raise InvalidInput(cause, "give --out another file, or delete this one", self._place)

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def sift(self, fate_of: Callable[[Mark], Fate]) -> int:
        """Leaves only the lines to keep, and says how many were set aside."""
        changed, set_aside = False, 0
        draft_path = self._path.with_name(f".{self._path.name}.new")
        with ExitStack() as opened:
            opened.callback(draft_path.unlink, missing_ok=True)
            draft = opened.enter_context(draft_path.open("wb"))
            shutil.copymode(self._path, draft_path)
            aside = None
            for line, mark in self._lines():
                fate = fate_of(mark) if mark else Fate.SET_ASIDE
                ended = line.endswith(b"\n")
                changed |= fate is not Fate.KEEP or not ended
                if fate is Fate.KEEP:
                    draft.write(line.rstrip() + b"\n")
                elif fate is Fate.SET_ASIDE and (mark or (ended and line.strip())):
                    aside = aside or opened.enter_context(aside_path(self._place.path).open("ab"))
                    aside.write(line.rstrip() + b"\n")
                    set_aside += 1
            if changed:
                for written in filter(None, (aside, draft)):
                    written.flush()
                    os.fsync(written.fileno())
                successor = self._open(draft_path)
                draft_path.replace(self._path)
                self._file.close()
                self._file = successor
        return set_aside

    def append(self, mark: Mark) -> None:
        """Raises ValueError once closed, which ends threads that outlive an interrupt."""
        line = msgspec.json.encode(mark) + b"\n"
        with self._lock:
            try:
                while line:
                    line = line[self._file.write(line) :]
            except OSError as error:
                self._file.close()  # nothing may follow a torn line
                cause = f"cannot write the results: {error.strerror}"
                fix = "free some space; the same command then resumes"
                raise MachineError(cause, fix, self._place) from error

    def _open(self, path: Path) -> BinaryIO:
        file = path.open("ab", buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The holder may have renamed a new file over this one, and then let go of it.
            taken = not os.path.samestat(os.fstat(file.fileno()), path.stat())
        except OSError as error:  # some network file systems have no locks
            taken = error.errno in (errno.EAGAIN, errno.EACCES)
        if taken:
            file.close()
            fix = "wait for it to end, or give --out another file"
            raise InvalidInput("another `judge grade` is writing to this file", fix, self._place)
        return file

    def _lines(self) -> Iterator[tuple[bytes, Mark | None]]:
        with self._path.open("rb") as source:
            while line := source.readline(_MAX_LINE_BYTES):
                try:
                    yield line, _DECODER.decode(line.removeprefix(b"\xef\xbb\xbf"))
                except (ValueError, RecursionError):
                    yield line, None

    def _is_ours(self) -> bool:
        """Whether it holds a result, or nothing but the start of one."""
        foreign = False
        for line, mark in self._lines():
            if mark:
                return True
            start = line.strip(b"\0 \r\n")
            torn = b'{"id"'.startswith(start[:5]) and b'"code"' not in line and line[-1:] != b"\n"
            foreign |= bool(start) and not torn
        return not foreign
