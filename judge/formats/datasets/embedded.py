"""Fields that hold JSON in a string, perhaps pickled and compressed."""

import base64
import json
import pickletools
import zlib
from typing import Any

from judge.errors import InvalidInput
from judge.formats.datasets.definition import AS_PUBLISHED
from judge.model.program import MIB
from judge.text import byte_size

MAX_BYTES = 512 * MIB
"""The most that a line of a data set may take, or a compressed field once it is unpacked."""

_STRINGS = {"UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"}
_FRAMING = {"PROTO", "FRAME", "MEMOIZE", "PUT", "BINPUT", "STOP"}
_MOST_OPCODES = 8


def from_json(value: object, what: str, **options: Any) -> Any:
    """The JSON value that a string holds; None if it is empty. Other values are already read."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value, strict=False, **options) if value else None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{what} does not hold JSON: {error}", AS_PUBLISHED) from error


def unpickled_text(value: str, what: str) -> str:
    """The string in base64 of zlib of a pickle.

    The pickle is taken apart and never loaded, so nothing in it can run.
    """
    try:
        unpacker = zlib.decompressobj()
        pickled = unpacker.decompress(base64.b64decode(value), MAX_BYTES + 1)
        if len(pickled) > MAX_BYTES:
            cause = f"{what} takes more than {byte_size(MAX_BYTES)} when it is unpacked"
            raise InvalidInput(cause, "leave out its largest tests")
        if not unpacker.eof:
            raise ValueError("it is cut short")
        texts = []
        for number, (opcode, argument, _) in enumerate(pickletools.genops(pickled), 1):
            if opcode.name in _STRINGS:
                texts.append(str(argument))
            if opcode.name not in _STRINGS | _FRAMING or number > _MOST_OPCODES:
                texts = []
                break
    except (ValueError, zlib.error) as error:
        cause = f"{what} is neither JSON nor a compressed pickle: {error}"
        raise InvalidInput(cause, AS_PUBLISHED) from error
    if len(texts) != 1:
        cause = f"{what} is a pickle of something other than one string, and is not loaded"
        raise InvalidInput(cause, "check where the file came from: such a pickle can run code")
    return texts[0]
