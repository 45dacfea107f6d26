"""The JSON documents of the commands. Users' scripts read them, so fields are only ever added."""

import msgspec

FORMAT = 1


def json_line(fields: dict[str, object]) -> str:
    """A document with these fields. Bytes become text, and what is not UTF-8 is spelled out."""
    return msgspec.json.encode(_plain({"format": FORMAT, **fields})).decode() + "\n"


def _plain(value: object) -> object:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value
