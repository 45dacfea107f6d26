import re
from pathlib import Path

from msgspec import Struct


class Language(Struct, frozen=True):
    """How to build and run one language. docs/languages.md lists the placeholders."""

    name: str
    extensions: tuple[str, ...]
    run: tuple[str, ...]
    title: str = ""
    compile: tuple[str, ...] = ()
    syntax_check: tuple[str, ...] = ()
    """Arguments with which the program in `run` finds compile errors without running anything."""
    debug_flags: tuple[str, ...] = ()
    env: dict[str, str] = {}
    time_multiplier: float = 1.0
    libraries: tuple[Path, ...] = ()
    library_flag: str = ""
    library_variable: str = ""
    out_of_memory: str = ""
    """What the runtime prints, as a pattern, when it dies for lack of heap."""
    readable: tuple[str, ...] = ()
    """Globs of what the toolchain needs outside its own prefix and the system folders."""
    installed: tuple[str, ...] = ()
    """Globs of the folders that libraries are installed in. A change there outdates runs."""
    needs: tuple[str, ...] = ()
    """Programs that the compiler or the interpreter starts."""
    version_args: tuple[str, ...] = ("--version",)
    packages: str = ""
    """The Debian packages that provide it."""
    source_name: str = ""
    """A lone source is built under this name, where the compiler is strict about names."""
    support_files: dict[str, str] = {}
    """Put in a build, by name."""
    support_needed: str = ""
    """A pattern for the sources that get them. The others may list their folder, and see none."""
    imports: str = ""
    """A pattern whose groups name the local files that a source uses."""
    defines: str = ""
    """Where `imports` only guesses: a pattern whose groups are the source's own names."""
    not_code: str = ""
    """A pattern for comments and strings, in which the other patterns must not look."""
    modules: tuple[str, ...] = ()
    """Where an imported name may lie, beside the source."""
    headers: tuple[str, ...] = ()
    """Extensions of files that may be imported but are never programs."""
    entry_point: str = ""
    """A pattern that tells a program from a module."""
    hello: str = ""
    """A program that prints `42`, for the self-test."""

    def code_in(self, source: bytes) -> str:
        text = source.decode(errors="replace")
        return re.sub(self.not_code, " ", text) if self.not_code else text
