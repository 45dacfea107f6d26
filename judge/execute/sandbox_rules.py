"""Which files a program may read.

A rule is a letter and a path: `r` reads and runs what is beneath, `l` only lists it, and `w`
writes too. Landlock can only grant, so a private path within a readable folder is kept out by
granting its neighbours one by one.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judge.execute.toolchain import Toolchain

_CODE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
SYSTEM_PREFIXES = ("/", "/usr", "/usr/local")

SYSTEM_READABLE = (
    *(os.path.join(prefix, name) for prefix in SYSTEM_PREFIXES for name in _CODE),
    "/nix/store",
    "/home/linuxbrew/.linuxbrew",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies",
    f"/etc/ld-musl-{os.uname().machine}.path",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
)
SYSTEM_RULES = ("w/dev/null",)


class SandboxRules:
    """The paths that are private so far, and the rules that follow for each toolchain."""

    def __init__(self, *, enforced: bool) -> None:
        self.private: frozenset[str] = frozenset()
        self._enforced, self._lock = enforced, Lock()
        self._readable_rules = lru_cache(maxsize=64)(_readable_rules)

    def hide(self, paths: Iterable[Path]) -> None:
        real = {os.path.realpath(path) for path in paths}
        with self._lock:
            if not real <= self.private:
                self.private |= real

    def for_toolchain(self, toolchain: "Toolchain") -> tuple[str, ...]:
        if not self._enforced:
            return ()
        private = self.private.union(*(snapshot.hidden for snapshot in toolchain.snapshots))
        return SYSTEM_RULES + self._readable_rules((*SYSTEM_READABLE, *toolchain.readable), private)


def _readable_rules(paths: Iterable[str], private: Collection[str]) -> tuple[str, ...]:
    """Rules for `paths` without `private`, which must be real paths."""
    roots = sorted({os.path.realpath(path) for path in paths if os.path.exists(path)})
    rules = list(dict.fromkeys(rule for root in roots for rule in _carve(root, private)))
    folders = tuple(rule[1:] + "/" for rule in rules if rule[0] == "r")
    # Every rule costs time in every run.
    return tuple(rule for rule in rules if not rule[1:].startswith(folders))


def _carve(path: str, private: Collection[str]) -> Iterator[str]:
    if path in private:
        return
    within = [hidden for hidden in private if hidden.startswith(path.rstrip("/") + "/")]
    if not within:
        yield "r" + path
        return
    # Import systems list a folder before they open anything in it.
    yield "l" + path
    try:
        entries = list(os.scandir(path))
    except OSError:
        return
    for entry in entries:
        if not entry.is_symlink():
            yield from _carve(entry.path, within)
