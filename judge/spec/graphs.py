"""What makes a list of edges a graph of the kind that a field asks for."""

from __future__ import annotations

import operator
from typing import Any

from judge.spec.items import Field


class Components:
    """Union-find over any vertex numbers."""

    def __init__(self) -> None:
        self._above: dict[int, int] = {}

    def find(self, vertex: int) -> int:
        above, root = self._above, vertex
        while root in above:
            root = above[root]
        while vertex != root:
            above[vertex], vertex = root, above[vertex]
        return root

    def join(self, one: int, other: int) -> bool:
        """False if they were joined already."""
        one, other = self.find(one), self.find(other)
        if one != other:
            self._above[other] = one
        return one != other


def topological_order(edges: list[Any]) -> list[int] | None:
    """The vertices that have edges, each before those it points to; None if there is a cycle."""
    targets: dict[int, list[int]] = {}
    waiting: dict[int, int] = {}
    for edge in edges:
        targets.setdefault(edge[0], []).append(edge[1])
        waiting.setdefault(edge[0], 0)
        waiting[edge[1]] = waiting.get(edge[1], 0) + 1
    order = [vertex for vertex, number in waiting.items() if not number]
    for vertex in order:
        for target in targets.get(vertex, ()):
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    return order if len(order) == len(waiting) else None


def _is_plainly_fine(field: Field, vertices: int, edges: list[Any]) -> bool:
    """A faster test for large graphs, which cannot say what is wrong. False may mean unsure."""
    flags, directed, stride = field.flags, "directed" in field.flags, vertices + 1
    starts, ends = [edge[0] for edge in edges], [edge[1] for edge in edges]
    if ("loops" not in flags and any(map(operator.eq, starts, ends))) or (
        "ordered" in flags and any(map(operator.gt, starts, ends))
    ):
        return False
    forest = "acyclic" in flags and not directed
    if "multi" not in flags and not forest:
        pairs = zip(starts, ends, strict=False)
        keys = {u * stride + v if directed or u < v else v * stride + u for u, v in pairs}
        if len(keys) < len(edges):
            return False
    if forest or "connected" in flags:
        if vertices > 2 * len(edges):
            return False
        above, joins = list(range(stride)), 0
        for u, v in zip(starts, ends, strict=False):
            while above[u] != u:
                above[u] = u = above[above[u]]
            while above[v] != v:
                above[v] = v = above[above[v]]
            if u != v:
                above[max(u, v)], joins = min(u, v), joins + 1
        if (forest and joins < len(edges)) or ("connected" in flags and joins < vertices - 1):
            return False
    return not (directed and "acyclic" in flags) or topological_order(edges) is not None


def graph_fault(field: Field, vertices: int, edges: list[Any]) -> tuple[int, str] | None:
    """The index of the edge at which a graph stops being what its field says, and why."""
    if len(edges) > 100 and _is_plainly_fine(field, vertices, edges):
        return None
    flags, directed = field.flags, "directed" in field.flags
    loops, ordered, forest = (
        "loops" in flags,
        "ordered" in flags,
        "acyclic" in flags and not directed,
    )
    simple, tracked = "multi" not in flags and not forest, forest or "connected" in flags
    seen: dict[int, int] = {}
    components, joined, stride = Components(), 1, vertices + 1
    for at, edge in enumerate(edges):
        one, other, fault = edge[0], edge[1], ""
        key = one * stride + other if directed or one < other else other * stride + one
        if one == other and not loops:
            fault = "is a loop"
        elif ordered and one > other:
            fault = "must name the lower vertex first"
        elif simple and seen.setdefault(key, at) != at:
            fault = f"repeats edge {seen[key] + 1}"
        elif tracked and (forest or joined < vertices):
            if components.join(one, other):
                joined += 1
            elif forest:
                fault = "closes a cycle"
        if fault:
            return at, f"edge {at + 1} of {field.name} ({one} {other}) {fault}"
    if "connected" in flags and joined < vertices:
        root, every = components.find(field.base), range(field.base, field.base + vertices)
        apart = next(vertex for vertex in every if components.find(vertex) != root)
        return len(edges) - 1, f"{field.name} does not connect vertex {apart} to {field.base}"
    if directed and "acyclic" in flags and topological_order(edges) is None:
        return len(edges) - 1, f"{field.name} has a cycle"
    return None
