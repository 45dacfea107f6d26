"""`--watch`: judging again whenever a file is saved."""

import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import watchfiles

from judge.api.workspace import Workspace, problem_paths, shared_paths, workspace_for
from judge.cli import console, streams
from judge.errors import JudgeError, MachineError, Place
from judge.model.problem import Problem
from judge.text import clip, visible

_DEBOUNCE_MS = 50
"""An editor's save is several events; they count as one until this long passes with none."""


Round = Callable[[bool, Callable[[Problem], bool]], int]
"""Judges once and gives the exit code.

It is told whether this is the first time, and which problems were edited.
"""


def keep_judging(
    arguments: Sequence[str],
    reports: Collection[Path],
    judge: Round,
    sources: Callable[[Workspace], tuple[list[Path], list[Path]]] = lambda _: ([], []),
) -> int:
    """Judges until interrupted, or until nothing that it writes can be read.

    A mistake in a file is shown and waits for the save that mends it. `sources` gives more
    paths to watch, and folders to watch without their subfolders.
    """
    workspace = workspace_for(arguments)
    changed: set[Path] = set()

    def touched(problem: Problem) -> bool:
        homes = [Path(os.path.realpath(path)) for path in (problem.folder, *problem.private_paths)]
        shared = [Path(os.path.realpath(path)) for path in shared_paths(workspace)]
        return not changed or any(p.is_relative_to(h) for p in changed for h in homes + shared)

    while True:
        paths, flat = sources(workspace)
        paths += [*shared_paths(workspace), *problem_paths(arguments, workspace)]
        with _watching(paths, flat, reports) as saves:
            try:
                code = judge(not changed, touched)
            except JudgeError as error:
                if not changed and error.place is None:  # the command is wrong, not a file
                    raise
                code = error.exit_code
                console.show(f"error: {visible(str(error), keep_newlines=True)}\n")
            except OSError as error:  # a file was moved while it was being read
                code = MachineError.exit_code
                console.show(f"error: {visible(str(error))}\n")
            screen = console.screen()
            console.show(screen.paint("watching for changes; Ctrl-C stops", "dim") + "\n")
            if streams.output_is_lost() and not reports:
                return code
            changed = next(saves)
        with suppress(JudgeError):
            workspace = workspace_for(arguments)
        names = visible(", ".join(sorted(str(Place(path)) for path in changed)))
        clear = "\x1b[H\x1b[2J" if screen.colour and sys.stdout.isatty() else "\n"
        console.show(clear + screen.paint(clip(f"changed: {names}", screen.width), "dim") + "\n\n")


@contextmanager
def _watching(
    paths: Collection[Path], flat: Collection[Path], ignored: Collection[Path]
) -> Iterator[Iterator[set[Path]]]:
    """Gives the files that changed at or under `paths` since entry, so no save is ever missed.

    Folders are watched, never files: editors save by putting a new file in the old one's place.
    `paths` need not exist yet. Of the folders in `flat`, only their own entries count.
    """
    wanted = {Path(spell(path)) for path in paths for spell in (os.path.abspath, os.path.realpath)}
    wanted |= {Path(os.path.realpath(path.parent), path.name) for path in wanted}
    shallow = {os.path.realpath(folder) for folder in flat}
    unwanted = {os.path.realpath(path) for path in ignored}
    is_source = watchfiles.DefaultFilter()

    def matters(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        near = any(path.is_relative_to(each) or each.is_relative_to(path) for each in wanted)
        near = near or str(path.parent) in shallow
        if change is watchfiles.Change.modified and path.is_dir():
            return False
        own = os.path.realpath(name) in unwanted or _is_own_output(name)
        hidden = path.name.startswith(".") and path.parent.name != ".cph"
        return near and not own and not hidden and is_source(change, path.name)

    batches = watchfiles.watch(
        *{folder for path in wanted for folder in _folders(path)} | shallow,
        watch_filter=matters,
        recursive=False,
        step=_DEBOUNCE_MS,
        rust_timeout=_DEBOUNCE_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    with closing(batches):
        try:
            next(batches)  # the generator starts to watch only now
        except OSError as error:
            fix = "set WATCHFILES_FORCE_POLLING=1 to look for changes by polling"
            raise MachineError(f"cannot watch the files: {error}", fix) from error
        yield ({Path(name) for _, name in batch} for batch in batches if batch)


def _folders(path: Path) -> Iterator[str]:
    """The nearest folder above `path`, where it may appear or vanish, and all folders in it."""
    yield os.path.realpath(next((above for above in path.parents if above.is_dir()), path))
    for folder, subfolders, _ in os.walk(path):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__pycache__"))]
        yield os.path.realpath(folder)


def _is_own_output(name: str) -> bool:
    """Whether our own output is redirected to this file, which must not start another round."""
    with suppress(OSError):
        return any(os.path.samestat(os.stat(name), os.fstat(stream)) for stream in (1, 2))
    return False
