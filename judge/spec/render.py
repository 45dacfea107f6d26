"""Values written out as an input."""

from collections.abc import Iterable
from typing import Any

from judge.spec.columns import plain_columns, plain_kinds
from judge.spec.items import Block, Field, Line, OneOf, Repeat
from judge.spec.operations import Values


def render(items: Block, values: Values) -> bytes:
    lines: list[str] = []
    _block(items, values, lines)
    return "\n".join([*lines, ""]).encode()


def _block(items: Block, values: Values, lines: list[str]) -> None:
    for item in items:
        if isinstance(item, Line):
            first = item.fields[0]
            if first.multiline:
                lines.extend(_rows(first, values[first.name]))
            else:
                words = [_inline(field, values[field.name]) for field in item.fields]
                lines.append(" ".join(filter(None, words)))
        elif isinstance(item, OneOf):
            _block(item.kinds[values[item.key]], values, lines)
        elif isinstance(item, Repeat):
            columns = [values[name] for name in item.names]
            if len(columns[0]) > 8 and plain_columns(item.body, item.names):
                lines.extend(map(" ".join(["{}"] * len(columns)).format, *columns))
            elif len(columns[0]) > 8 and (plain := plain_kinds(item)):
                places = [[item.names.index(field.name) for field in kind] for kind in plain[1]]
                forms = [" ".join(f"{{{at}}}" for at in kind) for kind in places]
                lines.extend(map(str.format, map(forms.__getitem__, columns[0]), *columns))
            else:
                for row in zip(*columns, strict=True):
                    _block(item.body, dict(zip(item.names, row, strict=True)), lines)


def _words(field: Field, items: Iterable[Any]) -> Iterable[str]:
    return (f"{item:.{field.places}f}" for item in items) if field.places else map(str, items)


def _inline(field: Field, value: Any) -> str:
    if field.sizes or field.places:
        return " ".join(_words(field, value if field.sizes else [value]))
    return str(value)


def _rows(field: Field, value: list[Any]) -> Iterable[str]:
    if field.kind == "graph":
        return map(("%d %d %d" if field.low else "%d %d").__mod__, value)
    if field.kind == "grid":
        return (" ".join(_words(field, row)) for row in value)
    return _words(field, value)
