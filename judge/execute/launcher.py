"""The judge's end of a launcher, native or portable."""

import os
import select
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import astuple

from judge.errors import MachineError
from judge.execute import protocol
from judge.execute.disturbance import stack_cap_bytes
from judge.execute.error_stream import ErrorStream
from judge.execute.run import Command, Run, Server, Stop
from judge.execute.workfolder import WorkFolder
from judge.model.program import MIB, Data

# Above the memory limit, so that endless recursion always ends as MLE and never as a crash.
_STACK_MARGIN_BYTES = 32 * MIB
_MIN_DISK_BYTES = 64 * MIB
_BUILD_DISK_BYTES = 1024 * MIB
_UNMETERED_BYTES = 1 << 62
_SPILL_NAME = ".output"
_NO_SERVER = Server(0, (), ())


class LauncherDied(MachineError):
    """The launcher process ended during a run."""


class Wiring(Struct, frozen=True):
    """The descriptors of one side of an interaction. They are closed once they are handed over."""

    stdin: int
    peer: int


class OwnStreams(Struct, frozen=True):
    """A program's standard streams, which the launcher then neither reads nor limits.

    They are closed once they are handed over.
    """

    stdin: int
    stdout: int
    stderr: int | None = None
    """With None, the launcher collects it as usual."""


