"""A precompiled `bits/stdc++.h`, made only when it will pay."""

import re
import threading
from collections.abc import Callable
from pathlib import Path

from judge import data
from judge.execute.cache.store import Cache
from judge.model.program import Program

PAYS_FROM_BUILDS = 4
"""Making the header costs about as much as it saves in four builds."""

PROGRAM = Program("header", "cpp", {"all.h": b"#include <bits/stdc++.h>\n"}, ("all.h",))
FLAGS = ("-c", "-x", "c++-header")

# After a macro or a pragma the header could mean something else, so it has to come first.
_FIRST_INCLUDE = re.compile(
    rb'(?:\s|//[^\n]*+|/\*(?>.*?\*/))*+#\s*include\s*[<"]bits/stdc\+\+\.h[>"]', re.DOTALL
)


def is_wanted(program: Program) -> bool:
    return program.language == "cpp" and bool(
        _FIRST_INCLUDE.match(data.head(program.files[program.sources[0]], 1 << 14))
    )


def arrange(folder: Path, compiled: Path) -> Path:
    """Lays out `folder` as an include folder that holds the compiled header.

    GCC looks for NAME.gch in each include folder before it looks for NAME.
    """
    (folder / "bits").mkdir()
    compiled.rename(folder / "bits" / "stdc++.h.gch")
    # A second #include of it opens the plain file in the same folder.
    (folder / "bits" / "stdc++.h").write_text("#include_next <bits/stdc++.h>\n")
    return folder


class Headers:
    """The precompiled headers, each made once enough builds want it."""

    def __init__(self, cache: Cache) -> None:
        self.expected = 0
        """How many builds that want the header are about to be made."""
        self._cache = cache
        self._lock = threading.Lock()
        self._folders: dict[str, Path | None] = {}
        self._builds_without: dict[str, int] = {}

    def folder(self, key: str, make: Callable[[], Path | None]) -> Path | None:
        """The include folder for one more build, if past and coming builds justify one."""
        with self._lock:
            if key not in self._folders and (sealed := self._cache.sealed(key)):
                self._folders[key] = sealed
            if key not in self._folders:
                past = self._builds_without.get(key) or self._cache.get(key, int) or 0
                if past < PAYS_FROM_BUILDS and self.expected < PAYS_FROM_BUILDS:
                    self._builds_without[key] = past + 1
                    self._cache.put(key, past + 1)
                    return None
                made = make()
                self._folders[key] = made and self._cache.seal(key, made)
            return self._folders[key]
