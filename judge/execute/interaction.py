"""Two programs talking to each other.

Each side's launcher relays its output to the other, which gives the transcript, the output
limit and freedom from SIGPIPE. The judge holds the interactor's input open. When the solution
fails, the interactor learns of it only after it has dealt with all that the solution said.
So `interactor_first` depends on what was said, and never on which process was quicker.
"""

import fcntl
import os
import termios
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from judge import data
from judge.execute import protocol
from judge.execute.activity import is_busy
from judge.execute.builds import Build
from judge.execute.launcher import Launcher, Wiring
from judge.execute.run import Command, Invocation, Run, Stop
from judge.execute.session import Session

_QUIET_CHECKS = 5
_CHECK_EVERY_S = 0.02
_TRANSCRIPT_BYTES = 1 << 13
_CUT = b"...\n"
_TRANSCRIPT, _FIRST = "/transcript", "/first"
"""Names that no real file has, under which notes are cached with the interactor's files."""


class Party(NamedTuple):
    """One side of an interaction: a build, and how to run it."""

    build: Build
    invocation: Invocation


class Interaction(NamedTuple):
    """The two runs of an interaction, and its transcript."""

    solution: Run
    interactor: Run
    interactor_first: bool
    """Whether the interactor ended without having been told that the solution had failed."""
    turns: list[tuple[bool, bytes]]
    """Whether the solution spoke, and what was said. Only the end of a long exchange."""

    @property
    def whole(self) -> bool:
        """Whether `turns` surely holds all that was said."""
        return not any(content.endswith(_CUT) for _, content in self.turns)


def interact(
    session: Session,
    solution: Party,
    interactor: Party,
    *,
    goes_on: Callable[[Run], bool],
    metered: bool,
) -> Interaction:
    """Runs a solution and an interactor, each reading what the other writes.

    When the interactor ends, the solution is stopped unless `goes_on` is true of the interactor's
    run.

    Unless `metered`, both sides may say any amount.
    """
    # A retry adds the interactor's time limit, since it may have used up the solution's clock.
    allowances_s = iter([0.0])

    def attempt(launchers: list[Launcher]) -> list[Run]:
        with (
            session.staged(*solution) as (solving, finish_solution),
            session.staged(*interactor) as (judging, finish_interactor),
        ):
            clock_s = solving.clock_s + next(allowances_s, interactor.invocation.limits.time_s)
            solving = replace(solving, clock_s=clock_s, metered=metered)
            judging = replace(judging, metered=metered)
            solved, judged, first = _converse(
                launchers, solving, judging, finish_interactor, goes_on
            )
            notes = {_TRANSCRIPT: msgpack.encode(_turns(solved, judged)), _FIRST: b"1" * first}
            solved = replace(finish_solution(solved), stdout=b"", left_files=False)
            return [solved, replace(judged, stdout=b"", files=judged.files | notes)]

    solved, judged = session.run_together([solution, interactor], attempt, metered)
    files = dict(judged.files)
    turns = msgpack.decode(data.read(files.pop(_TRANSCRIPT)), type=list[tuple[bool, bytes]])
    return Interaction(solved, replace(judged, files=files), bool(files.pop(_FIRST)), turns)


def _converse(
    launchers: list[Launcher],
    solving: Command,
    judging: Command,
    finish_interactor: Callable[[Run], Run],
    goes_on: Callable[[Run], bool],
) -> tuple[Run, Run, bool]:
    solver, interactor_launcher = launchers
    # The interactor must outlast a solution that uses all of its time.
    judging = replace(judging, clock_s=solving.clock_s + judging.limits.time_s)
    interactor_reads, solver_writes = os.pipe()
    solver_reads, interactor_writes = os.pipe()
    os.set_blocking(solver_writes, False)
    os.set_blocking(interactor_writes, False)

    def await_interactor() -> Run:
        accepted = False
        try:
            run = finish_interactor(interactor_launcher.finish(judging))
            accepted = goes_on(run)
            return run
        finally:
            if not accepted:
                solver.cancel()

    with open(solver_writes, "wb", buffering=0):
        interactor_launcher.start(judging, Wiring(interactor_reads, interactor_writes))
        solver.start(solving, Wiring(solver_reads, os.dup(solver_writes)))
        judged = in_thread(await_interactor)
        solved = solver.finish(solving)
        if not solved.succeeded:
            _await_quiet(judged, interactor_launcher, solver_writes)
        first = judged.done() or solved.succeeded
    interactor_run = judged.result()
    solution_run = solved if interactor_run.exceeded else excused(solved, [interactor_run])
    return solution_run, excused(interactor_run, [solved]), first


def excused(run: Run, peers: Iterable[Run]) -> Run:
    """Waiting for a peer that was working, or that waited for a core, is no fault.

    A run that passed its clock in this way counts as starved, so it is made again and not cached.
    """
    if run.stop is not Stop.CLOCK:
        return run
    busy = (peer.cpu_s + peer.waited_s for peer in peers)
    long = (busy_s for busy_s in busy if busy_s > run.clock_s / 4)
    return replace(run, waited_s=run.waited_s + sum(long))


def in_thread(function: Callable[[], Run]) -> Future[Run]:
    future: Future[Run] = Future()

    def work() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


def _await_quiet(judged: Future[Run], interactor_launcher: Launcher, pipe: int) -> None:
    """Waits until the interactor ends, or has read everything and only waits for more."""
    quiet = 0
    while quiet < _QUIET_CHECKS and not wait([judged], _CHECK_EVERY_S).done:
        unread = any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))
        quiet = 0 if unread or is_busy(interactor_launcher.pid) else quiet + 1


def _turns(solution: Run, interactor: Run) -> list[tuple[bool, bytes]]:
    """The end of the transcript, as far back as both sides' records and the size limit allow."""
    turns = []
    since_ns = 0
    for run in (solution, interactor):
        own = sorted(_slots(data.read(run.stdout)))
        if len(own) == protocol.INLINE_BYTES // protocol.TURN_BYTES:
            since_ns = max(since_ns, own[0][0])
        turns += [(said_ns, run is solution, content) for said_ns, content in own]
    kept: list[tuple[bool, bytes]] = []
    room_bytes = _TRANSCRIPT_BYTES
    for said_ns, from_solution, content in sorted(turns, reverse=True):
        if said_ns >= since_ns and (room_bytes := room_bytes - len(content)) >= 0:
            kept.append((from_solution, content))
    if kept and (since_ns or len(kept) < len(turns)):
        kept.append((kept[-1][0], _CUT))
    return kept[::-1]


def _slots(record: bytes) -> Iterator[tuple[int, bytes]]:
    for at in range(0, len(record), protocol.TURN_BYTES):
        said_ns, length = protocol.TURN.unpack_from(record, at)
        content = record[at + protocol.TURN.size : at + protocol.TURN_BYTES][:length]
        yield said_ns, content + _CUT if len(content) < length else content