class Launcher:
    """One long-lived process that runs one command at a time."""

    def __init__(self, argv: Sequence[str], highest_abi: int, work: WorkFolder) -> None:
        self._work = work
        self._scratch = str(work.new_folder())
        self._spill = self._scratch + _SPILL_NAME
        self._socket, theirs = socket.socketpair()
        self._unread = b""
        self._stack_cap_bytes = stack_cap_bytes()
        self.cancelled = False
        self.deadline: float | None = None
        """A value of `time.monotonic()`, at which a run is cancelled."""
        with theirs:
            self._process = subprocess.Popen(
                [*argv, self._scratch, str(highest_abi)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        try:
            hello = protocol.receive(self._socket, protocol.HELLO.size)
        except (EOFError, ConnectionError) as error:
            self.close()
            raise MachineError("the launcher does not start on this machine") from error
        self.landlock_abi, self.supervises = protocol.HELLO.unpack(hello)

    @property
    def pid(self) -> int:
        return self._process.pid

    def fileno(self) -> int:
        """A descriptor that becomes readable when the launcher has something to report."""
        return self._socket.fileno()

    def run(self, command: Command, stdin: Data) -> Run:
        self.start(command, stdin)
        return self.finish(command)

    def run_queue(self, command: Command, inputs: Sequence[Data]) -> list[Run]:
        """Runs it on the first input, and on those that follow while the runs are uneventful."""
        # Sending must never wait, since the launcher may be waiting to reply.
        room_bytes = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) // 4
        requests = []
        for stdin in inputs:
            requests.append(request := self._request(command, stdin, protocol.FOLLOWED))
            if (room_bytes := room_bytes - len(request)) < 0:
                requests = requests[:-1] or requests
                break
        requests[-1] = self._request(command, inputs[len(requests) - 1])
        with suppress(ConnectionError):  # `finish` reports it
            self._socket.sendall(b"".join(requests))
            # To wake this thread for each reply would cost a third as much as a run.
            least_bytes = len(requests) * protocol.REPLY.size
            self._unread = self._socket.recv(least_bytes, socket.MSG_WAITALL)
        runs = [self.finish(command) for _ in requests]
        return [run for run in runs if not run.dropped]

    def start(self, command: Command, stdin: Data | Wiring | OwnStreams) -> None:
        with suppress(ConnectionError):  # `finish` reports it
            self._send(command, stdin)

    def finish(self, command: Command) -> Run:
        try:
            return self._receive(command)
        except (EOFError, ConnectionError) as error:
            self.cancelled = True
            raise LauncherDied("the launcher died during a run", "run it again") from error

    def cancel(self) -> None:
        """From any thread: end the run, if there is one, and then the launcher."""
        self.cancelled = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.cancel()
        self._process.wait()
        self._socket.close()

    def _send(self, command: Command, stdin: Data | Wiring | OwnStreams) -> None:
        request = self._request(command, stdin)
        if isinstance(stdin, Wiring | OwnStreams):
            descriptors = [each for each in astuple(stdin) if each is not None]
            try:
                socket.send_fds(self._socket, [request[: protocol.REQUEST.size]], descriptors)
            finally:
                for descriptor in descriptors:
                    os.close(descriptor)
            request = request[protocol.REQUEST.size :]
        self._socket.sendall(request)

    def _request(
        self, command: Command, stdin: Data | Wiring | OwnStreams, flags: int = 0
    ) -> bytes:
        limits, server = command.limits, command.server or _NO_SERVER
        inline = stdin if isinstance(stdin, bytes) else b""
        path, own_rules = "", command.own_rules
        if isinstance(stdin, os.PathLike):
            path = os.path.abspath(stdin)
            own_rules += ("r" + path,)  # for programs that open /dev/stdin
        words = (command.folder or self._scratch, path, self._spill, *command.argv, *command.env)
        strings = os.fsencode(
            "\0".join((*words, *command.shared_rules, *own_rules, *server.argv, *server.rules, ""))
        )
        stack_bytes = 8 * MIB if command.building else limits.memory_bytes + _STACK_MARGIN_BYTES
        request = protocol.Request(
            int(limits.time_s * 1e6),
            int(command.clock_s * 1e6),
            limits.memory_bytes,
            limits.output_bytes if command.metered else _UNMETERED_BYTES,
            # Ruby touches the far end of the stack that it is promised.
            min(stack_bytes, self._stack_cap_bytes or stack_bytes),
            _BUILD_DISK_BYTES if command.building else max(limits.output_bytes, _MIN_DISK_BYTES),
            flags
            | protocol.BUILDING * command.building
            | protocol.DIRECT_OUTPUT * isinstance(stdin, OwnStreams)
            | protocol.DROPS_BYTE_ORDER_MARK * command.drops_byte_order_mark,
            len(command.argv),
            len(command.env),
            len(command.shared_rules),
            len(own_rules),
            len(strings),
            len(inline),
            server.key,
            len(server.argv),
            len(server.rules),
        )
        return protocol.REQUEST.pack(*request) + strings + inline

    def _next_reply(self) -> tuple[protocol.Reply, bytes, bytes]:
        """A reply, with its output and its piece of standard error."""
        if self.deadline is not None:
            self._await_reply(self.deadline)
        # Most replies come whole in the first read. It is shorter than any that has a sequel.
        message = self._unread or self._socket.recv(4096)
        message = protocol.receive(self._socket, protocol.REPLY.size, message)
        reply = protocol.Reply._make(protocol.REPLY.unpack_from(message))
        middle = protocol.REPLY.size + reply.inline_bytes
        end = middle + reply.stderr_bytes
        message = protocol.receive(self._socket, end, message)
        self._unread = message[end:]
        return reply, message[protocol.REPLY.size : middle], message[middle:end]

    def _await_reply(self, deadline: float) -> None:
        waiting = select.poll()
        waiting.register(self._socket, select.POLLIN)
        while (left_s := deadline - time.monotonic()) > 0:
            if waiting.poll(min(left_s, 60) * 1000 + 1):
                return
        self.cancel()

    def _receive(self, command: Command) -> Run:
        stdout: Data
        reply, stdout, stderr = self._next_reply()
        if reply.flags & protocol.MORE_TO_COME:
            errors = ErrorStream(command.signs)
            errors.add(stderr)
            while reply.flags & protocol.MORE_TO_COME:
                reply, stdout, stderr = self._next_reply()
                errors.add(stderr)
            stderr = errors.abridged()
        stop = Stop(reply.stop)
        if reply.output_bytes > reply.inline_bytes and os.path.exists(self._spill):
            stdout = self._work.adopt(self._spill)
        if stop is Stop.FAILED and not command.server:
            cause = f"could not run a program: {stderr.decode(errors='replace')}"
            raise MachineError(cause, "`judge doctor` shows what works on this machine")
        if stop is Stop.CANCELLED and not self.cancelled:
            raise EOFError
        return Run(
            command.limits,
            stop,
            reply.status,
            reply.cpu_us / 1e6,
            reply.wall_us / 1e6,
            reply.waited_us / 1e6,
            reply.memory_bytes,
            stdout,
            stderr,
            clock_s=min(command.clock_s, command.limits.clock_s),
            warm=bool(command.server),
            no_server=bool(reply.flags & protocol.NO_SERVER),
            paused=bool(reply.flags & protocol.PAUSED),
            disk_filled=bool(reply.flags & protocol.DISK_FILLED),
            left_files=bool(reply.flags & protocol.LEFT_FILES),
            dropped=bool(reply.flags & protocol.DROPPED),
        )
