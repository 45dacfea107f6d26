"""Standard output and error under the portable launcher, as streams.c has them."""

import codecs
import os
import select
import socket
import subprocess
import time
from contextlib import ExitStack
from typing import BinaryIO

from judge.execute import protocol


class Streams(ExitStack):
    def __init__(self, request: protocol.Request, spill_path: str, peer: int | None) -> None:
        super().__init__()
        self._request, self._spill_path = request, spill_path
        self.interactive = peer is not None
        self._peer: BinaryIO | None = None
        if peer is not None:
            self._peer = self.enter_context(open(peer, "wb", buffering=0))  # noqa: SIM115
        self._spill: BinaryIO | None = None
        self._out: int | None = None
        self._err: int | None = None
        self._unsent = b""
        self._mark = codecs.BOM_UTF8 if request.flags & protocol.DROPS_BYTE_ORDER_MARK else b""
        self.output = self.stderr = b""
        self.output_bytes = 0

    def attach(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout and process.stderr
        self._out = self.enter_context(process.stdout).fileno()
        self._err = self.enter_context(process.stderr).fileno()
        os.set_blocking(self._out, False)
        os.set_blocking(self._err, False)

    @property
    def overflowed(self) -> bool:
        return self.output_bytes > self._request.output_bytes

    @property
    def readers(self) -> list[int]:
        return [fd for fd in (self._err, None if self._unsent else self._out) if fd is not None]

    @property
    def writers(self) -> list[int]:
        return [self._peer.fileno()] if self._peer and self._unsent else []

    def pump(self) -> bool:
        """Move what can be moved without waiting. Returns whether anything was read."""
        errors = _read(self._err)
        if errors == b"":
            self._err = None
        end = protocol.STDERR_END_BYTES
        text = self.stderr + (errors or b"")
        self.stderr = text[:end] + text[end:][-end:]
        chunk = None if self._unsent else _read(self._out)
        if chunk:
            self._keep(chunk.removeprefix(self._mark))
            self._mark = b""
        elif chunk == b"":
            self._out = None
            if self._peer:
                self._peer.close()
        if self._peer and self._unsent:
            try:
                self._unsent = self._unsent[self._peer.write(self._unsent) or 0 :]
            except BrokenPipeError:
                self._unsent = b""
        return bool(errors or chunk)

    def drain(self, judge: socket.socket, patience_s: float) -> None:
        while not self.overflowed:
            if self._unsent:
                cancelled, writable, _ = select.select([judge], self.writers, [], patience_s)
                if cancelled or not writable:
                    return
                self.pump()
            elif not self.pump():
                return

    def _keep(self, chunk: bytes) -> None:
        if self.interactive:
            self._unsent, size = chunk, protocol.TURN_BYTES
            slot = protocol.TURN.pack(time.monotonic_ns(), len(chunk)) + chunk[:size]
            self.output = (self.output + slot[:size].ljust(size))[-protocol.INLINE_BYTES :]
        elif self.output_bytes + len(chunk) > protocol.INLINE_BYTES:
            if self._spill is None:
                self._spill = self.enter_context(open(self._spill_path, "wb"))  # noqa: SIM115
                self._spill.write(self.output)
            self._spill.write(chunk)
        if not self.interactive:
            self.output += chunk[: protocol.INLINE_BYTES - len(self.output)]
        self.output_bytes += len(chunk)


def _read(fd: int | None) -> bytes | None:
    """None when there is nothing now, and empty at the end."""
    try:
        return None if fd is None else os.read(fd, 1 << 16)
    except BlockingIOError:
        return None
