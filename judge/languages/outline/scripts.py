"""Outlines of the languages that import a file by its path: JavaScript, Ruby, Elixir and Bash."""

from collections.abc import Iterator

from judge.languages.outline.base import (
    ANY,
    Outline,
    field,
    names_in,
    strings_in,
    text,
    walk,
    with_endings,
)


class JavaScript(Outline):
    """The outline of a JavaScript source."""

    grammar = "tree_sitter_javascript"

    def paths(self) -> Iterator[str]:
        local = [name for name in self._names() if name == ANY or not name.isidentifier()]
        computed = ANY in local
        endings = ("", ".js", ".json", "/index.js", "/package.json")
        yield from with_endings(self._names() if computed else local, *endings)
        if any(self.tokens("import", "export")):
            # It says whether a .js file is an ES module.
            yield from ("package.json", "../package.json", "../../package.json")

    def packages(self) -> set[str]:
        return {name.partition("/")[0] for name in self._names()}

    def is_program(self) -> bool:
        printing = ("console.log", "process.stdout")
        exports = any(self.tokens("export", "exports")) and b"require.main" not in self.source
        return not exports and any(text(n) in printing for n in self.holders("log", "stdout"))

    def _names(self) -> list[str]:
        names = []
        for token in self.tokens("require", "import", "from"):
            holder = token.parent
            if holder and holder.type == "import":
                holder = holder.parent
            if holder and (source := holder.child_by_field_name("source")):
                names += strings_in(source)
            elif holder and holder.type == "call_expression":
                names += names_in(holder.child_by_field_name("arguments"))
        return names


class Ruby(Outline):
    """The outline of a Ruby source."""

    grammar = "tree_sitter_ruby"

    def paths(self) -> Iterator[str]:
        for call in self.holders("require", "require_relative", "load", "autoload"):
            if not field(call, "receiver"):
                names = names_in(call.child_by_field_name("arguments"))
                # File.expand_path("../lib", __FILE__) starts from the file, not its folder.
                names += [name.removeprefix("../") for name in names if "__FILE__" in text(call)]
                yield from with_endings(names, ".rb")
                yield from (name for name in names if name.endswith(".rb"))

    def is_program(self) -> bool:
        quiet = ("method", "singleton_method", "class", "module", "assignment", "comment", "alias")
        setting_up = ("require", "require_relative", "load", "autoload", "include", "using")
        return any(
            node.type not in quiet and field(node, "method") not in setting_up
            for node in self.root.named_children
        )


class Elixir(Outline):
    """The outline of an Elixir source."""

    grammar = "tree_sitter_elixir"

    def paths(self) -> Iterator[str]:
        for dot in self.holders("require_file", "eval_file", "compile_file"):
            yield from names_in(dot.next_named_sibling)

    def is_program(self) -> bool:
        definitions = ("defmodule", "defprotocol", "defimpl", "Code.require_file")
        return any(
            field(node, "target") not in definitions or text(node).split()[1:2] == ["Main"]
            for node in self.root.named_children
            if node.type != "comment"
        )


class Bash(Outline):
    """The outline of a Bash script."""

    grammar = "tree_sitter_bash"

    def paths(self) -> Iterator[str]:
        scripts = (".sh", ".bash", ".awk", ".sed", ".bc", ".jq")
        for command in (node for node in walk(self.root) if node.type == "command"):
            sourcing = field(command, "name") in (".", "source")
            for node in walk(command):
                word = text(node).strip("'")
                if node.type in ("word", "raw_string", "string_content") and (
                    sourcing or word.endswith(scripts)
                ):
                    # The slash may be all that is left of "$(dirname "$0")/lib.sh".
                    yield from (word, word.lstrip("/"))
                elif sourcing and node.type == "simple_expansion" and word != "$0":
                    yield ANY

    def packages(self) -> set[str]:
        return set()

    def strings(self) -> list[str]:
        words = (text(node) for node in walk(self.root) if node.type in ("word", "raw_string"))
        return [*super().strings(), *(word.strip("'") for word in words)]

    def is_program(self) -> bool:
        quiet = ("function_definition", "variable_assignment", "declaration_command", "comment")
        return any(
            node.type not in quiet and field(node, "name") not in (".", "source", "set", "shopt")
            for node in self.root.named_children
        )
