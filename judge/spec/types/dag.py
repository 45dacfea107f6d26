"""`dag(vertices, edges)`: the edges of a directed graph with no cycle."""

from __future__ import annotations

from judge.spec.arguments import Arguments
from judge.spec.types.graph import Graph


class Dag(Graph):
    def parse(self, arguments: Arguments) -> None:
        arguments.bind("vertices edges", "connected multi weights base ordered path")
        self.sizes = arguments.take("vertices", "edges")
        self.take_options(arguments, "directed", "acyclic")
