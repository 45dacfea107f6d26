"""What the judge and a launcher say to each other. launcher.h has the same layout in C.

A launcher begins with `HELLO`. A request is its header, its strings, each ended by NUL, and
the input. The strings are the working folder, the input's file (or none), the file for output
that does not fit in a reply, then argv, the environment, the shared and own rules, and for a
warm start the server's argv and rules. For an interaction two descriptors come with the header:
the input and the peer. With `DIRECT_OUTPUT`, two or three come as the program's standard streams.
A reply is its header, the start of the output, and the last piece of standard error. Earlier
pieces come during the run, each as a reply that holds nothing else and is marked `MORE_TO_COME`.
In an interaction, the last turns stand for the output, in slots of `TURN_BYTES` and in any order.
The native launcher takes a queue of requests, all but the last marked `FOLLOWED`. After a run that
fails, is slow or prints much, it answers the rest of the queue with `DROPPED`.
"""

import socket
import struct
from typing import NamedTuple

HELLO = struct.Struct("=2q")
"""The Landlock ABI in force, 0 for no sandbox; whether the filter can consult the launcher."""
REQUEST = struct.Struct("=16q")
REPLY = struct.Struct("=10q")
TURN = struct.Struct("=2q")
"""Heads a slot: when it was said, in nanoseconds, and how many bytes. As many as fit follow."""
TURN_BYTES = 1 << 10

BUILDING, DROPS_BYTE_ORDER_MARK, FOLLOWED, DIRECT_OUTPUT = 1, 2, 4, 8
"""The flags of a request."""
PAUSED, DISK_FILLED, NO_SERVER, LEFT_FILES, MORE_TO_COME, DROPPED = 1, 2, 4, 8, 16, 32
"""The flags of a reply."""
PAUSE_S = 0.5
"""A launcher that looks at its run this much later than it meant to was suspended."""
FULL_DISK_BYTES = 1 << 17
INLINE_BYTES = 1 << 16
STDERR_PIECE_BYTES = 1 << 15
EXCUSED_STDERR_BYTES = 256 << 20
"""Up to this much, waiting for the judge to read standard error is not held against a run."""
MAX_TASKS = 256


class Request(NamedTuple):
    cpu_us: int
    clock_us: int
    memory_bytes: int
    output_bytes: int
    stack_bytes: int
    disk_bytes: int
    flags: int
    argv_count: int
    env_count: int
    shared_count: int
    granted_count: int
    strings_bytes: int
    stdin_bytes: int
    warm_key: int
    server_argv_count: int
    server_rule_count: int


class Reply(NamedTuple):
    stop: int
    status: int
    cpu_us: int
    wall_us: int
    waited_us: int
    memory_bytes: int
    output_bytes: int
    inline_bytes: int
    stderr_bytes: int
    flags: int


def receive(connection: socket.socket, length: int, start: bytes = b"") -> bytes:
    """Read on from `start` until there are `length` bytes."""
    while len(start) < length:
        if not (more := connection.recv(length - len(start), socket.MSG_WAITALL)):
            raise EOFError
        start += more
    return start
