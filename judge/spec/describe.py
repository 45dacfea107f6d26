"""A spec in words, as a statement would give its constraints."""

from judge.spec.items import Block, Field, Line, OneOf, Repeat


def describe(items: Block, indent: str = "") -> list[str]:
    lines = []
    for item in items:
        if isinstance(item, Line):
            names = " ".join(field.name for field in item.fields)
            lines.append(f"{indent}{names}: " + "; ".join(map(_field, item.fields)))
        elif isinstance(item, Repeat):
            lines += [f"{indent}{item.times.text} times:", *describe(item.body, indent + "  ")]
        elif isinstance(item, OneOf):
            for index, kind in enumerate(item.kinds):
                lines += [indent + ("or:" if index else "either:"), *describe(kind, indent + "  ")]
        else:
            lines.append(indent + _pretty(item.condition.text))
    return lines


def _pretty(text: str) -> str:
    for typed, shown in (("<=", "≤"), (">=", "≥"), ("!=", "≠"), ("**", "^"), ("*", "×")):
        text = text.replace(typed, shown)
    return text


def _between(field: Field, subject: str) -> str:
    low, high = (_pretty(end.text) for end in field.expressions[-2:])
    text = f"{subject} = {low}" if low == high else f"{low} ≤ {subject} ≤ {high}"
    return text + (f", with up to {field.places} decimals" if field.places else "")


def _alphabet(symbols: tuple[str, ...]) -> str:
    runs: list[str] = []
    for symbol in symbols:
        if runs and symbol.isalnum() and ord(symbol) == ord(runs[-1][-1]) + 1:
            runs[-1] += symbol
        else:
            runs.append(symbol)
    return '"' + "".join(run if len(run) < 4 else f"{run[0]}-{run[-1]}" for run in runs) + '"'


def _field(field: Field) -> str:
    name, flags, kind = field.name, field.flags, field.kind
    sizes = [_pretty(size.text) for size in field.sizes]
    order = "".join(f"{flag} " for flag in ("distinct", "sorted") if flag in flags)
    layout = ", one a line" if "lines" in flags else ""
    noun = "numbers" if field.places else "integers"
    if kind == "number":
        return _between(field, name)
    if kind == "word":
        return f"{name} is " + " or ".join(f'"{word}"' for word in field.symbols)
    if kind == "string":
        return f"{_between(field, f'|{name}|')}, made of {_alphabet(field.symbols)}"
    if kind == "strings":
        words = f"{sizes[0]} {order}strings of {_alphabet(field.symbols)}{layout}"
        return f"{words}, {_between(field, f'|{name}[i]|')}"
    if "permutation" in flags:
        return f"a permutation of {field.base} to {_pretty(field.expressions[-1].text)}{layout}"
    if kind == "numbers":
        return f"{sizes[0]} {order}{noun}{layout}, {_between(field, f'{name}[i]')}"
    if kind == "parents":
        which = f"each vertex after {field.base} in a tree of {sizes[0]}"
        return f"the parent of {which}{layout}, lower than the vertex itself"
    if kind == "grid":
        return f"{sizes[0]} lines of {sizes[1]} {noun}, {_between(field, f'{name}[i][j]')}"
    if kind == "chars":
        return f"{sizes[0]} lines of {sizes[1]} characters from {_alphabet(field.symbols)}"
    return _graph(field, sizes)


def _graph(field: Field, sizes: list[str]) -> str:
    flags = field.flags
    traits: list[str] = [flag for flag in ("connected", "directed", "acyclic") if flag in flags]
    traits = ["simple"] * (not flags & {"loops", "multi"}) + traits
    shape = "tree" if "tree" in flags else " ".join([*traits, "graph"])
    parts = [
        f'{sizes[1]} lines "u v{" w" if field.low else ""}"',
        f"a {shape} on {sizes[0]} vertices numbered from {field.base}",
    ]
    notes = {"loops": "loops allowed", "multi": "repeated edges allowed", "ordered": "u ≤ v"}
    parts += [note for flag, note in notes.items() if flag in flags]
    return ", ".join(parts + ([_between(field, "w")] if field.low else []))
