"""A manager and the processes of a solution, joined by named pipes as in CMS.

The judge holds a reading end of each pipe from the start. So nobody dies of SIGPIPE, and a verdict
does not depend on which side left first. In return the judge must wake whoever waits to open a
pipe whose writer has gone, and empty a pipe whose reader has gone.
"""

import os
import select
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judge.execute.interaction import Party, excused, in_thread
from judge.execute.launcher import Launcher, OwnStreams, Wiring
from judge.execute.run import Command, Run, Stop
from judge.execute.session import Session
from judge.execute.workfolder import remove
from judge.model.program import Data
from judge.model.task import Communication

_CHECK_EVERY_S = 0.01
_PIPE_BYTES = 1 << 16
_OPENED = "/opened"
"""A name that no real file has, under which a note is cached with the manager's files."""


class Exchange(NamedTuple):
    """The runs of a manager and of a solution's processes."""

    manager: Run
    processes: list[Run]
    opened: list[bool]
    """For each process, whether the manager opened the pipe that leads to it."""


class _Pipe:
    def __init__(self, path: Path) -> None:
        self.path = str(path)
        os.mkfifo(path, 0o600)
        self._held = os.open(path, os.O_RDONLY | os.O_NONBLOCK)

    def close(self) -> None:
        self.wake_reader()
        os.close(self._held)

    def writer_left(self) -> bool:
        """Whether it has had a writer, and has none now."""
        events = select.poll()
        events.register(self._held, select.POLLHUP)
        return any(happened & select.POLLHUP for _, happened in events.poll(0))

    def open_to_write(self) -> int:
        return os.open(self.path, os.O_WRONLY | os.O_NONBLOCK)

    def wake_reader(self) -> None:
        """Ends a reader's wait for a writer. It then reads what is left, and the end."""
        os.close(self.open_to_write())

    def has_writer(self) -> bool:
        """To find out, it wakes the reader."""
        self.wake_reader()
        return not self.writer_left()

    def empty(self) -> None:
        with suppress(BlockingIOError):
            os.read(self._held, _PIPE_BYTES)


class _Link:
    """The two pipes between the manager and one process.

    A manager may use them the other way round. So a pipe is emptied only while it has a writer,
    which is then the side that is still running.
    """

    def __init__(self, folder: Path, index: int, cleanup: ExitStack) -> None:
        self.to_process = _Pipe(folder / f"to-{index}")
        cleanup.callback(self.to_process.close)
        self.from_process = _Pipe(folder / f"from-{index}")
        cleanup.callback(self.from_process.close)
        self.opened: bool | None = None
        """Whether the manager opened its pipe, once that is known."""

    def serve(self, *, manager_ended: bool, process_ended: bool) -> None:
        if process_ended and not manager_ended and self.from_process.has_writer():
            self.opened = True  # the other way round
            self.to_process.wake_reader()
            self.from_process.empty()
            return
        manager_left = self.to_process.writer_left()
        if manager_left or manager_ended:
            if self.opened is None:
                self.opened = manager_left or self.to_process.has_writer()
            self.to_process.wake_reader()
        elif process_ended:
            self.to_process.empty()
        if self.from_process.writer_left() or process_ended:
            self.from_process.wake_reader()
        elif manager_ended:
            self.from_process.empty()


