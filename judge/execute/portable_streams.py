"""Standard output and error under the portable launcher, as streams.c has them."""

import codecs
import os
import select
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from typing import IO, BinaryIO

from judge.execute import protocol


class Streams(ExitStack):
    def __init__(
        self, judge: socket.socket, request: protocol.Request, spill_path: str, peer: int | None
    ) -> None:
        super().__init__()
        self._judge = judge
        self._piece = b""
        """What has yet to be sent of a full piece of standard error."""
        self._passed_on_bytes = 0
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
        self._out, self._err = map(self._watched, (process.stdout, process.stderr))

    def _watched(self, pipe: IO[bytes] | None) -> int | None:
        """There is no pipe for a stream that came with the request."""
        if pipe is None:
            return None
        os.set_blocking(descriptor := self.enter_context(pipe).fileno(), False)
        return descriptor

    @property
    def overflowed(self) -> bool:
        return self.output_bytes > self._request.output_bytes

    @property
    def readers(self) -> list[int]:
        streams = ((self._err, self._piece), (self._out, self._unsent))
        return [fd for fd, backlog in streams if fd is not None and not backlog]

    @property
    def writers(self) -> list[int]:
        sinks = ((self._judge, self._piece), (self._peer, self._unsent))
        return [sink.fileno() for sink, backlog in sinks if sink and backlog]

    @property
    def waits_for_judge(self) -> bool:
        return bool(self._piece) and self._passed_on_bytes < protocol.EXCUSED_STDERR_BYTES

    def pump(self) -> bool:
        """Move what can be moved without waiting. Returns whether anything was read."""
        errors = self._pump_errors()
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

    def finish_piece(self) -> None:
        """Sends the rest of a piece, so that a reply can follow."""
        if self._piece:
            self._judge.sendall(self._piece)
            self._piece = b""

    def drain(self, patience_s: float) -> None:
        self.finish_piece()
        while self._pump_errors():
            self.finish_piece()
        while not self.overflowed:
            if self._unsent:
                cancelled, writable, _ = select.select([self._judge], self.writers, [], patience_s)
                if cancelled or not writable:
                    return
                self.pump()
            elif not self.pump():
                return

    def _pump_errors(self) -> bool:
        size = protocol.STDERR_PIECE_BYTES
        errors = None if self._piece else _read(self._err, size - len(self.stderr))
        if errors == b"":
            self._err = None
        self.stderr += errors or b""
        if len(self.stderr) == size:
            header = protocol.REPLY.pack(0, 0, 0, 0, 0, 0, 0, 0, size, protocol.MORE_TO_COME)
            self._piece, self.stderr = header + self.stderr, b""
            self._passed_on_bytes += size
        if self._piece:
            with suppress(BlockingIOError):
                self._piece = self._piece[self._judge.send(self._piece, socket.MSG_DONTWAIT) :]
        return bool(errors)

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


def _read(fd: int | None, size: int = 1 << 16) -> bytes | None:
    """None when there is nothing now, and empty at the end."""
    try:
        return None if fd is None else os.read(fd, size)
    except BlockingIOError:
        return None
