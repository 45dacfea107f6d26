"""The one way to build and run a program. A session may be used from many threads."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from threading import get_ident
from typing import Self, TypeVar

from msgspec.structs import replace

from judge import __version__, data
from judge.errors import MachineError
from judge.execute import policy, runcache, template
from judge.execute.builds import Build, Builder
from judge.execute.cache import Cache
from judge.execute.launcher import Launcher
from judge.execute.parallel import Gate, map_parallel, usable_cores
from judge.execute.run import Command, Invocation, Run, Stop
from judge.execute.runner import Runner
from judge.execute.toolchain import Toolchain
from judge.model.program import Limits, Program
from judge.model.settings import Settings

T = TypeVar("T")
R = TypeVar("R")

DEBUG_ALLOWANCE = 3
"""How many times more time and memory a sanitizer build gets."""


class NotCached(Exception):
    """A run would have had to be made within `Session.cached_only`."""


class Session:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.jobs = settings.jobs or usable_cores()
        self.notices: list[str] = []
        """What the user should know about how things ran."""
        self._gate = Gate(self.jobs)
        self._cached_only: set[int] = set()
        self._inline: set[int] = set()
        self._private: frozenset[str] = frozenset()
        self._commands: dict[tuple[str, Limits], tuple[Command, str]] = {}
        self._readable_rules = lru_cache(maxsize=64)(policy.readable_rules)
        with ExitStack() as opened:
            self.cache = self._open_cache(opened)
            opened.callback(self.cache.close)
            self.runner = Runner(settings, self.cache)
            opened.callback(self.runner.close)
            self._check_protection()
            self._opened = opened.pop_all()
        self.hide((*settings.private_paths, self.cache.root, Path.home()))
        self._builder = Builder(
            settings, self.cache, lambda: self._private, self._compile, self._refuse_if_cached_only
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    @property
    def sandbox(self) -> str:
        return "landlock+seccomp" if self.runner.landlock_abi else "none"

    def hide(self, paths: Iterable[Path]) -> None:
        """Keep these from every program from now on, wherever they lie."""
        private = self._private | {os.path.realpath(path) for path in paths}
        if private != self._private:
            self._private, self._commands = private, {}

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """`function` of each item, `jobs` at a time. `items` may be lazy."""
        inline = self._gate.held_by_caller or get_ident() in self._inline
        return map_parallel(function, items, 1 if inline else self.jobs)

    def inline(self) -> AbstractContextManager[None]:
        """Within this, the calling thread's `map` starts no threads."""
        return _among(self._inline)

    def alone(self) -> AbstractContextManager[None]:
        """Within this, nothing runs but the calling thread's programs."""
        return self._gate.alone()

    def cached_only(self) -> AbstractContextManager[None]:
        """Within this, the calling thread's builds and runs are cached ones or raise NotCached."""
        return _among(self._cached_only)

    def toolchain(self, language: str) -> Toolchain:
        """Raises MissingToolchain."""
        return self._builder.toolchain(language)

    def expect_builds(self, programs: Iterable[Program]) -> None:
        self._builder.expect(programs)

    def build(self, program: Program, *, keep: bool = True) -> Build:
        """Raises MissingToolchain, or MachineError if the toolchain is broken.

        Unless `keep`, the build lasts only as long as the returned object.
        """
        return self._builder.build(program, keep)

    def run(self, build: Build, invocation: Invocation, *, cached: bool = True) -> Run:
        """Unless `cached`, the cache is neither read nor written."""

        def once() -> list[Run]:
            with self.launchers(1, invocation.limits.memory_bytes) as (launcher,):
                if not invocation.files and not invocation.collect:
                    command = self.command(build, invocation)
                    return [self._explained(build, launcher.run(command, invocation.stdin))]
                with self.staged(build, invocation) as (command, finish):
                    return [finish(launcher.run(command, invocation.stdin))]

        return self.attempt(self.key(build, invocation) if cached else None, once)[0]

    def attempt(self, key: str | None, once: Callable[[], list[Run]]) -> list[Run]:
        """Runs from the cache, or made by `once`: a second time, alone, if they were starved."""
        if key and not self.settings.fresh and (runs := runcache.recall(self.cache, key)):
            return runs
        self._refuse_if_cached_only()
        runs = once()
        if any(run.starved for run in runs):
            with self.alone():
                runs = once()
        if key:
            runcache.remember(self.cache, key, runs)
        return runs

    def key(self, build: Build, invocation: Invocation) -> str:
        return runcache.run_key(self._base_command(build, invocation.limits)[1], invocation)

    def command(self, build: Build, invocation: Invocation) -> Command:
        command = self._base_command(build, invocation.limits)[0]
        return replace(command, argv=command.argv + invocation.args) if invocation.args else command

    @contextmanager
    def staged(
        self, build: Build, invocation: Invocation
    ) -> Iterator[tuple[Command, Callable[[Run], Run]]]:
        """The command in a folder with its files, and a function that completes its run."""
        work, command = self.cache.work, self.command(build, invocation)
        with work.staged(invocation.files, link=bool(self.runner.landlock_abi)) as (folder, linked):
            own_rules = (*command.own_rules, *(f"r{path}" for path in linked))
            yield (
                replace(command, folder=str(folder), own_rules=own_rules),
                lambda run: replace(
                    self._explained(build, run), files=work.collect(folder, invocation.collect)
                ),
            )

    @contextmanager
    def launchers(self, count: int, memory_bytes: int) -> Iterator[list[Launcher]]:
        """One job's turn on the machine."""
        borrowed: list[Launcher] = []
        self._gate.enter(memory_bytes)
        try:
            borrowed.extend(self.runner.borrow() for _ in range(count))
            yield borrowed
        except BaseException:
            for launcher in borrowed:
                launcher.cancel()  # it may be half-way through a request
            raise
        finally:
            self._gate.leave(memory_bytes)
            for launcher in borrowed:
                self.runner.give_back(launcher)

    def _explained(self, build: Build, run: Run) -> Run:
        """With tracebacks that name files as the user does, and a crash for lack of heap marked."""
        if run.status and build.folder and not build.folder.exists():
            raise MachineError("the cache was emptied during the run", "run it again")
        if not run.stderr:
            return run
        folders = re.escape(os.fsencode(self.cache.root)) + rb"/(?:builds/\w+/files|work/\w+/\d+)/"
        pattern = build.language.out_of_memory.encode()
        out_of_heap = bool(run.status and pattern and re.search(pattern, run.stderr))
        return replace(run, stderr=re.sub(folders, b"", run.stderr), out_of_heap=out_of_heap)

    def _refuse_if_cached_only(self) -> None:
        if get_ident() in self._cached_only:
            raise NotCached

    def _base_command(self, build: Build, limits: Limits) -> tuple[Command, str]:
        """The command without arguments, and what stands for it in a cache key."""
        commands, slot = self._commands, (f"{build.folder}:{build.key}", limits)
        if known := commands.get(slot):
            return known
        if build.folder is None:
            raise ValueError(f"{build.program.name} did not compile, so it cannot run")
        language, toolchain, folder = build.language, build.toolchain, str(build.folder)
        allowance = DEBUG_ALLOWANCE if self.settings.debug and language.debug_flags else 1
        limits = replace(
            limits,
            time_s=limits.time_s * language.time_multiplier * allowance,
            memory_bytes=limits.memory_bytes * allowance,
        )
        sources = [f"{folder}/{name}" for name in build.program.sources]
        paths = {"source": sources[0], "binary": f"{folder}/{template.BINARY}", "build": folder}
        paths["main_class"] = build.main_class
        command = Command(
            template.fill_argv(language.run, language, toolchain, limits, paths, sources),
            template.fill_env(language, toolchain, limits, paths, home="."),
            limits,
            limits.clock_s,
            self._rules(toolchain.readable),
            own_rules=("r" + folder,),
        )
        how = (language.run[1:], language.out_of_memory, build.main_class, limits.time_s)
        context = data.fingerprint(__version__, build.key, how, self.runner.kind, self.sandbox)
        if len(commands) > 256:
            commands.clear()
        commands[slot] = command, context
        return command, context

    def _rules(self, readable: Sequence[str]) -> tuple[str, ...]:
        if not self.runner.landlock_abi:
            return ()
        paths = (*policy.SYSTEM_READABLE, *readable)
        return policy.SYSTEM_RULES + self._readable_rules(paths, self._private)

    def _compile(self, command: Command, readable: Sequence[str]) -> Run:
        with self.launchers(1, command.limits.memory_bytes // 4) as (launcher,):
            run = launcher.run(replace(command, shared_rules=self._rules(readable)), b"")
        if run.stop is Stop.CLOCK and run.wall_s - run.waited_s < command.clock_s:
            raise MachineError("the compiler got too little of a core", "try a quieter machine")
        return run

    def _open_cache(self, opened: ExitStack) -> Cache:
        try:
            return Cache(self.settings.cache_folder)
        except OSError as error:
            import tempfile

            self.notices.append(
                f"the cache folder {self.settings.cache_folder} cannot be used ({error.strerror}), "
                "so nothing is kept; set JUDGE_CACHE_DIR to another"
            )
            return Cache(Path(opened.enter_context(tempfile.TemporaryDirectory(prefix="judge-"))))

    def _check_protection(self) -> None:
        runner = self.runner
        if not runner.landlock_abi and self.settings.sandbox == "required":
            fix = "`judge doctor` says what is missing; `sandbox: auto` runs without one"
            raise MachineError(f"a sandbox is required, but {runner.shortfall}", fix)
        if not runner.landlock_abi and self.settings.sandbox == "auto":
            self.notices.append(f"programs run without a sandbox, because {runner.shortfall}")
        if self.settings.debug:
            self.notices.append(f"sanitizer builds get {DEBUG_ALLOWANCE}× the time and memory")


@contextmanager
def _among(threads: set[int]) -> Iterator[None]:
    threads.add(get_ident())
    try:
        yield
    finally:
        threads.discard(get_ident())
