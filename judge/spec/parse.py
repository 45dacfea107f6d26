"""The value of `input:`, as lists, dicts and strings, turned into items."""

from __future__ import annotations

import ast
import keyword
import re
from typing import Any

from judge.errors import InvalidInput, Place, place_of, suggest
from judge.spec.expression import Expression, parse_tree, quoted, source_of
from judge.spec.items import Block, Field, Line, OneOf, Repeat, Require, names_in

MAX_PARTS = 1000
MAX_DEPTH = 8
MAX_SYMBOLS = 30_000

_ORDER = "distinct sorted lines"
_EDGES = "weights base ordered"
_TYPES = {
    # The kind of field, its arguments, and its options.
    "int": ("number", "low high", ""),
    "ints": ("numbers", "count low high", _ORDER),
    "decimal": ("number", "low high", "places"),
    "decimals": ("numbers", "count low high", "places " + _ORDER),
    "word": ("word", "", ""),
    "string": ("string", "shortest longest alphabet", ""),
    "strings": ("strings", "count shortest longest alphabet", "distinct lines"),
    "permutation": ("numbers", "count", "base lines"),
    "parents": ("parents", "vertices", "base lines"),
    "grid": ("grid", "rows columns low high", "places"),
    "chars": ("chars", "rows columns alphabet", ""),
    "tree": ("graph", "vertices", _EDGES),
    "graph": ("graph", "vertices edges", "connected directed acyclic loops multi " + _EDGES),
    "dag": ("graph", "vertices edges", "connected multi " + _EDGES),
}
_IMPLIED = {
    "permutation": {"distinct", "permutation"},
    "tree": {"connected", "acyclic", "tree"},
    "dag": {"directed", "acyclic"},
}
_OTHER_WORDS = {"float": "decimal", "real": "decimal", "floats": "decimals", "array": "ints"}
_EXAMPLE = "write each line of input as a list item, such as '- N: int(1, 100)'"


def parse_items(node: Any) -> Block:
    return _Parser().block(node, place_of(node), 0)


class _Parser:
    def __init__(self) -> None:
        self.known: dict[str, Field] = {}
        self.parts = 0

    def block(self, node: Any, place: Place | None, depth: int) -> Block:
        place = place_of(node) or place
        if not isinstance(node, list) or not node:
            raise InvalidInput("expected a list of input lines here", _EXAMPLE, place)
        if depth > MAX_DEPTH:
            raise InvalidInput(f"the spec is nested over {MAX_DEPTH} deep", "flatten it", place)
        return tuple(part for item in node for part in self.item(item, place, depth))

    def item(self, node: Any, place: Place | None, depth: int) -> Block:
        place = place_of(node) or place
        if not isinstance(node, dict) or not node:
            raise InvalidInput("an input line must give names to its values", _EXAMPLE, place)
        self.parts += len(node)
        if self.parts > MAX_PARTS:
            raise InvalidInput(f"the spec has over {MAX_PARTS} parts", "use 'repeat'", place)
        rest = {key: value for key, value in node.items() if key != "require"}
        parts: Block = ()
        if "repeat" in rest or isinstance(rest.get("lines"), list):
            parts = (self.repeat(rest, place, depth),)
        elif "one_of" in rest:
            parts = (self.one_of(rest, place, depth),)
        elif rest:
            parts = (self.line(rest, place),)
        if "require" in node:
            given = node["require"]
            conditions = given if isinstance(given, list) else [given]
            self.parts += len(conditions)
            parts += tuple(Require(self.expression(one, place)) for one in conditions)
        return parts

    def expression(self, node: Any, place: Place | None) -> Expression:
        place = place_of(node) or place
        if not isinstance(node, (str, int)):
            raise InvalidInput("expected an expression here", "write one, such as N - 1", place)
        expression = Expression(str(node), place)
        expression.check_names(self.known)
        return expression

    def repeat(self, node: dict[str, Any], place: Place | None, depth: int) -> Repeat:
        _only_keys(node, ("repeat", "lines"), place)
        times = self.expression(node["repeat"], place)
        _check_size(times)
        body = self.block(node["lines"], place, depth + 1)
        if not names_in(body):
            raise InvalidInput("this 'repeat' has no input lines", _EXAMPLE, place)
        return Repeat(times, body, names_in(body))

    def one_of(self, node: dict[str, Any], place: Place | None, depth: int) -> OneOf:
        _only_keys(node, ("one_of",), place)
        key, before, kinds = f"#kind{self.parts}", self.known, []
        if not isinstance(node["one_of"], list) or not node["one_of"]:
            fix = "list each kind as an item: one line, or a list of lines"
            raise InvalidInput("'one_of' needs a list of kinds", fix, place)
        after = dict(before)
        for kind in node["one_of"]:
            self.known = dict(before)
            kinds.append(self.block(kind if isinstance(kind, list) else [kind], place, depth + 1))
            after.update(self.known)
        self.known = after
        names = dict.fromkeys(name for kind in kinds for name in names_in(kind))
        return OneOf(key, tuple(kinds), (key, *names), place)

    def line(self, node: dict[str, Any], place: Place | None) -> Line:
        fields = []
        for key, value in node.items():
            name, at = str(key), place_of(value) or place_of(key) or place
            if isinstance(value, list):
                cause = f"{quoted(name)} holds a list, not a type such as int(1, 100)"
                raise InvalidInput(cause, suggest(name, ("lines", "one_of", "require")), at)
            if not isinstance(value, (str, int)):
                raise InvalidInput(f"{quoted(name)} has no type", _EXAMPLE, at)
            if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name):
                raise InvalidInput(f"{quoted(name)} cannot be a name", "use one like N or a_i", at)
            if name in self.known:
                raise InvalidInput(f"{quoted(name)} names two values", "rename one of them", at)
            field = _parse_field(name, " ".join(str(value).strip().splitlines()), at)
            for expression in field.expressions:
                expression.check_names(self.known)
            if len(node) > 1 and (field.multiline or " " in field.symbols):
                fix = f"start a new list item, with '-', for {name} and for what follows it"
                raise InvalidInput(f"{name} takes whole lines, so it cannot share one", fix, at)
            self.known[name] = field
            fields.append(field)
        return Line(tuple(fields))


