"""Reading `Data`, which is bytes when small and a file when it may not be."""

import codecs
import hashlib
import io
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from judge.model.program import Data

CHUNK_BYTES = 1 << 18
WHITESPACE = b" \t\n\r\v\f"
_TO_SPACES = bytes.maketrans(WHITESPACE, b" " * len(WHITESPACE))


def stream(data: Data) -> BinaryIO:
    return io.BytesIO(data) if isinstance(data, bytes) else data.open("rb")


def chunks(data: Data) -> Iterator[bytes]:
    with stream(data) as source:
        while chunk := source.read(CHUNK_BYTES):
            yield chunk


def single_spaced(data: Data) -> Iterator[bytes]:
    """Its words with one space between them, in chunks."""
    started = gap = False
    for raw in chunks(data):
        chunk = raw.translate(_TO_SPACES)
        body = chunk.strip(b" ")
        while len(shorter := body.replace(b"  ", b" ")) < len(body):
            body = shorter
        gap = gap or chunk.startswith(b" ")
        if body:
            yield b" " + body if started and gap else body
            started, gap = True, chunk.endswith(b" ")


def read(data: Data) -> bytes:
    return data if isinstance(data, bytes) else data.read_bytes()


def head(data: Data, length: int) -> bytes:
    with stream(data) as source:
        return source.read(length)


def size(data: Data) -> int:
    return len(data) if isinstance(data, bytes) else data.stat().st_size


def write(data: Data, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as sink:
        sink.writelines(chunks(data))


def write_whole(data: Data, target: Path) -> None:
    """By rename, so that a full disk or Ctrl-C leaves the old file, or none."""
    arriving = target.with_name(f".saving-{os.getpid()}")
    try:
        write(data, arriving)
        arriving.replace(target)
    finally:
        arriving.unlink(missing_ok=True)


def encoding_of(start: bytes) -> str:
    """The codec for text that begins so. It drops a byte order mark."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def digest(data: Data) -> str:
    """The SHA-256 of the content. A file is hashed again only when it has changed."""
    if isinstance(data, bytes):
        return hashlib.sha256(data).hexdigest()
    facts = data.stat()
    return _file_digest(str(data), (facts.st_ino, facts.st_size, facts.st_ctime_ns))


@lru_cache(maxsize=1 << 14)
def _file_digest(path: str, _version: tuple[int, int, int]) -> str:
    with open(path, "rb", buffering=0) as source:
        return hashlib.file_digest(source, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    """A key for plain values: strings, numbers, bytes, and lists, tuples and dicts of them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:40]
