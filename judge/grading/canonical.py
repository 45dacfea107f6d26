"""An output without the whitespace that a comparison ignores, in chunks of bounded size."""

from collections.abc import Iterator
from typing import BinaryIO

from judge import data
from judge.model.problem import Comparison
from judge.model.program import Data

_BLANKS = b" \t\r\v\f"


def canonical(content: Data, comparison: Comparison) -> Iterator[bytes]:
    strip = {"tokens": data.single_spaced, "lines": _without_line_ends}.get(comparison.mode)
    chunks = filter(None, (strip or data.chunks)(content))
    return (chunk.lower() for chunk in chunks) if comparison.ignore_case else chunks


def _without_line_ends(content: Data) -> Iterator[bytes]:
    """Without blanks at the end of a line, and without blank lines at the end."""
    with data.stream(content) as source:
        end = _end_of_text(source, data.size(content))
        source.seek(0)
        blanks_kept_until = 0
        while chunk := source.read(max(min(data.CHUNK_BYTES, end - source.tell()), 0)):
            *lines, last = chunk.split(b"\n")
            position = source.tell()
            if last.rstrip() != last and position > blanks_kept_until:
                # Whether these blanks end a line is decided further on.
                after_blanks, following = _skip_blanks(source)
                if following == b"\n":
                    last, position = last.rstrip(), after_blanks
                blanks_kept_until = after_blanks
                source.seek(position)
            yield b"\n".join([*map(bytes.rstrip, lines), last])


def _end_of_text(source: BinaryIO, end: int) -> int:
    while end:
        start = source.seek(max(end - data.CHUNK_BYTES, 0))
        if text := source.read(end - start).rstrip():
            return start + len(text)
        end = start
    return 0


def _skip_blanks(source: BinaryIO) -> tuple[int, bytes]:
    while chunk := source.read(4096):
        if rest := chunk.lstrip(_BLANKS):
            return source.tell() - len(rest), rest[:1]
    return source.tell(), b""
