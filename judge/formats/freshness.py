"""Whether the tests that a package's own tool stored are older than what they are made from."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_SAME_MOMENT_S = 10
"""Files that were checked out, copied or unpacked together are no further apart than this."""


def changed_since(stored: Iterable[Path], sources: Iterable[Path]) -> bool:
    """Whether a source was changed after the last of the stored files was written."""
    return _last_change_s(sources) > _last_change_s(stored) + _SAME_MOMENT_S


def _last_change_s(paths: Iterable[Path]) -> float:
    last_s = 0.0
    for path in paths:
        with suppress(OSError):  # reading it will name the fault
            last_s = max(last_s, os.path.getmtime(path))
    return last_s
