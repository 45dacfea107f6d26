"""Case files as if they had been saved clean: UTF-8 with no byte order mark, and `\\n`."""

import codecs
import io
from collections.abc import Iterator

from judge import data
from judge.execute.workfolder import WorkFolder, transient
from judge.model.program import Data

_SMALL_BYTES = 1 << 14
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def clean(content: Data, work: WorkFolder, *, end_line: bool) -> Data:
    """Small content comes back as bytes. `end_line` adds a final newline if there is none."""
    if data.size(content) <= _SMALL_BYTES:
        content = data.read(content)
    if _is_clean(content, end_line):
        return content
    if isinstance(content, bytes):
        return b"".join(_cleaned(content, end_line))
    with (path := work.new_path()).open("wb") as sink:
        sink.writelines(_cleaned(content, end_line))
    return transient(path)


def _is_clean(content: Data, end_line: bool) -> bool:
    last = b""
    for chunk in (content,) if isinstance(content, bytes) else data.chunks(content):
        if b"\r" in chunk or (not last and chunk.startswith(_BYTE_ORDER_MARKS)):
            return False
        last = chunk[-1:]
    return not end_line or last in (b"", b"\n")


def _cleaned(content: Data, end_line: bool) -> Iterator[bytes]:
    encoding = data.encoding_of(data.head(content, 2))
    errors = "replace" if encoding == "utf-16" else "surrogateescape"
    last = "\n"
    with io.TextIOWrapper(data.stream(content), encoding, errors) as source:
        while text := source.read(data.CHUNK_BYTES):
            yield text.encode(errors="surrogateescape")
            last = text[-1]
    if end_line and last != "\n":
        yield b"\n"
