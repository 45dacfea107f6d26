"""Building the tree of nodes.py from PyYAML's events, within limits and with helpful errors."""

import re
from pathlib import Path

import yaml

from judge.errors import InvalidInput, Place
from judge.formats.yaml.nodes import (
    MAX_BYTES,
    MAX_DEPTH,
    MOVE_TO_FILES,
    Entries,
    Items,
    Node,
    Scalar,
)
from judge.text import byte_size, clip

MAX_VALUES = 1_000_000
MAX_EXPANDED_BYTES = 4 * MAX_BYTES

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_LOOK_ALIKES = (
    (r"^[ -]*\t", "a tab is used to indent", "indent with spaces"),
    (r"[\xa0\u3000]", "this line has a no-break or full-width space", "type a plain space"),
    (r"^```", "this is a Markdown code fence", "delete the ``` lines"),
)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD](?=[89a-fA-F][0-9a-fA-F]{2})")
_KEY_BEFORE_ODD_SPACE = re.compile(r"[ -]*\w[\w.-]*:[\xa0\u3000]")
_TOO_DEEP = f"nested more than {MAX_DEPTH} deep"


def parse(source: str, path: Path) -> Node | None:
    try:
        return _Composer(source, path).document()
    except yaml.YAMLError as error:
        raise _explain(error, source, path) from error


class _Composer:
    """Builds the tree from the parser's events, counting what aliases expand to."""

    def __init__(self, source: str, path: Path) -> None:
        self._source, self._path = source, path
        readable, self._quoted = _without_surrogates(source, path)
        self._events = yaml.parse(readable, Loader=_LOADER)
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._values = self._bytes = self._deepest = 0

    def document(self) -> Node | None:
        root = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 0)
                if isinstance(node, Scalar) and node.plain and not node:
                    continue
                if root is not None:
                    cause = "a second YAML document starts here"
                    raise InvalidInput(cause, "remove the '---' line above it", node.place)
                root = node
        return root

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark
        place = Place(self._path, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"'*{event.anchor}' refers to no anchor that is complete here"
                raise InvalidInput(cause, "if it is text, put it in quotes", place)
            node, values, size, height = self._anchors[event.anchor]
            self._charge(values, size, depth + height, place)
            return node
        values, size, deepest, self._deepest = self._values, self._bytes, self._deepest, depth
        node = self._compose(event, depth, place)
        if event.anchor:
            spent = (self._values - values, self._bytes - size, self._deepest - depth)
            self._anchors[event.anchor] = (node, *spent)
        self._deepest = max(self._deepest, deepest)
        return node

    def _charge(self, values: int, size: int, depth: int, place: Place) -> None:
        self._values += values
        self._bytes += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise InvalidInput(_TOO_DEEP, "flatten it", place)
        if self._values > MAX_VALUES or self._bytes > MAX_EXPANDED_BYTES:
            limit = f"{MAX_VALUES:,} values or {byte_size(MAX_EXPANDED_BYTES)}"
            cause = f"with its aliases expanded, the file holds more than {limit}"
            raise InvalidInput(cause, MOVE_TO_FILES, place)

    def _compose(self, event: yaml.Event, depth: int, place: Place) -> Node:
        tag = getattr(event, "tag", None)
        if tag and not tag.startswith("tag:yaml.org,2002:"):
            cause = f"YAML takes '{clip(tag, 30)}' for a tag, and would drop it"
            raise InvalidInput(cause, "put the text in quotes", place)
        if isinstance(event, yaml.ScalarEvent):
            self._charge(1, len(event.value), depth, place)
            return self._scalar(event, place)
        self._charge(1, 0, depth, place)
        assert isinstance(event, yaml.CollectionStartEvent) and event.start_mark
        children = Items()
        while not isinstance(last := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(last, depth + 1))
        node = children if isinstance(event, yaml.SequenceStartEvent) else _pair_up(children)
        node.place = place
        if event.flow_style and last.end_mark:
            node.spelling = Scalar.at(
                self._source[event.start_mark.index : last.end_mark.index], place
            )
        return node

    def _scalar(self, event: yaml.ScalarEvent, place: Place) -> Scalar:
        assert event.start_mark and event.end_mark
        scalar = Scalar.at(self._quoted.get(event.end_mark.index, event.value), place)
        scalar.plain = not event.style
        scalar.span = (event.start_mark.index, event.end_mark.index)
        scalar.source = self._source
        return scalar


def _without_surrogates(source: str, path: Path) -> tuple[str, dict[int, str]]:
    """Return a source that libyaml can read, and the true text of each changed scalar by
    its end position.

    JSON writes an emoji as two escapes, `\\ud83d\\ude00`. YAML 1.2 allows that, and libyaml
    does not. They are masked by escapes of the same length, so that positions stay as they are.
    """
    masked, found = _SURROGATE_ESCAPE.subn(r"\\u0", source)
    pieces, texts, done = [], {}, 0
    for token in yaml.scan(masked, Loader=_LOADER) if found else ():
        start, end = token.start_mark.index, token.end_mark.index
        if getattr(token, "style", None) != '"' or masked[start:end] == source[start:end]:
            continue
        halves = yaml.load(source[start:end], Loader=yaml.BaseLoader)
        try:
            texts[end] = halves.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            cause = "this text has a \\u escape that is only half of a surrogate pair"
            place = Place(path, token.start_mark.line + 1)
            raise InvalidInput(cause, "write the whole character, or remove it", place) from None
        pieces += [source[done:start], masked[start:end]]
        done = end
    return "".join([*pieces, source[done:]]), texts


def _pair_up(children: Items) -> Entries:
    entries, merged = Entries(), Entries()
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Scalar):
            raise InvalidInput("a key must be plain text", "put it in quotes", key.place)
        if key == "<<" and key.plain:
            for base in reversed(value) if isinstance(value, Items) else [value]:
                if not isinstance(base, Entries):
                    raise InvalidInput("'<<' merges mappings only", "write <<: *name", key.place)
                merged.update(base)
        elif key in entries:
            first = next(k for k in entries if k == key)
            assert isinstance(first, Scalar) and first.place
            cause = f"'{clip(key, 40)}' is given twice, first on line {first.place.line}"
            fix = "keep one of them, or start a new list item with '- '"
            raise InvalidInput(cause, fix, key.place)
        else:
            entries[key] = value
    entries.update({key: value for key, value in merged.items() if key not in entries})
    return entries