def _only_keys(node: dict[str, Any], keys: tuple[str, ...], place: Place | None) -> None:
    for key in node:
        if key not in keys:
            cause = f"{quoted(key)} does not belong beside '{keys[0]}'"
            raise InvalidInput(cause, suggest(key, (*keys, "require")), place_of(key) or place)
    if len(node) < len(keys):
        fix = "give the count under 'repeat:' and the list of lines under 'lines:'"
        raise InvalidInput("'repeat' and 'lines' go together", fix, place)


def _check_size(size: Expression) -> None:
    if not size.names and not (isinstance(size.constant, int) and size.constant >= 0):
        cause = f"{quoted(size.text)} is not a count"
        raise InvalidInput(cause, "use a whole number from 0", size.place)


class _Call:
    """The arguments of a type such as `ints(N, 1, 9, sorted=True)`, by name."""

    def __init__(self, call: ast.Call, type_name: str, text: str, place: Place | None) -> None:
        self.text, self.place = text, place
        required, options = (names.split() for names in _TYPES[type_name][1:])
        self.usage = f"write {type_name}({', '.join(required)})"
        self.usage += f"; its options are {', '.join(options)}" if options else ""
        self.nodes = dict(zip(required + options[: "places" in options], call.args, strict=False))
        if len(self.nodes) < len(call.args):
            raise self.error(f"{type_name}() has too many arguments")
        for option in call.keywords:
            name = option.arg or "**"
            if name not in required + options:
                fix = suggest(name, options) if options else ""
                raise self.error(f"{type_name}() has no option {quoted(name)}", fix)
            if name in self.nodes:
                raise self.error(f"{type_name}() is given '{name}' twice")
            self.nodes[name] = option.value
        for name in required:
            if name not in self.nodes:
                raise self.error(f"{type_name}() lacks its '{name}'")

    def error(self, cause: str, fix: str = "") -> InvalidInput:
        return InvalidInput(cause, fix or self.usage, self.place)

    def expression(self, node: ast.expr) -> Expression:
        return Expression(source_of(self.text, node), self.place)

    def take(self, *names: str) -> list[Expression]:
        return [self.expression(self.nodes.pop(name)) for name in names if name in self.nodes]

    def number(self, name: str, default: int, allowed: range) -> int:
        value = next((given.constant for given in self.take(name)), default)
        if type(value) is not int or value not in allowed:
            raise self.error(f"'{name}' must be a number from {allowed[0]} to {allowed[-1]}")
        return value

    def weights(self) -> list[Expression]:
        pair = self.nodes.pop("weights", None)
        if pair is None:
            return []
        if not isinstance(pair, (ast.Tuple, ast.List)) or len(pair.elts) != 2:
            raise self.error("'weights' must be a pair of bounds", "write weights=(1, 10**9)")
        return [self.expression(end) for end in pair.elts]

    def alphabet(self) -> tuple[str, ...]:
        given = next((one.constant for one in self.take("alphabet")), "")
        symbols: dict[str, None] = {}
        for part in re.findall(r"\w-\w|.", given if isinstance(given, str) else "", re.DOTALL):
            if not 0 <= ord(part[-1]) - ord(part[0]) <= MAX_SYMBOLS - len(symbols):
                fix = "run it from low to high; a '-' that stands for itself goes last"
                raise self.error(f"the range {quoted(part)} is backwards or too long", fix)
            symbols.update(dict.fromkeys(map(chr, range(ord(part[0]), ord(part[-1]) + 1))))
        if not symbols or not "".join(symbols).isprintable():
            raise self.error("the alphabet must be printable text in quotes", 'write "a-z" or ".#"')
        return tuple(symbols)

    def flags(self) -> set[str]:
        chosen = set()
        for name, node in self.nodes.items():
            word = source_of(self.text, node).lower()
            if word not in ("true", "false"):
                raise self.error(f"'{name}' must be True or False", f"write {name}=True")
            if word == "true":
                chosen.add(name)
        return chosen


