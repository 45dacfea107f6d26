"""`tree(vertices)`: the edges of a tree."""

from __future__ import annotations

from collections.abc import Iterator

from judge.spec.arguments import Arguments
from judge.spec.expression import Expression
from judge.spec.types.graph import Graph


class Tree(Graph):
    def parse(self, arguments: Arguments) -> None:
        arguments.bind("vertices", "weights base ordered")
        (vertices,) = arguments.take("vertices")
        self.take_options(arguments, "connected", "acyclic")
        self.sizes = vertices, Expression(f"{vertices.as_operand} - 1", self.place)

    def describe_shape(self) -> str:
        return "tree"

    def edge_count_conditions(self, vertices: str, edges: str) -> Iterator[str]:
        return iter(())
