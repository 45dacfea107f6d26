"""Standard streams that never fail, so that they change neither the files nor the exit code."""

import errno
import io
import os
import select
import sys
from typing import Any

_UNWANTED = (errno.EPIPE, errno.EBADF)
"""Errors that only mean that nobody is reading, as after `| head`."""


class _Output(io.FileIO):
    """An output file that drops everything once a write has failed."""

    lost = False

    def write(self, content: Any, /) -> int:
        while not self.lost:
            try:
                return os.write(self.fileno(), content)
            except BlockingIOError:  # a program that shares the pipe made it non-blocking
                select.select([], [self], [])
            except OSError as error:
                self.lost = True
                if self.fileno() == 1 and error.errno not in _UNWANTED:
                    sys.stderr.write(f"warning: standard output is cut short: {error.strerror}\n")
        return len(content)


def install() -> None:
    # A closed stream's number would be given to the next file that is opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdin = sys.stdin or open(0, closefd=False)  # noqa: SIM115
    sys.stdout, sys.stderr = _text_stream(1), _text_stream(2)


def output_is_lost() -> bool:
    raw = getattr(sys.stdout.buffer, "raw", None)
    return isinstance(raw, _Output) and raw.lost


def _text_stream(descriptor: int) -> io.TextIOWrapper:
    buffer = io.BufferedWriter(_Output(descriptor, "w", closefd=False))
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=True)