def communicate(session: Session, solution: Party, manager: Party, task: Communication) -> Exchange:
    """Runs them all at once. The pipes' names come before the arguments that they were given."""
    # A retry adds the manager's time limit, since it may have used up the solution's clock.
    allowances_s = iter([0.0])

    def attempt(launchers: list[Launcher]) -> list[Run]:
        allowance_s = next(allowances_s, manager.invocation.limits.time_s)
        with ExitStack() as cleanup:
            cleanup.callback(remove, folder := session.cache.work.new_folder())
            links = [_Link(folder, index, cleanup) for index in range(task.processes)]
            paths = [pipe.path for each in links for pipe in (each.from_process, each.to_process)]
            staged = [session.staged(*_given(manager, paths))]
            staged += [
                session.staged(*_given(solution, _arguments(task, link, index)))
                for index, link in enumerate(links)
            ]
            commands, finishers = zip(*map(cleanup.enter_context, staged), strict=True)
            runs = _run_all(launchers, commands, links, task, allowance_s)
            managed, *solved = (finish(run) for finish, run in zip(finishers, runs, strict=True))
        note: dict[str, Data] = {_OPENED: bytes(bool(link.opened) for link in links)}
        solved = [replace(run, stdout=b"", left_files=False) for run in solved]
        return _excused(replace(managed, files=note), solved)

    parties = [manager, *[solution] * task.processes]
    managed, *solved = session.run_together(parties, attempt, (task.streams, task.opens_in_order))
    note = managed.files[_OPENED]
    assert isinstance(note, bytes)
    return Exchange(replace(managed, files={}), solved, list(map(bool, note)))


def _given(party: Party, args: Sequence[str]) -> Party:
    return Party(party.build, replace(party.invocation, args=(*args, *party.invocation.args)))


def _arguments(task: Communication, link: _Link, index: int) -> list[str]:
    args = [link.to_process.path, link.from_process.path] if task.streams == "fifo" else []
    return [*args, str(index)] if task.processes > 1 else args


def _with_pipes(command: Command, links: Sequence[_Link]) -> Command:
    pipes = (pipe for link in links for pipe in (link.to_process, link.from_process))
    return replace(command, own_rules=(*command.own_rules, *(f"w{pipe.path}" for pipe in pipes)))


def _run_all(
    launchers: Sequence[Launcher],
    commands: Sequence[Command],
    links: Sequence[_Link],
    task: Communication,
    allowance_s: float,
) -> list[Run]:
    """The manager comes first in `launchers`, in `commands` and in the result."""
    managing, *solving = commands
    clock_s = solving[0].clock_s + allowance_s
    # The manager must outlast a solution that uses all of its time.
    managing = replace(_with_pipes(managing, links), clock_s=clock_s + managing.limits.time_s)
    given = Path(managing.folder or "", "input.txt")
    managed = in_thread(partial(launchers[0].run, managing, given))
    processes: list[Future[Run]] = []
    for launcher, command, link in zip(launchers[1:], solving, links, strict=True):
        command = replace(_with_pipes(command, [link]), clock_s=clock_s)
        if task.streams == "fifo":
            work = partial(launcher.run, command, b"")
        else:
            work = partial(_run_on_streams, launcher, command, link, task.opens_in_order)
        processes.append(in_thread(work))
    running = {managed, *processes}
    while running:
        running = wait(running, _CHECK_EVERY_S, FIRST_COMPLETED).not_done
        for link, process in zip(links, processes, strict=True):
            link.serve(manager_ended=managed not in running, process_ended=process not in running)
    return [each.result() for each in (managed, *processes)]


def _run_on_streams(launcher: Launcher, command: Command, link: _Link, in_order: bool) -> Run:
    """Starts a process once the manager has opened its input, which would read as empty before."""
    output = None if in_order else link.from_process.open_to_write()
    given = os.open(link.to_process.path, os.O_RDONLY)
    if output is None:
        output = link.from_process.open_to_write()
    command = replace(command, metered=False)
    if command.drops_byte_order_mark:
        launcher.start(command, Wiring(given, output))
    else:  # a relay would cost as much as either side does
        os.set_blocking(output, True)
        launcher.start(command, OwnStreams(given, output))
    return launcher.finish(command)


def _excused(manager: Run, processes: list[Run]) -> list[Run]:
    """The manager's run, and then the others. A process is not excused if a limit was passed."""
    everyone = [manager, *processes]
    if all(run.exceeded in (None, Stop.CLOCK) for run in everyone):
        return [excused(run, [each for each in everyone if each is not run]) for run in everyone]
    return [excused(manager, processes), *processes]
