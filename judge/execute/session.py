"""The one way to build and run a program. A session may be used from many threads."""

import itertools
import os
import posixpath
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
from judge.execute import adapting, policy, runcache, template
from judge.execute.builds import Build, Builder
from judge.execute.cache import Cache
from judge.execute.disturbance import Disturbances, stack_cap_bytes
from judge.execute.launcher import Launcher, LauncherDied
from judge.execute.parallel import Gate, map_parallel, usable_cores
from judge.execute.run import Command, Invocation, Run, Stop
from judge.execute.runner import Runner
from judge.execute.snapshot import Snapshot
from judge.execute.toolchain import Toolchain, user_snapshots
from judge.languages import Language
from judge.model.program import MIB, Data, Limits, Program
from judge.model.settings import Settings
from judge.text import byte_size

T = TypeVar("T")
R = TypeVar("R")

DEBUG_ALLOWANCE = 3
"""How many times more time and memory a sanitizer build gets."""
_MOST_ATTEMPTS = 3
STACK_FIX = "start the judge from a shell in which `ulimit -Hs` is unlimited"


class NotCached(Exception):
    """A run would have had to be made within `Session.cached_only`."""


class Session:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.jobs = settings.jobs or usable_cores()
        self.notices: list[str] = []
        """What the user should know about how things ran."""
        self.stack_cap_bytes = stack_cap_bytes()
        self._gate = Gate(self.jobs)
        self._cached_only: set[int] = set()
        self._inline: set[int] = set()
        self._private: frozenset[str] = frozenset()
        self._commands: dict[tuple[str, Limits], tuple[Command, str]] = {}
        self._readable_rules = lru_cache(maxsize=64)(policy.readable_rules)
        with ExitStack() as opened:
            self.cache = self._open_cache(opened)
            opened.callback(self.cache.close)
            self._runs = runcache.RunCache(self.cache)
            opened.callback(self._runs.flush)
            self._disturbances = Disturbances(self.cache.work)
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

    def stack_shortfall(self) -> str:
        """Says so if a program's stack cannot grow to the memory limit."""
        cap = self.stack_cap_bytes
        short = cap is not None and cap < max(self.settings.limits.memory_bytes, 1024 * MIB)
        return f"the stack is capped at {byte_size(cap or 0)}" if short else ""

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

    def user_snapshots(self, language: Language) -> list[Snapshot]:
        """Of what judge.yaml lets it read. The toolchain need not be here."""
        return user_snapshots(language, self.cache, self._private)

    def expect_builds(self, programs: Iterable[Program]) -> None:
        self._builder.expect(programs)

    def build(self, program: Program, *, keep: bool = True) -> Build:
        """Raises MissingToolchain, or MachineError if the toolchain is broken.

        Unless `keep`, the build lasts only as long as the returned object.
        """
        return self._builder.build(program, keep)

    def refresh(self) -> None:
        """Take note of libraries and toolchains that have changed since they were first used."""
        self._runs.flush()
        self._builder.refresh()

    def run(self, build: Build, invocation: Invocation, *, cached: bool = True) -> Run:
        """Unless `cached`, the cache is neither read nor written."""

        def once() -> list[Run]:
            with self.launchers(1, invocation.limits.memory_bytes) as (launcher,):
                if not (invocation.files or invocation.collect or _working_files(build)):
                    command = self.command(build, invocation)
                    return [self._explained(build, launcher.run(command, invocation.stdin))]
                with self.staged(build, invocation) as (command, finish):
                    return [finish(launcher.run(command, invocation.stdin))]

        return self.attempt([(build, invocation)], once, cached=cached)[0]

    def attempt(
        self,
        calls: Sequence[tuple[Build, Invocation]],
        once: Callable[[], list[Run]],
        *,
        cached: bool,
        variant: object = None,
    ) -> list[Run]:
        """The runs of `calls`, from the cache or made by `once`. `variant` joins the key."""
        if not cached:
            self._refuse_if_cached_only()
            return self._undisturbed(once)[0]
        inputs = [each for _, call in calls for each in (call.stdin, *call.files.values())]
        versions = list(map(data.version, inputs))
        key = self._key(calls, variant)
        if not self.settings.fresh and (runs := self._runs.recall(key)):
            return runs
        self._refuse_if_cached_only()
        runs, undisturbed = self._undisturbed(once)
        if undisturbed and versions == list(map(data.version, inputs)):
            self._runs.remember(key, runs, [s for build, _ in calls for s in build.snapshots])
        return runs

    def _undisturbed(self, once: Callable[[], list[Run]]) -> tuple[list[Run], bool]:
        """Runs that the machine may have spoilt are made again, alone. Says if that helped."""
        try:
            runs = once()
        except LauncherDied:
            runs = once()
        for attempt in itertools.count(1):
            causes = [self._disturbances.of(run) for run in runs]
            # Another attempt at a time-out is a long wait, and one at a kill is not.
            if not any(causes) or attempt == (2 if Stop.STARVED in causes else _MOST_ATTEMPTS):
                break
            with self.alone():
                self._disturbances.start_over()
                runs = once()
        for at, cause in enumerate(causes):
            # In an interaction, waiting for the peer counts as starving, whoever is to blame.
            waiting = cause is Stop.STARVED and len(runs) > 1
            if cause and not waiting and self._disturbances.is_the_machines(cause, runs[at]):
                runs[at] = replace(runs[at], stop=cause)
        return runs, not any(causes)

    def last_run(self, build: Build, invocation: Invocation) -> Run | None:
        """The one in the cache, even under `--fresh`."""
        runs = self._runs.recall(self._key([(build, invocation)], None))
        return runs[0] if runs else None

    def _key(self, calls: Sequence[tuple[Build, Invocation]], variant: object) -> str:
        keys = [runcache.run_key(self._base_command(b, call.limits)[1], call) for b, call in calls]
        return data.fingerprint(keys, variant)

    def command(self, build: Build, invocation: Invocation) -> Command:
        command = self._base_command(build, invocation.limits)[0]
        return replace(command, argv=command.argv + invocation.args) if invocation.args else command

    @contextmanager
    def staged(
        self, build: Build, invocation: Invocation
    ) -> Iterator[tuple[Command, Callable[[Run], Run]]]:
        """The command in a folder with its files, and a function that completes its run."""
        work, command = self.cache.work, self.command(build, invocation)
        home = build.program.home
        files = _working_files(build) | {
            posixpath.join(home, name): content for name, content in invocation.files.items()
        }
        with work.staged(files, link=bool(self.runner.landlock_abi)) as (root, linked):
            (folder := root / home).mkdir(parents=True, exist_ok=True)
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
        pattern, program = build.language.out_of_memory.encode(), build.program
        out_of_heap = bool(run.status and pattern and re.search(pattern, run.stderr))
        home = re.escape(os.fsencode(program.home + "/"))
        stderr = re.sub(folders + b"(?:" + home + b")?", b"", run.stderr)
        built, typed = map(os.fsencode, (program.from_home(program.sources[0]), build.entry_name))
        return replace(run, stderr=stderr.replace(built, typed), out_of_heap=out_of_heap)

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
        home = str(build.folder / build.program.home)
        paths = {"source": sources[0], "binary": f"{home}/{template.BINARY}", "build": home}
        paths["main_class"] = build.main_class
        command = Command(
            template.fill_argv(language.run, language, toolchain, limits, paths, sources),
            template.fill_env(language, toolchain, limits, paths, home="."),
            limits,
            limits.clock_s,
            self._rules(toolchain),
            own_rules=tuple(f"r{path}" for path in (folder, *build.program.absolute_files)),
            drops_byte_order_mark=language.drops_byte_order_mark,
        )
        how = (language.run[1:], language.out_of_memory, build.main_class, limits.time_s)
        machine = (self.runner.kind, self.sandbox, self.stack_cap_bytes)
        context = data.fingerprint(__version__, build.key, how, machine)
        if len(commands) > 256:
            commands.clear()
        commands[slot] = command, context
        return command, context

    def _rules(self, toolchain: Toolchain) -> tuple[str, ...]:
        if not self.runner.landlock_abi:
            return ()
        paths = (*policy.SYSTEM_READABLE, *toolchain.readable)
        private = self._private.union(*(snapshot.hidden for snapshot in toolchain.snapshots))
        return policy.SYSTEM_RULES + self._readable_rules(paths, private)

    def _compile(self, toolchain: Toolchain, lay_out: Callable[[], Command]) -> Run:
        def once() -> list[Run]:
            command = replace(lay_out(), shared_rules=self._rules(toolchain))
            with self.launchers(1, command.limits.memory_bytes // 4) as (launcher,):
                return [launcher.run(command, b"")]

        return self._undisturbed(once)[0][0]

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
        if cap := self.stack_shortfall():
            self.notices.append(f"{cap}, so deep recursion may be RE; {STACK_FIX}")
        if self.settings.debug:
            self.notices.append(f"sanitizer builds get {DEBUG_ALLOWANCE}× the time and memory")


def _working_files(build: Build) -> dict[str, Data]:
    names = adapting.working_files(build.program, build.language)
    return {name: build.folder / name for name in names if build.folder}


@contextmanager
def _among(threads: set[int]) -> Iterator[None]:
    threads.add(get_ident())
    try:
        yield
    finally:
        threads.discard(get_ident())
