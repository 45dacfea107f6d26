"""The state of files that programs read in place: libraries, and installed packages."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from judge import data
from judge.execute.cache.store import Cache
from judge.model.program import MIB

Kind = Literal["granted", "library", "installed", "listing"]
"""How much of a tree counts.

granted: everything. library: not its dot files and bytecode, which programs must not see.
installed: not bytecode, which the interpreter checks itself. listing: only the top level.
"""

_MOST_HASHED_BYTES = 64 * MIB
"""The most that is hashed. A larger tree is identified by timestamps, so a copy differs."""

_Stamp = tuple[int, int, int]
_Entry = tuple[str, int, int, int]


class Snapshot:
    """The state of a file or a tree at one moment, for cache keys and for noticing changes."""

    def __init__(self, path: str, kind: Kind, cache: Cache, private: Collection[str] = ()) -> None:
        self.path, self._kind, self._private = os.path.realpath(path), kind, private
        self.hidden: set[str] = set()
        """What was left out, and so must be kept from programs."""
        self._stamps: dict[str, _Stamp | None] = {}
        self._entries = self._scan(self._stamps)
        key = data.fingerprint("tree", self.path, self._entries)
        self.digest = cache.get(key, str) or ""
        """A digest of the content, which does not depend on the path."""
        if not self.digest:
            large = sum(size for _, size, _, _ in self._entries) > _MOST_HASHED_BYTES
            self.digest = key if large else data.fingerprint(list(self._contents()))
            if not self.changed():
                cache.put(key, self.digest)

    def changed(self) -> bool:
        """Whether a file has been touched since, even if it was then put back as it was."""
        # A folder's own stamp changes with its listing, so there is seldom a need to list it.
        touched = any(_stamp(path) != stamp for path, stamp in self._stamps.items())
        return touched and self._scan({}) != self._entries

    def _scan(self, stamps: dict[str, _Stamp | None]) -> list[_Entry]:
        entries: list[_Entry] = []
        waiting = [""]
        while waiting:
            path = self.path + (name := waiting.pop())
            try:
                facts = os.stat(path)
            except OSError:
                stamps[path] = None
                continue
            stamps[path] = stamp = facts.st_size, facts.st_ino, facts.st_ctime_ns
            if not stat.S_ISDIR(facts.st_mode):
                if stat.S_ISREG(facts.st_mode):
                    entries.append((name, *stamp))
            elif name and (self._kind == "listing" or os.path.islink(path)):
                entries.append((name + "/", 0, 0, 0))
                del stamps[path]
            else:
                with suppress(OSError):
                    waiting += (f"{name}/{e}" for e in os.listdir(path) if self._counts(path, e))
        return sorted(entries)

    def _counts(self, folder: str, name: str) -> bool:
        if self._kind == "library" and (name.startswith(".") or name == "__pycache__"):
            self.hidden.add(f"{folder}/{name}")
            return False
        bytecode = name == "__pycache__" and self._kind != "granted"
        return not bytecode and f"{folder}/{name}" not in self._private

    def _contents(self) -> Iterator[tuple[str, str]]:
        for name, *_ in self._entries:
            try:
                yield name, "" if name.endswith("/") else data.digest(Path(self.path + name))
            except OSError:
                yield name, "unreadable"


def _stamp(path: str) -> _Stamp | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return facts.st_size, facts.st_ino, facts.st_ctime_ns
