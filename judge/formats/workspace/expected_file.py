"""Recording a solution's observed verdicts in expected.yaml, leaving the rest of the file
as it is."""

import re
from pathlib import Path
from typing import NamedTuple

import yaml

from judge import data
from judge.errors import InvalidInput, Place
from judge.formats.yaml import nodes
from judge.model.observed_expectation import ObservedExpectation, spelling

_HEADER = "# What the files in this folder must get. A file that is not listed must be AC.\n"


def with_entry(content: bytes | None, name: str, value: ObservedExpectation, path: Path) -> bytes:
    """The file's `content` with `name` set to `value`, in the same encoding and line ends."""
    if content is None:
        content = _HEADER.encode()
    source = data.valid_text(content, path)
    before = nodes.parse(source, path) or nodes.Entries()
    if isinstance(before, dict) and before.get(name) == value:
        return content
    line = f"{spelling(name)}: {spelling(value)}"
    by_hand = InvalidInput(
        "this file cannot be edited without changing its other entries",
        f"add this entry by hand: {line}",
        Place(path),
    )
    if not isinstance(before, dict):
        raise by_hand
    edited = _edit(source, name, line)
    try:
        intact = nodes.parse(edited, path) == {**before, name: value}
    except InvalidInput:  # the old value had an anchor that other entries use
        intact = False
    if not intact:
        raise by_hand
    line_end = "\r\n" if "\r\n" in "".join(data.decode([content])) else "\n"
    return data.encode_like(edited.replace("\n", line_end), content)


class _Span(NamedTuple):
    start: int
    end: int
    text: str | None


def _edit(source: str, name: str, line: str) -> str:
    events = list(yaml.parse(source, Loader=yaml.SafeLoader))
    root = next((e for e in events if isinstance(e, yaml.MappingStartEvent)), None)
    children = _children(events)
    for key, value in zip(children[::2], children[1::2], strict=True):
        if key.text == name:
            return _replace(source, key.start, value.end, line)
    if root and root.flow_style and root.end_mark:
        at = children[-1].end if children else root.end_mark.index
        return source[:at] + (", " if children else "") + line + source[at:]
    indent = " " * (root.start_mark.column if root and root.start_mark else 0)
    closing = re.search(r"^\.\.\.(\s|$)", source, re.MULTILINE)
    head, tail = (source[: closing.start()], source[closing.start() :]) if closing else (source, "")
    return head + ("\n" if head and not head.endswith("\n") else "") + f"{indent}{line}\n{tail}"


def _children(events: list[yaml.Event]) -> list[_Span]:
    """The spans of the outermost mapping's keys and values, alternating."""
    spans: list[_Span] = []
    depth = 0
    for event in events:
        assert event.start_mark and event.end_mark
        start, end = event.start_mark.index, event.end_mark.index
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            spans.append(_Span(start, end, getattr(event, "value", None)))
        elif depth >= 1 and end > start:  # a block ends, with no width, after the next comments
            spans[-1] = spans[-1]._replace(end=end)
        depth += isinstance(event, yaml.CollectionStartEvent)
    return spans


def _replace(source: str, start: int, end: int, line: str) -> str:
    """Replace an entry with `line`.

    Comments inside the old entry move to the lines above it.
    """
    unquoted = list(source[start:end])
    for token in yaml.scan(source, Loader=yaml.SafeLoader):
        if isinstance(token, yaml.ScalarToken):
            for at in range(max(token.start_mark.index, start), min(token.end_mark.index, end)):
                unquoted[at - start] = " "
    line_start = source.rfind("\n", 0, start) + 1
    indent = re.split(r"\S", source[line_start:start])[0]
    comments = "".join(f"{indent}{c}\n" for c in re.findall(r"#.*", "".join(unquoted)))
    return source[:line_start] + comments + source[line_start:start] + line + source[end:]
