"""The pool of launchers: which kind this machine gets, and lending them to threads."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from judge import data
from judge.errors import MachineError
from judge.execute.cache.store import Cache
from judge.execute.launcher import Launcher
from judge.model.settings import Settings

_NATIVE_SOURCES = Path(__file__).parent / "native"
_START_PORTABLE = "import sys; sys.path[:] = {!r}; import judge.execute.portable as p; p.main()"


class SessionClosed(MachineError):
    """The session is closed. Raising it ends threads that still work after an interrupt."""


class Runner:
    """A pool of launchers, native if this machine allows it and otherwise portable."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._all: set[Launcher] = set()
        self._idle: list[Launcher] = []
        self._closed = False
        self._highest_abi = 0 if settings.sandbox == "off" else settings.highest_landlock_abi
        self.kind = "native"
        self.shortfall = ""
        """Why there is no sandbox."""
        try:
            if settings.runner == "portable":
                raise MachineError("the portable runner was asked for")
            self._argv = [str(_native_launcher(cache))]
            first = self.borrow()
        except (MachineError, OSError) as error:
            self.shortfall = error.cause if isinstance(error, MachineError) else str(error)
            if settings.runner == "native":
                raise MachineError(
                    f"no native runner: {self.shortfall}", "set runner: auto"
                ) from error
            self.kind = "portable"
            self._argv = [sys.executable, "-c", _START_PORTABLE.format(sys.path)]
            first = self.borrow()
        self.landlock_abi: int = first.landlock_abi
        self.supervises = bool(first.supervises)
        if not self.landlock_abi and not self.shortfall:
            self.shortfall = (
                "this kernel offers no Landlock (Linux 5.13 and later do) or no seccomp"
            )
        self.give_back(first)

    def borrow(self) -> Launcher:
        with self._lock:
            if self._closed:
                raise SessionClosed("the judge is shutting down")
            if self._idle:
                return self._idle.pop()
            launcher = Launcher(self._argv, self._highest_abi, self._cache.work)
            self._all.add(launcher)
            return launcher

    def give_back(self, launcher: Launcher) -> None:
        with self._lock:
            if self._closed:
                raise SessionClosed("the judge is shutting down")
            if not launcher.cancelled:
                self._idle.append(launcher)
                return
            self._all.remove(launcher)
        launcher.close()

    def close(self) -> None:
        """Stops all launchers. When this returns, every program is gone."""
        with self._lock:
            self._closed = True
        for launcher in self._all:
            launcher.cancel()
        for launcher in self._all:
            launcher.close()


def _native_launcher(cache: Cache) -> Path:
    if os.uname().sysname != "Linux":
        raise MachineError("the launcher needs Linux")
    sources = sorted(_NATIVE_SOURCES.glob("*.[ch]"))
    key = data.fingerprint("launcher", os.uname().machine, [data.digest(path) for path in sources])
    if folder := cache.sealed(key):
        return folder / "launcher"
    compilers = [path for name in ("cc", "gcc", "clang") if (path := shutil.which(name))]
    cause = "there is no C compiler to build the launcher"
    for compiler in compilers:
        folder = cache.work.new_folder()
        units = [str(path) for path in sources if path.suffix == ".c"]
        result = subprocess.run(
            [compiler, "-O1", "-pipe", "-o", folder / "launcher", *units],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if result.returncode == 0 and (folder / "launcher").exists():
            return cache.seal(key, folder) / "launcher"
        reason = next((line for line in result.stderr.splitlines() if "error" in line), "")
        cause = f"{compiler} could not build the launcher" + (reason and f" ({reason})")
    raise MachineError(cause)
