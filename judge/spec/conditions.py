"""Conditions taken apart, and the ones that a field implies without stating them."""

import ast
import copy
from collections.abc import Iterator

from judge.spec.items import Field, OneOf, Repeat

ROOM = "_room_"
"""Holds the most values that one field of the input being made may have."""
Scope = tuple[tuple[Repeat | OneOf, int], ...]
"""What encloses a part, outermost first, with the kind taken at each `one_of`."""


def conjuncts(tree: ast.expr) -> Iterator[ast.expr]:
    if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
        for part in tree.values:
            yield from conjuncts(part)
    elif isinstance(tree, ast.Compare) and len(tree.ops) > 1:
        terms = [tree.left, *tree.comparators]
        yield from (ast.Compare(terms[at], [op], [terms[at + 1]]) for at, op in enumerate(tree.ops))
    elif itemwise := _without_loop(tree):
        yield from conjuncts(itemwise)
    else:
        yield tree


def _without_loop(tree: ast.expr) -> ast.expr | None:
    """`all(x > 0 for x in A)` and `all(A > 0)` as `A > 0`."""
    inner = next(iter(arguments(tree, "all")), None)
    if not isinstance(inner, ast.GeneratorExp | ast.ListComp):
        return inner
    loop, *others = inner.generators
    if (
        others
        or loop.ifs
        or not (isinstance(loop.target, ast.Name) and isinstance(loop.iter, ast.Name))
    ):
        return None
    test = copy.deepcopy(inner.elt)
    for node in ast.walk(test):
        if isinstance(node, ast.Subscript | ast.comprehension):
            return None
        if isinstance(node, ast.Name) and node.id == loop.target.id:
            node.id = loop.iter.id
    return test


def arguments(node: ast.expr, function: str) -> list[ast.expr]:
    called = isinstance(node, ast.Call) and getattr(node.func, "id", "") == function
    return node.args if called and isinstance(node, ast.Call) else []


def implied(field: Field, scope: Scope) -> Iterator[str]:
    sizes = [f"({size.text})" for size in field.sizes]
    yield from (f"{size} >= 0" for size in sizes)
    if field.low and field.high and not sizes:
        yield f"({field.low.text}) <= ({field.high.text})"
    if field.low and field.high and field.kind == "numbers" and "distinct" in field.flags:
        yield f"{sizes[0]} <= (({field.high.text}) - ({field.low.text})) * {10**field.places} + 1"
    factors = [f"({item.times.text})" for item, _ in scope if isinstance(item, Repeat)]
    if field.kind == "graph":
        (vertices, edges), sizes, two = sizes, sizes[1:], field.edge_capacity(2)
        yield f"{vertices} <= {ROOM}"
        if "connected" in field.flags and "tree" not in field.flags:
            yield f"{edges} >= {vertices} - 1"
        if "multi" in field.flags:
            yield f"{edges} == 0 or {vertices} >= {1 if 'loops' in field.flags else 2}"
        elif "acyclic" in field.flags and "directed" not in field.flags:
            yield f"{edges} <= {vertices} - 1" if "tree" not in field.flags else "1"
        else:
            loops = int("loops" in field.flags)
            pairs = f"{vertices} * ({vertices} - 1) // 2 * {two - 2 * loops}"
            yield f"{edges} <= {pairs} + {vertices} * {loops}"
    if field.kind in ("string", "strings"):
        sizes.append(f"len({field.name})" if field.kind == "string" else field.name)  # its length
    yield " * ".join(["1", *factors, *sizes]) + f" <= {ROOM}"
