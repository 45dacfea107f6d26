"""`tree(vertices)`: the edges of a tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from judge.spec.arguments import Arguments
from judge.spec.expression import Expression
from judge.spec.types.graph import Graph

if TYPE_CHECKING:
    from judge.spec.build import InputBuilder


class Tree(Graph):
    def parse(self, arguments: Arguments) -> None:
        arguments.bind("vertices", "weights base ordered rooted")
        (vertices,) = arguments.take("vertices")
        self.take_options(arguments, "connected", "acyclic")
        self.sizes = vertices, Expression(f"{vertices.as_operand} - 1", self.place)

    def describe_shape(self) -> str:
        return (
            f"tree with root {self.base} (u is the parent of v)"
            if "rooted" in self.flags
            else "tree"
        )

    def arranged(self, builder: InputBuilder, vertices: int, edges: list[Any]) -> list[Any]:
        from judge.spec.rewiring import rooted

        return (
            rooted(edges, self.base, "ordered" in self.flags) if "rooted" in self.flags else edges
        )

    def edge_count_conditions(self, vertices: str, edges: str) -> Iterator[str]:
        return iter(())
