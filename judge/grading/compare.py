"""The built-in checkers. They stream, so memory does not grow with the output."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from judge import data
from judge.grading.canonical import canonical
from judge.grading.difference import explain
from judge.model.problem import Comparison
from judge.model.program import Data
from judge.model.results import Difference

_LONGEST_NUMBER_BYTES = 1 << 14
_PIECE = re.compile(rb"\S{1,%d}|\s" % _LONGEST_NUMBER_BYTES)


class Mismatch(NamedTuple):
    message: str
    difference: Difference


def compare(expected: Data, actual: Data, comparison: Comparison) -> Mismatch | None:
    if _identical(expected, actual):
        return None
    streams = canonical(expected, comparison), canonical(actual, comparison)
    if not comparison.tolerant:
        offset = _first_different_byte(*streams)
        offsets = None if offset is None else (offset, offset)
    else:
        offsets = _first_different_piece(*streams, comparison)
    return None if offsets is None else Mismatch(*explain(expected, actual, offsets, comparison))


def _identical(expected: Data, actual: Data) -> bool:
    if isinstance(expected, bytes) and isinstance(actual, bytes):
        return expected == actual
    if data.size(expected) != data.size(actual):
        return False
    return _first_different_byte(data.chunks(expected), data.chunks(actual)) is None


def _first_different_byte(expected: Iterator[bytes], actual: Iterator[bytes]) -> int | None:
    offset, left, right = 0, b"", b""
    while True:
        left, right = left or next(expected, b""), right or next(actual, b"")
        length = min(len(left), len(right))
        if not length:
            return offset if left or right else None
        if left[:length] != right[:length]:
            return offset + next(at for at in range(length) if left[at] != right[at])
        offset, left, right = offset + length, left[length:], right[length:]


def _pieces(chunks: Iterator[bytes]) -> Iterator[list[bytes]]:
    """Tokens, and whitespace byte by byte. A token too long for a number comes in parts."""
    carried = b""
    for chunk in chunks:
        *whole, carried = _PIECE.findall(carried + chunk)
        if whole:
            yield whole
    if carried:
        yield [carried]


def _first_different_piece(
    expected: Iterator[bytes], actual: Iterator[bytes], comparison: Comparison
) -> tuple[int, int] | None:
    from judge.grading.tolerance import close_enough

    lefts, rights = _pieces(expected), _pieces(actual)
    left: list[bytes] = []
    right: list[bytes] = []
    left_offset = right_offset = 0
    while True:
        left, right = left or next(lefts, []), right or next(rights, [])
        if not left and not right:
            return None
        matched = length = min(len(left), len(right))
        if left[:length] != right[:length]:
            for index, (wanted, given) in enumerate(zip(left, right, strict=False)):
                too_long = _LONGEST_NUMBER_BYTES in (len(wanted), len(given))
                if wanted != given and (too_long or not close_enough(wanted, given, comparison)):
                    matched = index
                    break
        left_offset += sum(map(len, left[:matched]))
        right_offset += sum(map(len, right[:matched]))
        if matched < length or not length:
            return left_offset, right_offset
        left, right = left[length:], right[length:]
