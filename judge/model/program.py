"""Programs, and the limits that they run under."""

import posixpath
from pathlib import Path

from msgspec import Struct

MIB = 1 << 20

CALLER_NAME = "call-function.py"
"""The entry file that calls a solution's function. No import can name a file with a hyphen."""

OUTPUTS = "outputs"
"""The language of a solution to an output-only task that is the outputs themselves."""

STAND_IN = "judge_solution"
"""The empty program that Cargo builds in a solution's place."""

Data = bytes | Path
"""Content held in memory, or in a file that may be too big for that. See `judge.data`."""


class Limits(Struct, frozen=True):
    """The CPU time, memory and output that one run may use."""

    time_s: float = 2.0
    memory_bytes: int = 256 * MIB
    output_bytes: int = 64 * MIB

    @property
    def clock_s(self) -> float:
        return 2 * self.time_s + 1


class CargoProject(Struct, frozen=True):
    """What Cargo needs to build the crates of a Rust program. It holds none of the program."""

    base: str
    """The user's folder that the names of `files`, `manifest` and `configs` start from."""
    files: dict[str, Data]
    """The manifests, the lock file, the configuration and the files of the local crates."""
    manifest: str
    configs: tuple[str, ...]
    arguments: tuple[str, ...]
    """Those of `cargo build` that choose the stand-in and its features."""
    edition: str
    stores: tuple[str, ...]
    """The folders of vendored crates, which are read where they lie."""
    cargo_home: str
    owner: str
    """The repository. Its projects share the crates that they have in common."""
    only_adds_crates: bool
    """Nothing else in it changes a program, so one that uses no crate can do without it."""

    def paths(self) -> list[Path]:
        """Where its files were read from, and where a lock file may yet appear."""
        paths = [Path(self.base, name) for name in self.files]
        return paths + [each.with_suffix(".lock") for each in paths if each.name == "Cargo.toml"]


class Program(Struct, frozen=True):
    """Everything needed to build a program. It can read these files and no others of the user."""

    name: str
    language: str
    files: dict[str, Data]
    """The program's files by relative path, with forward slashes."""
    sources: tuple[str, ...]
    """The files handed to the compiler. The first is the entry point."""
    origin: Path | None = None
    main_class: str | None = None
    """The JVM's main class, when it should not be worked out from the entry point."""
    home: str = ""
    """The folder among `files` that it is built and run from, when it uses files above that."""
    optional_sources: tuple[str, ...] = ()
    """Those of `sources` that are compiled only if it does not build without them."""
    absolute_files: tuple[str, ...] = ()
    """The files that it names by an absolute path, and reads where they lie."""
    standard: str = ""
    """The version of the language that was asked for, such as `11` for C++11."""
    older_standard: str = ""
    """The version to try if it does not compile, where a package does not say which it needs."""
    called: str = ""
    """The file that its author wrote, if a grader or the judge's caller starts in its place."""
    refusal: str = ""
    """Why its problem cannot take it. Building it fails with these words."""
    local: bool = False
    """Build it as on its author's machine: with LOCAL and DEBUG, and without ONLINE_JUDGE."""
    defines: tuple[str, ...] = ()
    """Macros that its problem defines for C and C++, such as CMS's EVAL."""
    cargo: CargoProject | None = None
    """The project whose crates it may use. Only a Rust source of the user's own has one."""

    @property
    def own_source(self) -> str:
        """The main one of the files that its author wrote."""
        return self.called or self.sources[0]

    @property
    def calls_function(self) -> bool:
        """Whether its entry point is the judge's own caller of a function."""
        return bool(self.called) and posixpath.basename(self.sources[0]) == CALLER_NAME

    def from_home(self, name: str) -> str:
        """One of `files`, as a path from `home`."""
        return posixpath.relpath(f"/{name}", f"/{self.home}") if self.home else name

    def local_files(self) -> dict[str, Data]:
        """All but the entry point, by their paths from `home`."""
        others = (item for item in self.files.items() if item[0] not in self.sources[:1])
        return {self.from_home(name): content for name, content in others}
