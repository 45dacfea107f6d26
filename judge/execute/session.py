"""The one way to build and run a program. A session may be used from many threads."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from msgspec.structs import replace

from judge import data
from judge.errors import MachineError
from judge.execute import adapting, template, warm
from judge.execute.builder import Builder, hello
from judge.execute.builds import Build
from judge.execute.cache import keys
from judge.execute.cache.runs import RunCache
from judge.execute.cache.snapshot import Snapshot
from judge.execute.cache.store import Cache
from judge.execute.diagnosis import diagnosed, signs_for
from judge.execute.dispatch import Attempt, Dispatcher
from judge.execute.disturbance import stack_cap_bytes
from judge.execute.launcher import Launcher
from judge.execute.parallel import Gate, map_parallel, usable_cores
from judge.execute.run import Command, Invocation, Run, ending
from judge.execute.run_policy import NotCached, RunPolicy
from judge.execute.runner import Runner
from judge.execute.sandbox_rules import SandboxRules
from judge.execute.toolchain import Toolchain, user_snapshots
from judge.languages import Language
from judge.model.program import MIB, Data, Limits, Program
from judge.model.settings import Settings
from judge.text import byte_size

T = TypeVar("T")
R = TypeVar("R")

DEBUG_ALLOWANCE = 3
"""How many times more time and memory a sanitizer build gets."""


class Session:
    """A cache, a pool of launchers and a run policy. `using` gives it another policy."""

    def __init__(self, settings: Settings, gate: Gate | None = None) -> None:
        """Opens the cache and the runner. Sessions that share a `gate` share its jobs."""
        self.settings, self.policy = settings, RunPolicy()
        gate = gate or Gate(settings.jobs or usable_cores())
        self.jobs = gate.jobs
        self._notices: list[str] = []
        self._stack_cap_bytes = stack_cap_bytes()
        self._commands: dict[tuple[object, ...], tuple[Command, str]] = {}
        with ExitStack() as opened:
            self.cache = self._open_cache(opened)
            opened.callback(self.cache.close)
            self._runs = RunCache(self.cache)
            opened.callback(self._runs.flush)
            self.runner = Runner(settings, self.cache)
            opened.callback(self.runner.close)
            self._check_protection()
            self._opened = opened.pop_all()
        self.dispatcher = Dispatcher(self.runner, gate, self.cache.work)
        self._rules = SandboxRules(self.sandbox)
        self.hide((*settings.private_paths, self.cache.root, Path.home()))
        can_fork = settings.warm_starts and self.runner.can_start_warm
        self._warm = warm.WarmStarts(self.cache.root, self.cache.work.path) if can_fork else None
        self._builder = Builder(settings, self.cache, self._rules, self.dispatcher, self._warm)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def using(self, **changes: Any) -> Self:
        """This session, with these changes to its `RunPolicy`."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, policy=replace(self.policy, **changes))
        return other

    @property
    def uncached(self) -> Self:
        return self if self.policy.cache == "skip" else self.using(cache="skip")

    def if_cached(self, work: Callable[[Self], T]) -> T | None:
        """The result of `work`, or None as soon as it would have to start a program."""
        try:
            return work(self.using(cached_only=True))
        except NotCached:
            return None

    @property
    def sandbox(self) -> str:
        return self.runner.sandbox

    @property
    def notices(self) -> list[str]:
        """What the user should know about how things ran."""
        allowance = f"sanitizer builds get {DEBUG_ALLOWANCE}× the time and memory"
        return self._notices + [allowance] * self.policy.debug

    def stack_shortfall(self) -> str:
        """A warning if a program's stack cannot grow to the memory limit, or else ""."""
        cap = self._stack_cap_bytes
        short = cap is not None and cap < max(self.settings.limits.memory_bytes, 1024 * MIB)
        return f"the stack is capped at {byte_size(cap or 0)}" if short else ""

    def hide(self, paths: Iterable[Path]) -> None:
        """Keep these from every program from now on, wherever they lie."""
        self._rules.hide(paths)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """`function` of each item, `jobs` at a time. `items` may be lazy."""
        return map_parallel(function, items, 1 if self.policy.inline else self.jobs)

    def toolchain(self, language: str) -> Toolchain:
        """The language's toolchain. Raises MissingToolchain if it is not on this machine."""
        return self._builder.toolchain(language)

    def user_snapshots(self, language: Language) -> list[Snapshot]:
        """Snapshots of what judge.yaml lets the language read. It needs no toolchain."""
        return user_snapshots(language, self.cache, self._rules.private)

    def expect_builds(self, programs: Iterable[Program]) -> None:
        self._builder.expect(programs, self.policy)

    def expect_edits(self, programs: Iterable[Program]) -> Callable[[], object]:
        """Starts on what makes later builds of these programs quick. Call the result to wait."""
        return self._builder.expect_edits(programs, self.policy, self.jobs)

    def build(self, program: Program) -> Build:
        """Compiles a program, or finds its build in the cache.

        Raises MissingToolchain, or MachineError if the toolchain is broken.
        """
        return self._builder.build(program, self.policy)

    def self_test(self, language: Language) -> str:
        """What goes wrong when its `hello` program is built and run; nothing if all is well."""
        build = self.using(keep_builds=False).build(hello(language))
        if build.error:
            return f"the self-test does not compile: {build.error[:400]}"
        run = self.run(build, Invocation(b"", Limits(time_s=20, memory_bytes=512 * MIB)))
        if run.succeeded and data.head(run.stdout, 100).strip() == b"42":
            return ""
        trouble = "did not print 42" if run.succeeded else ending(run)
        said = run.stderr[-400:].decode(errors="replace").strip()
        return f"the self-test {trouble}\n{said}".strip()

    def refresh(self) -> bool:
        """Takes note of libraries that have changed since they were read, and says if any has."""
        return self._builder.refresh()

    def run(
        self, build: Build, invocation: Invocation, accept: Callable[[Run], bool] | None = None
    ) -> Run:
        """Runs a program. With `accept`, it may be started warm.

        A warm run stands only if it is well within the limits and `accept` holds of it. Otherwise
        the program is run again the usual way.
        """
        policy, memory_bytes = self.policy, invocation.limits.memory_bytes
        statuses = (0, *invocation.verdict_statuses)
        if policy.warm != "checked":
            accept = (lambda run: run.status in statuses) if policy.warm == "trust" else None
        if not (self._warm and self._warm.concerns(build)) or policy.alone:
            accept = None
        jury = bool(invocation.verdict_statuses)

        def stands(run: Run) -> bool:
            return bool(accept and warm.is_clear(run, (*statuses, warm.RAISED)) and accept(run))

        def make() -> tuple[list[Run], bool]:
            policy.check()
            usual = self.command(build, invocation)
            if accept and self._warm and (command := self._warm.command(build, usual, jury)):
                attempt = partial(self._attempt, build, invocation, command)
                (run,) = self.dispatcher.once(policy, 1, memory_bytes, attempt)
                run = replace(run, limits=usual.limits)
                self._warm.note(build, command, run, stood := stands(run))
                if stood:
                    return [run], True
            attempt = partial(self._attempt, build, invocation, usual)
            runs, undisturbed = self.dispatcher.run(policy, 1, memory_bytes, attempt)
            if accept and self._warm:
                self._warm.note(build, None, runs[0], warm.is_short(runs[0]) and stands(runs[0]))
            return runs, undisturbed

        return self._cached([(build, invocation)], None, make, stands)[0]

    def run_queue(self, build: Build, invocations: Sequence[Invocation]) -> list[Run]:
        """The runs of the first few invocations, which one launcher makes in a row; maybe none.

        It is for quick runs. The judge's own work on them costs a fifth as much when it is done
        for many at a time. They must differ only in their input.
        """
        policy, first = self.policy, invocations[0]
        may_be_warm = self._warm and self._warm.concerns(build)
        needs_folder = first.files or first.collect or _working_files(build)
        if may_be_warm or needs_folder or policy.deadline or self.runner.kind != "native":
            return []
        inputs, run_keys = [call.stdin for call in invocations], []
        versions = list(map(data.version, inputs))
        if build.key and policy.cache != "skip":
            run_keys = [self._key([(build, call)], None) for call in invocations]
        for at, key in enumerate(run_keys if policy.cache == "use" else ()):
            if self._runs.recall(key):
                del inputs[at:]
                break
        if not inputs:
            return []
        command, memory_bytes = self.command(build, first), first.limits.memory_bytes
        made = self.dispatcher.once(
            policy, 1, memory_bytes, lambda lent: lent[0].run_queue(command, inputs)
        )
        runs = []
        for at, run in enumerate(made):
            attempt = partial(self._attempt, build, invocations[at], command)
            settled, undisturbed = self.dispatcher.settle(
                policy, [self._explained(build, run)], memory_bytes, attempt
            )
            if run_keys and undisturbed and versions[at] == data.version(inputs[at]):
                self._runs.remember(run_keys[at], settled, build.snapshots)
            runs += settled
        return runs

    def run_together(
        self, calls: Sequence[tuple[Build, Invocation]], attempt: Attempt, variant: object
    ) -> list[Run]:
        """Makes the runs of `calls` with `attempt`, unless they are cached. `variant` is keyed."""
        memory_bytes = sum(call.limits.memory_bytes for _, call in calls)
        make = partial(self.dispatcher.run, self.policy, len(calls), memory_bytes, attempt)
        return self._cached(calls, variant, make, lambda _: False)

    def _attempt(
        self, build: Build, invocation: Invocation, command: Command, launchers: list[Launcher]
    ) -> list[Run]:
        if not (invocation.files or invocation.collect or _working_files(build)):
            return [self._explained(build, launchers[0].run(command, invocation.stdin))]
        with self.staged(build, invocation, command) as (placed, finish):
            return [finish(launchers[0].run(placed, invocation.stdin))]

    def _cached(
        self,
        calls: Sequence[tuple[Build, Invocation]],
        variant: object,
        make: Callable[[], tuple[list[Run], bool]],
        stands: Callable[[Run], bool],
    ) -> list[Run]:
        """The cached runs, or else those of `make`. A warm one must still stand."""
        if self.policy.cache == "skip" or not all(build.key for build, _ in calls):
            return make()[0]
        inputs = [each for _, call in calls for each in (call.stdin, *call.files.values())]
        versions = list(map(data.version, inputs))
        key = self._key(calls, variant)
        known = self._runs.recall(key) if self.policy.cache == "use" else None
        if known and (not known[0].warm or stands(known[0])):
            return known
        runs, undisturbed = make()
        if undisturbed and versions == list(map(data.version, inputs)):
            self._runs.remember(key, runs, [s for build, _ in calls for s in build.snapshots])
        return runs

    def last_run(self, build: Build, invocation: Invocation) -> Run | None:
        """The cached run of this invocation, whatever the policy."""
        runs = self._runs.recall(self._key([(build, invocation)], None))
        return runs[0] if runs else None

    def command(self, build: Build, invocation: Invocation) -> Command:
        command = self._base_command(build, invocation.limits)[0]
        if not (invocation.args or invocation.signs):
            return command
        argv, signs = command.argv + invocation.args, command.signs + invocation.signs
        return replace(command, argv=argv, signs=signs)

    @contextmanager
    def staged(
        self, build: Build, invocation: Invocation, command: Command | None = None
    ) -> Iterator[tuple[Command, Callable[[Run], Run]]]:
        """The command in a folder with its files, and a function that completes its run."""
        work, home = self.cache.work, build.program.home
        command = command or self.command(build, invocation)
        files = _working_files(build) | {
            posixpath.join(home, name): content for name, content in invocation.files.items()
        }
        with work.staged(files, link=self._rules.enforced) as (root, linked):
            (folder := root / home).mkdir(parents=True, exist_ok=True)
            own_rules = (*command.own_rules, *(f"r{path}" for path in linked))

            def finish(run: Run) -> Run:
                run = self._explained(build, run)
                if invocation.collect:
                    return replace(run, files=work.collect(folder, invocation.collect))
                return replace(run, left_files=run.stdout == b"" and _has_more(root, files))

            yield replace(command, folder=str(folder), own_rules=own_rules), finish

    def _key(self, calls: Sequence[tuple[Build, Invocation]], variant: object) -> str:
        return keys.run_key([(self._base_command(b, c.limits)[1], c) for b, c in calls], variant)

    def _explained(self, build: Build, run: Run) -> Run:
        """The run with the user's file names in its tracebacks, and the cause of a failure."""
        if run.status and build.folder and not build.folder.exists():
            raise MachineError("the cache was emptied during the run", "run it again")
        run, program = diagnosed(build, run, self._stack_cap_bytes), build.program
        if not run.stderr:
            return run
        folders = re.escape(os.fsencode(self.cache.root)) + rb"/(?:builds/\w+/files|work/\w+/\d+)/"
        home = re.escape(os.fsencode(program.home + "/"))
        stderr = re.sub(folders + b"(?:" + home + b")?", b"", run.stderr)
        built, typed = map(os.fsencode, (program.from_home(program.sources[0]), build.entry_name))
        return replace(run, stderr=stderr.replace(built, typed))

    def _base_command(self, build: Build, limits: Limits) -> tuple[Command, str]:
        """The command without arguments, and what stands for it in a cache key."""
        slot = (str(build.folder), build.key, build.main_class, limits, self._rules.private)
        if known := self._commands.get(slot):
            return known
        if build.folder is None:
            raise ValueError(f"{build.program.name} did not compile, so it cannot run")
        language, toolchain, folder = build.language, build.toolchain, str(build.folder)
        allowance = DEBUG_ALLOWANCE if build.sanitized else 1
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
            self._rules.for_toolchain(toolchain),
            own_rules=tuple(f"r{path}" for path in (folder, *build.program.absolute_files)),
            drops_byte_order_mark=language.drops_byte_order_mark,
            signs=signs_for(build, self._stack_cap_bytes),
        )
        machine = (self.runner.kind, self.sandbox, self._stack_cap_bytes)
        key = keys.command_key(build.key, language, build.main_class, command.signs, machine)
        found = command, key
        if len(self._commands) > 256:
            self._commands.clear()
        self._commands[slot] = found
        return found

    def _open_cache(self, opened: ExitStack) -> Cache:
        try:
            return Cache(self.settings.cache_folder)
        except OSError as error:
            import tempfile

            self._notices.append(
                f"the cache folder {self.settings.cache_folder} cannot be used ({error.strerror}), "
                "so nothing is kept; set JUDGE_CACHE_DIR to another"
            )
            return Cache(Path(opened.enter_context(tempfile.TemporaryDirectory(prefix="judge-"))))

    def _check_protection(self) -> None:
        runner = self.runner
        if self.sandbox == "none" and self.settings.sandbox == "required":
            fix = "`judge doctor` says what is missing; `sandbox: auto` runs without one"
            raise MachineError(f"a sandbox is required, but {runner.shortfall}", fix)
        if self.sandbox == "none" and self.settings.sandbox == "auto":
            self._notices.append(f"programs run without a sandbox, because {runner.shortfall}")


def _has_more(folder: Path, given: dict[str, Data]) -> bool:
    return sum(len(names) for _, _, names in os.walk(folder)) > len(given)


def _working_files(build: Build) -> dict[str, Data]:
    names = adapting.working_files(build.program, build.language)
    return {name: build.folder / name for name in names if build.folder}
