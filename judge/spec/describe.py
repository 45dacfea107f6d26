"""A spec in words, as a statement would give its constraints."""

from judge.spec.expression import pretty
from judge.spec.items import Block, Line, OneOf, Repeat


def describe(items: Block, indent: str = "") -> list[str]:
    lines = []
    for item in items:
        if isinstance(item, Line):
            names = " ".join(field.name for field in item.fields)
            lines.append(f"{indent}{names}: " + "; ".join(f.describe() for f in item.fields))
        elif isinstance(item, Repeat):
            lines += [f"{indent}{item.times.text} times:", *describe(item.body, indent + "  ")]
        elif isinstance(item, OneOf):
            for index, kind in enumerate(item.kinds):
                lines += [indent + ("or:" if index else "either:"), *describe(kind, indent + "  ")]
        else:
            lines.append(indent + pretty(item.condition.text))
    return lines
