"""How a piece of work wants its programs to be run, and ending that work early."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from msgspec import Struct

from judge.execute.launcher import Launcher


class NotCached(Exception):
    """A program would have had to start, and the policy allows only cached results."""


class OutOfTime(Exception):
    """The policy's deadline has passed."""


class Cancelled(Exception):
    """The call was cancelled. Raising it ends the threads that still work for that call."""


class Cancellation:
    """Stops the programs of one call, and leaves those of other calls running."""

    def __init__(self) -> None:
        self.cancelled = False
        self._lock = threading.Lock()
        self._launchers: set[Launcher] = set()

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            for launcher in self._launchers:
                launcher.cancel()

    @contextmanager
    def covering(self, launchers: Sequence[Launcher]) -> Iterator[None]:
        with self._lock:
            if self.cancelled:
                raise Cancelled
            self._launchers.update(launchers)
        try:
            yield
        finally:
            with self._lock:
                self._launchers.difference_update(launchers)


class RunPolicy(Struct, frozen=True):
    """How programs are built and run: caching, sanitizers, parallelism and when to stop."""

    cache: Literal["use", "refresh", "skip"] = "use"
    """`refresh` stores runs but reads none, and `skip` does neither. Builds are always read."""
    cached_only: bool = False
    """Allow only cached results: starting a program raises NotCached."""
    keep_builds: bool = True
    """Store builds in the cache. Otherwise a build lasts only as long as its object."""
    debug: bool = False
    """Build with sanitizers."""
    inline: bool = False
    """Start no threads, because the caller's own fill the cores."""
    alone: bool = False
    """Nothing else runs beside each program."""
    warm: Literal["checked", "trust", "off"] = "checked"
    """When a warm run that ended well stands: if its caller accepts it, always, or never."""
    deadline: float | None = None
    """A value of `time.monotonic()`, at which programs are stopped and OutOfTime is raised."""
    cancellation: Cancellation | None = None

    def check(self) -> None:
        """Raises if no program may run under this policy, or none any longer."""
        if self.cached_only:
            raise NotCached
        if self.cancellation and self.cancellation.cancelled:
            raise Cancelled
        if self.deadline is not None and time.monotonic() >= self.deadline:
            raise OutOfTime
