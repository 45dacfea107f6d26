"""The JSON documents of the commands. Users' scripts read them, so fields are only ever added.

The Python API returns the same types.
"""

from typing import Any

import msgspec

FORMAT = 1


def json_line(fields: dict[str, object] | msgspec.Struct) -> str:
    """A document with these fields."""
    return msgspec.json.encode({"format": FORMAT, **plain(fields)}).decode() + "\n"


def as_text(value: str | bytes) -> str:
    """Valid Unicode, in which a byte that is not UTF-8 is spelled out."""
    raw = value.encode(errors="surrogateescape") if isinstance(value, str) else value
    return raw.decode(errors="backslashreplace")


def plain(value: object) -> Any:
    """The value as lists, dicts, numbers and valid text."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return as_text(value) if isinstance(value, str | bytes) else value
