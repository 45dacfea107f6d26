"""Warm starts: which runs may be forked from a waiting interpreter, and when such a run stands."""

import re
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.execute.builds import Build
from judge.execute.run import Command, Run, Server, Stop
from judge.languages.outline import outline_of

_SERVER = str(Path(__file__).with_name("warm_server.py"))
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*")
_TIME_SHARE, _MEMORY_SHARE = 0.5, 0.8
"""A warm run stands only within these shares of the limits."""
_LONGEST_S = 0.3
"""A longer run would save little, and would be a long wait if it then had to be made again."""
_MOST_REMEMBERED = 256
_FREE_MODULES = ("sys", "os", "io", "time", "itertools")


class WarmStarts:
    """Chooses the runs to try warm: those of a program whose last run would have stood.

    So a wrong or slow program, or one with a single case, never waits for a server to start.
    """

    def __init__(self, cache_root: Path, work: Path) -> None:
        # A server's rules must allow whatever its runs' own rules do.
        self._rules = ("r/proc", f"r{_SERVER}", f"r{cache_root / 'builds'}", f"w{work}")
        self._lock = threading.Lock()
        self._modules: dict[str, tuple[str, ...] | None] = {}
        self._promising: dict[str, bool] = {}
        self._working: dict[int, bool] = {}
        """By key, whether a server that has been tried could be started."""

    def command(self, build: Build, command: Command) -> Command | None:
        """The warm form of a command, with lower limits; None if it is not worth a try."""
        folder = str(build.folder)
        try:
            modules = self._modules[folder]
        except KeyError:
            self._remember(self._modules, folder, modules := _modules_to_preload(build))
        if modules is None:
            return None
        limits = command.limits
        state = (command.argv[0], modules, command.env, command.shared_rules, limits)
        key = hash((state, tuple(each.digest for each in build.snapshots))) | 1
        working = self._working.get(key)
        if working is False or not self._promising.get(folder, working):
            return None
        return replace(
            command,
            limits=replace(limits, time_s=min(limits.time_s * _TIME_SHARE, _LONGEST_S)),
            clock_s=min(limits.time_s * _TIME_SHARE, 2 * _LONGEST_S),
            server=Server(key, (command.argv[0], _SERVER, *modules), self._rules),
        )

    def concerns(self, build: Build) -> bool:
        return self._modules.get(str(build.folder), ()) is not None

    def note(self, build: Build, command: Command | None, run: Run, stands: bool) -> None:
        """Learns from a run. `command` is None for one that was started the usual way."""
        self._remember(self._promising, str(build.folder), stands)
        if command and command.server:
            self._remember(self._working, command.server.key, not run.no_server)

    def _remember(self, table: dict, key: object, value: object) -> None:  # type: ignore[type-arg]
        with self._lock:
            table[key] = value
            if len(table) > _MOST_REMEMBERED:
                del table[next(iter(table))]


def is_clear(run: Run) -> bool:
    """Whether it ended well and well within its limits, so that how it started cannot matter."""
    limits = run.limits
    return (
        run.stop is Stop.FINISHED
        and run.status == 0
        and not (run.no_server or run.disk_filled)
        and run.cpu_s <= limits.time_s * _TIME_SHARE
        and run.memory_bytes <= limits.memory_bytes * _MEMORY_SHARE
    )


def is_short(run: Run) -> bool:
    """Whether a warm start would be worth a try for another run like it."""
    return run.cpu_s <= _LONGEST_S and run.wall_s - run.waited_s <= 2 * _LONGEST_S


def _modules_to_preload(build: Build) -> tuple[str, ...] | None:
    """None if the program cannot be started warm."""
    language, program = build.language, build.program
    interpreter = Path(build.toolchain.programs.get(language.run[0], "")).name
    plain = language.run[1:] == ("{source}",) and _INTERPRETER.fullmatch(interpreter)
    if not plain or language.compile or program.absolute_files:
        return None
    outline = outline_of(language.parser, data.read(program.files[program.sources[0]]))
    own = {
        name.partition("/")[0].partition(".")[0] for name in map(program.from_home, program.files)
    }
    own |= {name.partition(".")[0] for name in language.support_files}
    own |= {path.stem for folder in language.libraries for path in folder.iterdir()}
    installed = frozenset[str]().union(*build.toolchain.installed.values())

    def modules() -> Iterator[str]:
        at_top = True
        for module, members in outline.top_level_imports():
            package = module.partition(".")[0]
            if package in own or not package:
                at_top = False
            elif package in sys.stdlib_module_names:
                # Leaving out those that cost nothing lets more programs share a server.
                if module not in _FREE_MODULES:
                    yield module
            # Code before the import of any other package may set it up, as by its environment.
            elif at_top and package in installed:
                yield f"{module}:{','.join(members)}"
            else:
                at_top = False

    found = dict.fromkeys(modules())
    standard = sorted(name for name in found if ":" not in name)
    return (*standard, *(name for name in found if ":" in name))
