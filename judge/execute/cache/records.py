"""The small entries of the cache, in one SQLite file."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from judge.execute.workfolder import remove
from judge.model.program import MIB

T = TypeVar("T")

MAX_BYTES = 256 * MIB
_FLUSH_AFTER_S = 0.5


class Records:
    """A key-value store of bytes.

    Writes are batched, and whatever is damaged or fails counts as absent.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._pending: list[tuple[str, bytes, int]] = []
        self._flushed_s = time.monotonic()

    def get(self, key: str) -> bytes | None:
        query = "SELECT value, checksum FROM records WHERE key = ?"
        with self._lock:
            rows = self._attempt(lambda database: database.execute(query, (key,)).fetchall())
        for value, checksum in rows or ():
            if isinstance(value, bytes) and _checksum(key, value) == checksum:
                return value
        return None

    def put(self, key: str, value: bytes) -> None:
        with self._lock:
            self._pending.append((key, value, _checksum(key, value)))
            if time.monotonic() - self._flushed_s > _FLUSH_AFTER_S:
                self._flush()

    def close(self) -> None:
        with self._lock:
            self._flush()
            self._disconnect()

    def _flush(self) -> None:
        if self._pending:
            self._attempt(self._write)
        self._pending, self._flushed_s = [], time.monotonic()

    def _write(self, database: sqlite3.Connection) -> None:
        with database:
            database.executemany("REPLACE INTO records VALUES (?, ?, ?)", self._pending)
            (used_bytes,) = database.execute(
                "SELECT (page_count - freelist_count) * page_size "
                "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            ).fetchone()
            if used_bytes > MAX_BYTES:
                database.execute(
                    "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records "
                    "ORDER BY rowid LIMIT (SELECT count(*) / 4 + 1 FROM records))"
                )

    def _attempt(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            if self._database is None:
                self._database = sqlite3.connect(self._path, timeout=2, check_same_thread=False)
                self._database.execute("PRAGMA synchronous = OFF")
                self._database.execute(
                    "CREATE TABLE IF NOT EXISTS records (key TEXT UNIQUE, value BLOB, checksum INT)"
                )
            return action(self._database)
        except sqlite3.Error as error:
            self._disconnect()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _NOT_DAMAGE:
                remove(self._path)
            return None

    def _disconnect(self) -> None:
        if self._database is not None:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None


_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
