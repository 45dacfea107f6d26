"""Programs, and the limits that they run under."""

from pathlib import Path

from msgspec import Struct

MIB = 1 << 20

Data = bytes | Path
"""Content held in memory, or in a file that may be too big for that. See `judge.data`."""


class Limits(Struct, frozen=True):
    time_s: float = 2.0
    memory_bytes: int = 256 * MIB
    output_bytes: int = 64 * MIB

    @property
    def clock_s(self) -> float:
        return 2 * self.time_s + 1


class Program(Struct, frozen=True):
    """Everything needed to build a program. It can read these files and no others of the user."""

    name: str
    language: str
    files: dict[str, Data]
    """By relative path, with forward slashes."""
    sources: tuple[str, ...]
    """The files handed to the compiler. The first is the entry point."""
    origin: Path | None = None
    main_class: str | None = None
    """For the JVM, when it should not be worked out from the entry point."""