def _explain(error: yaml.YAMLError, source: str, path: Path) -> InvalidInput:
    if marker := _CONFLICT_MARKER.search(source):
        place = Place(path, source.count("\n", 0, marker.start()) + 1)
        fix = "finish the merge: keep one side and delete the marker lines"
        return InvalidInput("this is a merge conflict marker", fix, place)
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        control = re.search(r"[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", source)
        place = Place(path, source.count("\n", 0, control.start() if control else 0) + 1)
        fix = 'remove it, or write it in double quotes as "\\x1b"; save the file as UTF-8'
        return InvalidInput("YAML does not allow this control character", fix, place)
    lines = source.split("\n")
    line = error.problem_mark.line
    if "nesting depth" in (error.problem or ""):  # the parser's own limit, met by looking ahead
        return InvalidInput(_TOO_DEEP, "flatten it", Place(path, line + 1))
    for at in (line, error.context_mark.line if error.context_mark else line):
        for pattern, cause, fix in _LOOK_ALIKES:
            if re.search(pattern, lines[min(at, len(lines) - 1)]):
                return InvalidInput(cause, fix, Place(path, at + 1))
    # With such a space after it, a key is read as text, and the error shows on a later line.
    for at in range(min(line, len(lines) - 1), -1, -1):
        if _KEY_BEFORE_ODD_SPACE.match(lines[at]):
            cause = "the ':' on this line is followed by a no-break or full-width space"
            return InvalidInput(cause, "type a plain space", Place(path, at + 1))
    context = error.context or ""
    fix = "check the indentation, and put text that holds ': ' or starts with a symbol in quotes"
    if error.context_mark and ("flow" in context or "quoted" in context or "simple key" in context):
        line = error.context_mark.line
        fix = "close the bracket or quote that opens here, or write the text below a '|'"
        if "simple key" in context:
            fix = "write 'key: value', or indent this line further if it continues the text above"
    cause = f"invalid YAML: {error.problem}" + (f" {context}" if context else "")
    return InvalidInput(cause, fix, Place(path, line + 1))
