"""A program that has been built."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from judge.execute.cache.snapshot import Snapshot
from judge.execute.toolchain import Toolchain
from judge.languages import Language
from judge.model.program import Program

if TYPE_CHECKING:
    from judge.execute.crates import Crates, Request

WARNINGS_FILE = ".compiler-warnings"


class Build(Struct, frozen=True):
    """A program that is ready to run or, if `error` is set, one that did not compile."""

    program: Program
    language: Language
    toolchain: Toolchain
    key: str
    """The cache key. It is empty if the build is not kept, and then its runs are not cached."""
    snapshots: tuple[Snapshot, ...]
    """The state of all that it reads outside its own files and the toolchain's."""
    entry_name: str
    """What the user calls its entry file."""
    sanitized: bool
    folder: Path | None = None
    error: str = ""
    main_class: str = ""
    request: "Request | None" = None
    """The crates that it may use."""
    crates: "Crates | None" = None
    """Those crates, while it is compiled."""

    @property
    def warnings(self) -> str:
        """What the compiler warned of."""
        with suppress(OSError):
            if self.folder:
                return (self.folder / WARNINGS_FILE).read_text("utf-8", "surrogateescape")
        return ""

    @property
    def outdated(self) -> bool:
        return any(snapshot.changed() for snapshot in self.snapshots)
