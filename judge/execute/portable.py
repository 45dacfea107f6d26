"""The portable launcher: the protocol of launcher.c on psutil, with no sandbox.

It samples where the native one asks the kernel, so its figures are coarser.
"""

import ctypes
import math
import os
import resource
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import psutil

from judge.execute import protocol
from judge.execute.activity import any_runnable
from judge.execute.portable_streams import Streams
from judge.execute.run import Stop
from judge.execute.workfolder import remove

_TICK_S = 0.02
_TALKING_S = 0.05
"""For this long after it has spoken, a program may be waiting for the relays and its peer."""
_LONGEST_WAIT_S = 1.0
"""A program that wants a core gets some of one sooner than this."""
_STARVED_CLOCK_FACTOR = 8
_PR_SET_CHILD_SUBREAPER = 36
_MAXRSS_UNIT_BYTES = 1 if psutil.MACOS else 1024


class _Tree:
    """A program and what it started."""

    def __init__(self, pid: int, request: protocol.Request) -> None:
        self._pid, self._request = pid, request
        self._started_s = self._sampled_s = time.monotonic()
        self._cpu_by_process: dict[psutil.Process, float] = {}
        self._reaped_s = self._live_s = self._runnable_s = self._unproven_s = 0.0
        self._last_total_bytes = 0
        self.status: int | None = None
        self.wall_s = 0.0
        self.memory_bytes = 0
        self.paused = False

    @property
    def cpu_s(self) -> float:
        return max(self._reaped_s, self._live_s, sum(self._cpu_by_process.values()))

    @property
    def waited_s(self) -> float:
        return max(self._runnable_s - self.cpu_s, 0)

    def sample(self, processes: list[psutil.Process], *, talking: bool = False) -> Stop:
        live_s, sizes, cpu_before_s = self._reaped_s, [0], self.cpu_s
        for process in processes:
            with suppress(psutil.Error):
                times = process.cpu_times()
                self.paused |= process.status() == psutil.STATUS_STOPPED
                self._cpu_by_process[process] = times.user + times.system
                live_s += sum(times[:4])
                sizes.append(_resident_bytes(process, shared=len(processes) > 1))
        self._live_s = max(self._live_s, live_s)
        # A total counts when it is seen twice: a child shows its parent's memory until its exec.
        total = min(sum(sizes), self._last_total_bytes)
        self.memory_bytes, self._last_total_bytes = (
            max(self.memory_bytes, total, *sizes),
            sum(sizes),
        )
        now_s, before_s = time.monotonic(), self._sampled_s
        self._sampled_s = now_s
        self.paused |= (late := now_s - before_s > protocol.PAUSE_S)
        # macOS calls every process running, so a wait counts only once the program has gone on.
        self._unproven_s = (self._unproven_s + now_s - before_s) * any_runnable(processes)
        if late or talking:
            self._runnable_s, self._unproven_s = self._runnable_s + now_s - before_s, 0.0
        elif self.cpu_s > cpu_before_s:
            self._runnable_s += self._unproven_s if self._unproven_s < _LONGEST_WAIT_S else 0
            self._unproven_s = 0.0
        wall_s, clock_s = now_s - self._started_s, self._request.clock_us / 1e6
        if self.memory_bytes > self._request.memory_bytes:
            return Stop.MEMORY
        if self.cpu_s > self._request.cpu_us / 1e6:
            return Stop.CPU
        if wall_s - self.waited_s > clock_s or wall_s > _STARVED_CLOCK_FACTOR * clock_s:
            return Stop.CLOCK
        return Stop.TASKS if len(processes) > protocol.MAX_TASKS else Stop.FINISHED

    def reap(self) -> bool:
        """Collect the dead. Returns whether any children are left."""
        own_peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss if not psutil.LINUX else 0
        floor_bytes = max(own_peak * _MAXRSS_UNIT_BYTES, psutil.Process().memory_info().rss)
        with suppress(ChildProcessError):
            while (death := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = death
                self._reaped_s += usage.ru_utime + usage.ru_stime
                # Up to the size of this process, the figure is inherited and says nothing.
                if usage.ru_maxrss * _MAXRSS_UNIT_BYTES > floor_bytes * 1.1:
                    self.memory_bytes = max(self.memory_bytes, usage.ru_maxrss * _MAXRSS_UNIT_BYTES)
                if pid == self._pid:
                    self.status = os.waitstatus_to_exitcode(status)
                    self.wall_s = time.monotonic() - self._started_s
            return True
        return False

    def kill(self) -> None:
        while True:
            with suppress(OSError):
                os.killpg(self._pid, signal.SIGKILL)
            if not self.reap():
                return
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()


def _resident_bytes(process: psutil.Process, *, shared: bool) -> int:
    if shared and psutil.LINUX:
        return int(process.memory_full_info().pss)
    return int(process.memory_info().rss)


def _set_limits(request: protocol.Request) -> None:
    for kind, wanted in (
        (resource.RLIMIT_STACK, request.stack_bytes),
        (resource.RLIMIT_FSIZE, request.disk_bytes + 1),
        (resource.RLIMIT_CPU, math.ceil(request.cpu_us / 1e6) + 10),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        with suppress(ValueError, OSError):
            soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(kind, (soft, hard))


def _folder_bytes(folder: str) -> int:
    total = 0
    for base, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(base, name)).st_size
    return total


def _watch(judge: socket.socket, deaths: int, tree: _Tree, streams: Streams) -> Stop:
    due_s, talking_until_s = time.monotonic() + _TICK_S / 4, 0.0
    while True:
        timeout_s = max(due_s - time.monotonic(), 0)
        ready, writable, _ = select.select(
            [judge.fileno(), deaths, *streams.readers], streams.writers, [], timeout_s
        )
        if judge.fileno() in ready:
            return Stop.CANCELLED
        if (ready or writable) and streams.pump() and streams.interactive:
            talking_until_s = time.monotonic() + _TALKING_S
        if streams.waits_for_judge:
            talking_until_s = time.monotonic() + _TALKING_S
        if streams.overflowed:
            return Stop.OUTPUT
        if deaths in ready:
            os.read(deaths, 4096)
            tree.reap()
            if tree.status is not None:
                return Stop.FINISHED
        if time.monotonic() >= due_s:
            processes = psutil.Process().children(recursive=True)
            if stop := tree.sample(processes, talking=time.monotonic() < talking_until_s):
                return stop
            due_s = time.monotonic() + _TICK_S


def _serve(judge: socket.socket, deaths: int, scratch: str, opened: ExitStack) -> bytes:
    start, descriptors, _, _ = socket.recv_fds(judge, protocol.REQUEST.size, 3)
    header = protocol.receive(judge, protocol.REQUEST.size, start)
    request = protocol.Request._make(protocol.REQUEST.unpack(header))
    strings = os.fsdecode(protocol.receive(judge, request.strings_bytes))
    folder, stdin_path, spill_path, *words = strings.split("\0")
    argv, env = words[: request.argv_count], words[request.argv_count :][: request.env_count]
    direct = descriptors[1:] if request.flags & protocol.DIRECT_OUTPUT else []
    peer = descriptors[1] if descriptors and not direct else None
    streams = opened.enter_context(Streams(judge, request, spill_path, peer))
    try:
        with ExitStack() as given:
            stdin: BinaryIO
            sinks = [*direct, subprocess.PIPE, subprocess.PIPE]
            for descriptor in direct:
                given.callback(os.close, descriptor)
            if descriptors or stdin_path:
                stdin = given.enter_context(open(stdin_path or descriptors[0], "rb"))
            else:
                stdin = given.enter_context(tempfile.TemporaryFile(dir=scratch))
                for at in range(0, request.stdin_bytes, 1 << 16):
                    stdin.write(protocol.receive(judge, min(request.stdin_bytes - at, 1 << 16)))
                stdin.seek(0)
            process = subprocess.Popen(
                argv,
                env=dict(entry.split("=", 1) for entry in env),
                cwd=folder,
                stdin=stdin,
                stdout=sinks[0],
                stderr=sinks[1],
                process_group=0,
                preexec_fn=lambda: _set_limits(request),
            )
        process.returncode = 0  # the tree reaps it, for its resource usage
        tree = _Tree(process.pid, request)
        try:
            streams.attach(process)
            with suppress(psutil.Error):
                tree.sample([psutil.Process(process.pid)])
            stop = _watch(judge, deaths, tree, streams)
        finally:
            tree.kill()
        streams.drain(request.clock_us / 1e6)
    except OSError as error:
        streams.finish_piece()
        message = str(error).encode(errors="replace")
        return protocol.REPLY.pack(Stop.FAILED, 0, 0, 0, 0, 0, 0, 0, len(message), 0) + message
    if not stop and streams.overflowed:
        stop = Stop.OUTPUT
    if not stop and _folder_bytes(folder) > request.disk_bytes:
        stop = Stop.DISK
    has_files = bool(os.listdir(folder))
    filled = has_files and shutil.disk_usage(folder).free < protocol.FULL_DISK_BYTES
    flags = protocol.PAUSED * tree.paused | protocol.DISK_FILLED * filled
    if has_files and folder == scratch:
        flags |= protocol.LEFT_FILES
    streams.finish_piece()
    times_us = (int(seconds * 1e6) for seconds in (tree.cpu_s, tree.wall_s, tree.waited_s))
    sizes = (streams.output_bytes, len(streams.output), len(streams.stderr))
    reply = protocol.REPLY.pack(stop, tree.status, *times_us, tree.memory_bytes, *sizes, flags)
    return reply + streams.output + streams.stderr


def main() -> None:
    scratch, judge = sys.argv[1], socket.socket(fileno=0)
    if psutil.LINUX:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    deaths, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        judge.sendall(protocol.HELLO.pack(0, 0))
        while True:
            with ExitStack() as opened:
                reply = _serve(judge, deaths, scratch, opened)
            for leftover in Path(scratch).iterdir():
                remove(leftover)
            judge.sendall(reply)
    except (EOFError, ConnectionError):
        pass
    finally:
        remove(scratch)
