"""What is asked of a program, and the facts that come back."""

from enum import IntEnum

from msgspec import Struct

from judge.model.program import Data, Limits


class Stop(IntEnum):
    """Why a run ended. The values are those of `enum stop` in launcher.h."""

    FINISHED = 0
    CPU = 1
    CLOCK = 2
    MEMORY = 3
    OUTPUT = 4
    DISK = 5
    TASKS = 6
    CANCELLED = 7
    FAILED = 8
    # The rest are no launcher's. The machine spoilt every attempt, so the run says nothing.
    DISK_FULL = 9
    KILLED = 10
    STARVED = 11


class Invocation(Struct, frozen=True):
    stdin: Data
    limits: Limits
    args: tuple[str, ...] = ()
    files: dict[str, Data] = {}
    """Put in the working folder. A name that ends in `/` is an empty folder."""
    collect: tuple[str, ...] = ()
    """Globs of files in the working folder to bring back."""


class Command(Struct, frozen=True):
    """A process to start. Rules are a letter and a path; see policy.py."""

    argv: tuple[str, ...]
    env: tuple[str, ...]
    limits: Limits
    clock_s: float
    shared_rules: tuple[str, ...] = ()
    """The same for many runs in a row, so the launcher keeps them open."""
    own_rules: tuple[str, ...] = ()
    folder: str | None = None
    """The working folder, which is kept. By default an empty one, which is not."""
    building: bool = False
    drops_byte_order_mark: bool = False
    metered: bool = True
    """The output limit applies. It need not where the output is only passed on to a peer."""


class Run(Struct, frozen=True):
    limits: Limits
    """As enforced, after the language's multiplier."""
    stop: Stop
    status: int
    """The exit code, or minus the signal."""
    cpu_s: float
    wall_s: float
    waited_s: float
    """For how much of `wall_s` it was ready to run but had no core."""
    memory_bytes: int
    stdout: Data
    stderr: bytes
    """The start and the end."""
    out_of_heap: bool = False
    """Its runtime gave up for lack of memory."""
    files: dict[str, Data] = {}
    cached: bool = False
    clock_s: float = 0.0
    """The limit on the clock that it had."""
    paused: bool = False
    """It or its launcher was suspended for a while."""
    disk_filled: bool = False
    """The disk was full while it had files in its folder."""

    @property
    def exceeded(self) -> Stop | None:
        """The limit that it passed, whether or not it was caught in the act."""
        if self.stop is not Stop.FINISHED:
            return self.stop
        if self.memory_bytes > self.limits.memory_bytes or self.out_of_heap:
            return Stop.MEMORY
        return Stop.CPU if self.cpu_s > self.limits.time_s else None

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and self.exceeded is None

    @property
    def spoilt(self) -> bool:
        """The machine kept it from having a fair run."""
        return self.stop in (Stop.DISK_FULL, Stop.KILLED, Stop.STARVED)

    @property
    def starved(self) -> bool:
        """Stopped by the clock, which it might have beaten on a quiet machine."""
        return self.stop is Stop.CLOCK and self.wall_s - self.waited_s < self.clock_s
