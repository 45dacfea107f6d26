"""Outlines of the languages whose files see each other's names: Java, Kotlin, C# and Go."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from judge.languages.outline.base import Outline, ancestors, field, parse, strings_in, text, walk

if TYPE_CHECKING:
    from tree_sitter import Node

_IDENTIFIERS = ("identifier", "type_identifier", "field_identifier")
_CLASSES = ("class", "interface", "enum", "record", "struct", "annotation_type")
_CLASS_DECLARATIONS = tuple(f"{kind}_declaration" for kind in _CLASSES)


class _Unit(Outline):
    links_units = compiles_imports = True
    scopes: tuple[str, ...] = ()
    """The nodes whose declarations other files can name."""
    entry = "main"

    def defined(self) -> set[str]:
        return set(map(text, self._top_level))

    def needed(self) -> set[str]:
        used, own = set(), self.defined()
        for node in walk(self.root):
            if node.type in _IDENTIFIERS:
                used.add(text(node))
            elif node.type.endswith(("declaration", "declarator", "parameter")):
                own.add(field(node, "name"))
        return used - own

    def is_program(self) -> bool:
        return any(node.type.endswith("declaration") for node in self.holders(self.entry))

    @cached_property
    def _top_level(self) -> list["Node"]:
        return [
            name
            for node in walk(self.root, self.scopes)
            if "namespace" not in node.type
            for name in (
                node.named_children[:1]
                if node.type in ("variable_declaration", "type_alias")
                else node.children_by_field_name("name")
            )
        ]


class Java(_Unit):
    """The outline of a Java source."""

    grammar = "tree_sitter_java"

    def paths(self) -> Iterator[str]:
        names = [text(node.named_children[0]) for node in self._statements("package")]
        above = "../" * (names[0].count(".") + 1) if names else ""
        for statement in self._statements("import"):
            parts = text(statement.named_children[0]).split(".")
            for root in dict.fromkeys(("", above)):
                # It may name a nested class or a member, or with * a package.
                yield from (f"{root}{'/'.join(parts[:end])}.java" for end in range(2, len(parts)))
                yield from (f"{root}{'/'.join(parts)}{end}" for end in (".java", "/"))

    def required_name(self, name: str) -> str | None:
        for node in self.root.named_children:
            if node.type in _CLASS_DECLARATIONS:
                words = [word.type for child in node.children[:1] for word in child.children]
                if "public" in words:
                    return field(node, "name") + ".java"
        # A file of bare methods is a class of its own name.
        return None if name.removesuffix(".java").isidentifier() else "Main.java"

    def main_class(self, otherwise: str) -> str:
        """The full name of the top-level class that holds `main`."""
        starts = [node.start_byte for node in self.holders("main") if "method_decl" in node.type]
        classes = (node for node in self.root.named_children if node.type in _CLASS_DECLARATIONS)
        holding = [field(c, "name") for c in classes if starts and c.end_byte > starts[0]]
        package = [text(node.named_children[0]) for node in self._statements("package")]
        return ".".join([*package[:1], *(holding[:1] or [otherwise])])

    def with_readable_comments(self) -> bytes:
        """The source, with bytes that are not UTF-8 replaced in its comments.

        javac refuses a byte that is not UTF-8, even in a comment.
        """
        source = self.source
        readable = source.decode(errors="surrogateescape").encode(errors="replace")
        if readable == source:
            return source
        mended = bytearray(source)
        for node in walk(parse(self.grammar, readable)):
            if node.type.endswith("comment"):
                mended[node.start_byte : node.end_byte] = readable[node.start_byte : node.end_byte]
        return bytes(mended)

    def _statements(self, word: str) -> list["Node"]:
        kind = f"{word}_declaration"
        return [node for node in self.holders(word) if node.type == kind and node.named_children]


class Kotlin(_Unit):
    """The outline of a Kotlin source."""

    grammar = "tree_sitter_kotlin"
    scopes = ("property_declaration",)

    def paths(self) -> Iterator[str]:
        for statement in self.holders("import"):
            for name in statement.named_children[:1]:
                path = text(name).replace(".", "/")
                yield from (f"{folder}/" for folder in (path, path.rpartition("/")[0]) if folder)


class CSharp(_Unit):
    """The outline of a C# source."""

    grammar = "tree_sitter_c_sharp"
    scopes = ("namespace_declaration", "file_scoped_namespace_declaration", "declaration_list")
    entry = "Main"

    def paths(self) -> Iterator[str]:
        for statement in self.holders("using"):
            if statement.type == "using_directive" and statement.named_children:
                parts = text(statement.named_children[-1]).split(".")
                yield from ("/".join(parts) + "/", parts[-1] + "/")

    def defined(self) -> set[str]:
        # An extension method is called without the name of its class.
        holders = (above for node in self.tokens("this") for above in islice(ancestors(node), 4))
        extensions = {field(node, "name") for node in holders if node.type == "method_declaration"}
        # A name with a space stays needed even once defined, so every partial class is found.
        parts = {f"part {name}" for name in self._partial_classes()}
        return super().defined() | extensions | parts

    def needed(self) -> set[str]:
        return super().needed() | {f"part {name}" for name in self._partial_classes()}

    def _partial_classes(self) -> list[str]:
        return [field(node.parent, "name") for node in self.holders("partial") if node.parent]


class Go(_Unit):
    """The outline of a Go source."""

    grammar = "tree_sitter_go"
    compiles_imports = False
    scopes = ("type_declaration", "var_declaration", "const_declaration", "var_spec_list")

    def paths(self) -> Iterator[str]:
        for statement in self.holders("import"):
            # The path of a local package is the module's name, and then its folder.
            for parts in (path.split("/") for path in strings_in(statement) if "/" in path):
                for above in ("", "../", "../../"):
                    yield f"{above}go.mod"
                    yield from (f"{above}{'/'.join(parts[at:])}/" for at in range(1, len(parts)))
