"""What processes are doing right now, through psutil."""

import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def any_runnable(processes: Iterable[psutil.Process]) -> bool:
    """Whether some thread wants a core. Only Linux shows threads other than the first."""
    for process in processes:
        with suppress(psutil.Error):
            ids = [thread.id for thread in process.threads()] if psutil.LINUX else [process.pid]
            if any(psutil.Process(id).status() in _BUSY for id in ids):
                return True
    return False


def is_busy(pid: int) -> bool:
    """Whether anything that this process started wants a core."""
    try:
        processes = psutil.Process(pid).children(recursive=True)
        if psutil.LINUX:
            return any_runnable(processes)
        # macOS calls every process running, but it counts CPU time finely.
        before = [each.cpu_times() for each in processes]
        time.sleep(0.01)
        return before != [each.cpu_times() for each in processes]
    except psutil.Error:
        return False
