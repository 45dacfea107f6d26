"""Telling a failure that the machine caused from one that is the program's own.

A sign of a disturbance only leads to another attempt, so a program gains nothing by faking one.
"""

import errno
import os
import re
import resource
import shutil
import signal
from contextlib import suppress
from functools import cache
from pathlib import Path

from judge import data
from judge.execute.run import Run, Stop
from judge.execute.workfolder import WorkFolder, remove
from judge.model.program import MIB

_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
# A shell or a compiler driver outlives the process that was killed, and says so.
_SAYS_KILLED = rb"Killed|Terminated|signal:? (?:9|15|killed|terminated)\b|SIGKILL"
_SAYS_DISK_FULL = rb"(?i)no space left|disk (?:is )?full|quota exceeded|file too large"
_NEARLY_FULL_BYTES = MIB
_GVISOR_STACK_BYTES = 128 * MIB
_ROOM_BYTES = 64 * MIB
"""What every program may write."""


class Disturbances:
    """Detects runs that were spoilt by a full disk, an outside kill or a busy machine."""

    def __init__(self, work: WorkFolder) -> None:
        self._work = work
        self._memory_kills = _memory_kills()

    def of(self, run: Run) -> Stop | None:
        """What may have spoilt the run, if anything."""
        if run.stop in (Stop.CPU, Stop.CLOCK) and (run.paused or run.starved):
            return Stop.STARVED
        failed = bool(run.stop is Stop.FINISHED and run.status)
        if not failed:
            return Stop.DISK_FULL if run.disk_filled and not run.exceeded else None
        said = run.stderr + data.head(run.stdout, 4096)
        if run.disk_filled or run.status == -signal.SIGXFSZ or re.search(_SAYS_DISK_FULL, said):
            return Stop.DISK_FULL
        if not self._has_room(_NEARLY_FULL_BYTES):
            return Stop.DISK_FULL
        signalled = -run.status in _FROM_OUTSIDE or run.status - 128 in _FROM_OUTSIDE
        killed = signalled or re.search(_SAYS_KILLED, said) or _memory_kills() != self._memory_kills
        return Stop.KILLED if killed else None

    def start_over(self) -> None:
        """Forgets earlier out-of-memory kills. Call it before another attempt."""
        self._memory_kills = _memory_kills()

    def is_the_machines(self, cause: Stop, run: Run) -> bool:
        """Whether a cause that held in every attempt is borne out by the state of the machine."""
        if cause is Stop.DISK_FULL:
            return not self._has_room(_ROOM_BYTES)
        if cause is Stop.KILLED:
            return _memory_kills() != self._memory_kills
        return run.starved

    def _has_room(self, size_bytes: int) -> bool:
        if shutil.disk_usage(self._work.path).free < size_bytes:
            return False
        if size_bytes < _ROOM_BYTES or not hasattr(os, "posix_fallocate"):
            return True
        # Only allocating the space reveals a quota, a lack of inodes or a cap on the size of files.
        probe = self._work.new_path()
        try:
            with probe.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, size_bytes)
        except OSError as error:
            return error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        finally:
            remove(probe)
        return True


def stack_cap_bytes() -> int | None:
    """The size that no program's stack can pass: the hard limit that was inherited, or gVisor's."""
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    caps = [hard] if hard != resource.RLIM_INFINITY else []
    return min([*caps, _GVISOR_STACK_BYTES] if _is_gvisor() else caps, default=None)


@cache
def _is_gvisor() -> bool:
    """Only gVisor maps a whole stack at once."""
    with suppress(OSError):
        maps = Path("/proc/self/maps").read_bytes()
        line = maps[: max(maps.rfind(b" [stack]\n"), 0)].rpartition(b"\n")[2]
        low, _, high = line.partition(b" ")[0].partition(b"-")
        whole = (resource.getrlimit(resource.RLIMIT_STACK)[0], 8 * MIB, _GVISOR_STACK_BYTES)
        return bool(high) and int(high, 16) - int(low, 16) in whole
    return False


def _memory_kills() -> str:
    """How many processes Linux has killed for lack of memory."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return found[1]
    return ""