def _parse_field(name: str, text: str, place: Place | None) -> Field:
    call = parse_tree(text, place)
    if re.fullmatch(r"-?[0-9]+", text):
        only = Expression(text, place)
        return Field(name, "number", text, place, low=only, high=only)
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
        fix = 'write a type such as int(1, 100), or word("add") for a fixed word'
        raise InvalidInput(f"{name} is {quoted(text)}, which is not a type", fix, place)
    type_name = call.func.id
    if type_name not in _TYPES:
        fix = suggest(_OTHER_WORDS.get(type_name, type_name), _TYPES)
        raise InvalidInput(f"there is no type {quoted(type_name)}", fix, place)
    if type_name == "word":
        return Field(name, "word", text, place, symbols=_words(call, place))
    if type_name == "grid" and len(call.args) == 3 and source_of(text, call.args[2])[0] in "'\"":
        type_name = "chars"
    kind, given = _TYPES[type_name][0], _Call(call, type_name, text, place)
    sizes = given.take("count", "rows", "columns", "vertices", "edges")
    ends = given.take("low", "high", "shortest", "longest") or given.weights()
    base = given.number("base", 1, range(2))
    places = given.number("places", 6 if "decimal" in type_name else 0, range(101))
    symbols = given.alphabet() if "alphabet" in given.nodes else ()
    flags = frozenset(given.flags() | _IMPLIED.get(type_name, set()))
    if type_name in ("tree", "permutation"):
        count = sizes[0].text if sizes[0].text.isalnum() else f"({sizes[0].text})"
        if type_name == "tree":
            sizes.append(Expression(f"{count} - 1", place))
        else:
            ends = [Expression(str(base), place), Expression(count + " - 1" * (1 - base), place)]
    low, high = ends or (None, None)
    field = Field(name, kind, text, place, tuple(sizes), low, high, symbols, flags, places, base)
    _check_field(field, given)
    return field


def _words(call: ast.Call, place: Place | None) -> tuple[str, ...]:
    words = [str(one.value) if isinstance(one, ast.Constant) else "" for one in call.args]
    if call.keywords or not words or any(w.split() != [w] or not w.isprintable() for w in words):
        fix = 'write word("add", "remove")'
        raise InvalidInput("word() takes words in quotes, with no spaces in them", fix, place)
    return tuple(dict.fromkeys(words))


def _check_field(field: Field, given: _Call) -> None:
    for size in field.sizes:
        _check_size(size)
    for end in (field.low, field.high):
        if end and not end.names and isinstance(end.constant, (str, list, type(None))):
            raise given.error(f"the bound {quoted(end.text)} is not a number")
    if field.low and field.high and not field.low.names and not field.high.names:
        low, high = field.bounds({})
        if low > high and "permutation" not in field.flags:
            cause = f"nothing lies from {quoted(field.low.text)} to {quoted(field.high.text)}"
            raise given.error(cause, "give the lower bound first")
    if " " in field.symbols and field.kind == "strings":
        raise given.error("strings() cannot hold spaces", "use string() inside a 'repeat'")
    forest = "acyclic" in field.flags and "directed" not in field.flags
    if {"acyclic", "loops"} <= field.flags or (forest and "multi" in field.flags):
        raise given.error("loops and repeated undirected edges are cycles", "drop one option")
