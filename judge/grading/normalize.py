"""Case files as if they had been saved clean: UTF-8 with no byte order mark, and `\\n`."""

from collections.abc import Iterator
from pathlib import Path

from judge import data
from judge.execute.workfolder import WorkFolder, transient
from judge.model.program import Data

_SMALL_BYTES = 1 << 14


def clean(content: Data, work: WorkFolder, *, end_line: bool) -> Data:
    """Converts content to UTF-8 with Unix line ends and no byte order mark.

    Small content comes back as bytes. `end_line` adds a final newline if there is none.
    """
    source = None if isinstance(content, bytes) else content
    if data.size(content) <= _SMALL_BYTES:
        content = data.read(content)
    if _is_clean(content, end_line):
        return content
    if isinstance(content, bytes):
        return b"".join(_cleaned(content, source, end_line))
    with (path := work.new_path()).open("wb") as sink:
        sink.writelines(_cleaned(content, source, end_line))
    return transient(path)


def _is_clean(content: Data, end_line: bool) -> bool:
    """Whether it surely needs no change. What starts in ASCII has no byte order mark."""
    last = b""
    for chunk in (content,) if isinstance(content, bytes) else data.chunks(content):
        if b"\r" in chunk or not (last or chunk[:1].isascii()):
            return False
        last = chunk[-1:]
    return not end_line or last in (b"", b"\n")


def _cleaned(content: Data, source: Path | None, end_line: bool) -> Iterator[bytes]:
    last = "\n"
    for text in data.unix_newlines(data.decode(data.chunks(content), source)):
        yield data.encode(text)
        last = text[-1]
    if end_line and last != "\n":
        yield b"\n"
