"""What a source file imports and defines, read with a parser for its language."""

from functools import lru_cache
from importlib import import_module

from judge.languages.outline.base import ANY, Outline

__all__ = ["ANY", "Outline", "outline_of"]

_LARGEST_KEPT_BYTES = 1 << 16


def outline_of(parser: str, source: bytes) -> Outline:
    """Parse a source into its outline.

    `parser` is a language's `module.Class` in this package. With none, nothing is found.
    """
    return (_kept if len(source) <= _LARGEST_KEPT_BYTES else _parse)(parser, source)


def _parse(parser: str, source: bytes) -> Outline:
    if not parser:
        return Outline(b"")
    module, _, name = parser.partition(".")
    kind: type[Outline] = getattr(import_module(f"{__name__}.{module}"), name)
    return kind(source)


_kept = lru_cache(maxsize=128)(_parse)
