"""Outlines of the compiled languages that import a module by its name: Rust, Haskell, D, Pascal."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from judge.languages.literals import PASCAL_COMMENT
from judge.languages.outline.base import ANY, Outline, ancestors, field, strings_in, text


class Rust(Outline):
    """The outline of a Rust source."""

    grammar = "tree_sitter_rust"

    def paths(self) -> Iterator[str]:
        for token in self.tokens("mod"):
            # By tokens, since it may stand in a macro's arguments, which are not parsed.
            module = token.next_sibling
            if module is None or text(module.next_sibling) != ";":
                continue
            if module.type == "metavariable":
                yield ANY
            around = (node for node in ancestors(token) if node.type == "mod_item")
            outer = [field(node, "name") for node in around if node.child_by_field_name("body")]
            name = "/".join([*reversed(outer), text(module)]).replace("r#", "")
            # In u.rs the module lies in u/; in the entry file and in mod.rs, beside it.
            for folder in ("", "{stem}/"):
                yield from (f"{folder}{name}.rs", f"{folder}{name}/mod.rs")
        for token in self.tokens("path", "include", "include_str", "include_bytes"):
            sign = token.next_sibling
            if sign and sign.type in ("=", "!") and sign.next_sibling:
                holder = token.parent.type if token.parent else ""
                named = sign.type == "!" or holder in ("attribute", "token_tree")
                yield from strings_in(sign.next_sibling) if named else ()

    def is_program(self) -> bool:
        return any(field(node, "name") == "main" for node in self.root.named_children)


class Haskell(Outline):
    """The outline of a Haskell source."""

    grammar = "tree_sitter_haskell"

    def paths(self) -> Iterator[str]:
        for statement in self.holders("import"):
            name = field(statement, "module").replace(".", "/")
            yield from (f"{name}.hs", f"{name}.lhs", f"{name}.hs-boot")

    def is_program(self) -> bool:
        headers = [node for node in self.root.named_children if node.type == "header"]
        if headers and field(headers[0], "module") != "Main":
            return False
        return any(text(token) == "main" for token in self.tokens("main"))


class D(Outline):
    """The outline of a D source, read as tokens since D has no tree-sitter grammar on PyPI."""

    compiles_imports = True

    def paths(self) -> Iterator[str]:
        name = None
        for word in self._words:
            if name is not None and word in (",", ";", ":", "="):
                yield from (f"{name}.d", f"{name}/package.d")
                name = None if word in (";", ":") else ""
            elif name is not None:
                name += word.replace(".", "/")
            elif word == "import":
                name = ""

    def is_program(self) -> bool:
        return any(word == "main" and after[0] == "(" for word, after in pairwise(self._words))

    @cached_property
    def _words(self) -> list[str]:
        from pygments.lexers.d import DLexer
        from pygments.token import Comment, String

        tokens = DLexer().get_tokens(self.source[: 1 << 20].decode(errors="replace"))
        code = (word for kind, word in tokens if not {Comment, String} & set(kind.split()))
        return [word for word in code if word.strip()]


class Pascal(Outline):
    """The outline of a Pascal source, read as tokens."""

    def paths(self) -> Iterator[str]:
        for names in re.findall(r"(?i)\buses\s([^;]*)", self._code):
            for name in re.findall(r"[\w./]+", names):
                # The compiler tries the name as it is, and then in each case.
                yield from (f"{each}.pas" for each in (name, name.lower(), name.upper()))
        for name in re.findall(r"(?i)\{\$I(?:nclude)? +'?([\w./-]+)", self._text):
            yield from (name, f"{name}.inc")

    def is_program(self) -> bool:
        is_unit = re.match(r"(?i)\s*unit\b", self._code)
        return not is_unit and bool(re.search(r"(?i)\bend\s*\.", self._code))

    @cached_property
    def _text(self) -> str:
        return self.source[: 1 << 20].decode("utf-8-sig", errors="replace")

    @cached_property
    def _code(self) -> str:
        return re.sub(rf"{PASCAL_COMMENT}|'[^'\n]*'", " ", self._text)
