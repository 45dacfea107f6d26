"""Sharing the machine between runs. Threads only wait here: the work is in other processes."""

import math
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from judge.model.program import MIB

T = TypeVar("T")
R = TypeVar("R")

_SURELY_FREE_BYTES = 512 * MIB


def usable_cores() -> int:
    """The cores that this process may use, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1


@cache
def _free_memory_bytes() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free


class Gate:
    """Admits as many runs as there are jobs and as fit in memory, or one that must be alone."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._changed = threading.Condition()
        self._running = self._reserved_bytes = self._waiting_alone = 0
        self._exclusive = False

    def enter(self, memory_bytes: int, *, alone: bool = False) -> None:
        with self._changed:
            self._waiting_alone += alone
            try:
                while self._running if alone else not self._admits(memory_bytes):
                    self._changed.wait()
            finally:
                self._waiting_alone -= alone
                if alone:
                    self._changed.notify_all()
            self._running += 1
            self._reserved_bytes += memory_bytes
            self._exclusive = alone

    def leave(self, memory_bytes: int) -> None:
        with self._changed:
            self._running -= 1
            self._reserved_bytes -= memory_bytes
            self._exclusive = False
            self._changed.notify_all()

    def _admits(self, memory_bytes: int) -> bool:
        if self._exclusive or self._waiting_alone or self._running >= self.jobs:
            return False
        wanted = self._reserved_bytes + memory_bytes
        return not self._running or wanted <= _SURELY_FREE_BYTES or wanted <= _free_memory_bytes()


def map_parallel(function: Callable[[T], R], items: Iterable[T], jobs: int) -> list[R]:
    """Applies `function` to the items on `jobs` threads, and returns the results in order.

    Items are taken one at a time, as a thread falls free.

    A failure stops the taking, and the one that came first in order is raised.
    """
    numbered = enumerate(items)
    taking = threading.Lock()
    results: dict[int, R] = {}
    failures: dict[int, BaseException] = {}

    def work() -> None:
        index = -1
        try:
            while not failures:
                with taking:
                    taken = next(numbered, None)
                if taken is None:
                    return
                index = taken[0]
                results[index] = function(taken[1])
        except BaseException as error:
            failures[index] = error

    threads = [threading.Thread(target=work, daemon=True) for _ in range(jobs if jobs > 1 else 0)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            # The kernel may hand Ctrl-C to any thread, and this one must wake up to act on it.
            while thread.is_alive():
                thread.join(0.05)
    except BaseException as interrupt:
        failures[-1] = interrupt
        raise
    if not threads:
        work()
    if failures:
        raise failures[min(failures)]
    return [results[index] for index in range(len(results))]
