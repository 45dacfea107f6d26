"""Running a compiler in the sandbox, by the quickest way that gives the same result."""

import os
import re
import sys
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from judge import data
from judge.errors import MachineError
from judge.execute import adapting, precompiled_header, template
from judge.execute.background import begin
from judge.execute.builds import Build
from judge.execute.cache.store import Cache
from judge.execute.dispatch import Dispatcher
from judge.execute.launcher import Launcher
from judge.execute.precompiled_header import Opening
from judge.execute.run import Command, Run, Stop
from judge.execute.run_policy import RunPolicy
from judge.execute.sandbox_rules import SandboxRules
from judge.execute.warm import WarmStarts, is_clear
from judge.execute.workfolder import remove
from judge.model.settings import Settings

_LINKER_FAILED = rb"ld returned|linker command failed|ld: "
_NO_LINKER_HELPS = rb"undefined reference|multiple definition|cannot find -l"


class Compiler:
    def __init__(
        self,
        settings: Settings,
        cache: Cache,
        rules: SandboxRules,
        dispatcher: Dispatcher,
        warm: WarmStarts | None,
    ) -> None:
        self._settings, self._cache = settings, cache
        self._rules, self._dispatcher, self._warm = rules, dispatcher, warm
        self._dynamic: set[str] = set()
        """The toolchains that lack static libraries."""
        self.headers = precompiled_header.Headers(cache)

    def run(self, plan: Build, policy: RunPolicy) -> tuple[Path, Run | None]:
        """The folder of the build, and the compiler's run unless the language has none.

        It links statically, and dynamically if the linker refuses that.
        """
        identity = plan.toolchain.identity
        for flags in _static_ways(plan) if identity not in self._dynamic else ():
            folder, run = self._run_with_header(plan, policy, flags)
            if not (run and refused(run) and re.search(_LINKER_FAILED, run.stderr)):
                return folder, run
            remove(folder)
            if b"cannot find -l" in run.stderr:
                self._dynamic.add(identity)
            if re.search(_NO_LINKER_HELPS, run.stderr):
                break
        return self._run_with_header(plan, policy, ())

    def _run_with_header(
        self, plan: Build, policy: RunPolicy, flags: tuple[str, ...]
    ) -> tuple[Path, Run | None]:
        """Compiles with warnings, and with the precompiled header if there is one that suits."""
        warning = (*plan.language.warning_flags, *flags)
        if quick := self._run_precompiled(plan, policy, warning):
            folder, run = quick
            # A shortcut must never be the cause of a CE, nor show in a warning.
            if run and not refused(run) and precompiled_header.NAME.encode() not in run.stderr:
                return quick
            remove(folder)
            if refused(run):
                warning = flags
        folder, run = self._run_compiler(plan, policy, warning, None)
        if not (warning != flags and run and refused(run) and b"[-W" in run.stderr):
            return folder, run
        remove(folder)  # or the warnings that were asked for would bury the error
        return self._run_compiler(plan, policy, flags, None)

    def _run_precompiled(
        self, plan: Build, policy: RunPolicy, flags: tuple[str, ...]
    ) -> tuple[Path, Run | None] | None:
        """Compiles with a precompiled header; None if there is none to rely on."""
        opening = precompiled_header.opening_of(plan.program)
        if not (opening and is_gcc(plan)):
            return None
        key = header_key(plan, opening)
        header = self.headers.folder(key, partial(self.make_header, plan, opening, policy))
        if not header:
            return None
        # It has over 100 MB, so it is checked while the compiler runs.
        is_intact = begin(partial(self.headers.is_intact, key), inline=policy.inline)
        changed = replace(plan, program=opening.applied_to(plan.program))
        folder, run = self._run_compiler(changed, policy, (f"-I{header}", *flags), header)
        if is_intact():
            return folder, run
        remove(folder)
        return None

    def make_header(self, plan: Build, opening: Opening, policy: RunPolicy) -> Path | None:
        flags = (*precompiled_header.FLAGS, *plan.language.warning_flags)
        header = replace(plan, program=opening.program)
        folder, run = self._run_compiler(header, policy, flags, None)
        # With a warning it is not used, as that belongs among the program's own.
        clean = run and run.succeeded and not run.stderr
        if clean and (folder / template.BINARY).exists() and not plan.outdated:
            return precompiled_header.arrange(folder, folder / template.BINARY)
        remove(folder)
        return None

    def _run_compiler(
        self, plan: Build, policy: RunPolicy, flags: tuple[str, ...], header: Path | None
    ) -> tuple[Path, Run | None]:
        language, toolchain, limits = plan.language, plan.toolchain, self._settings.compile_limits
        program, folder = plan.program, self._cache.work.new_path()
        home = folder / program.home / ".home"

        def lay_out() -> None:
            remove(folder)
            for name, content in (
                adapting.support_files(program, language) | program.files
            ).items():
                data.write(content, folder / name)
            _make_executable(folder)

        if not language.compile and not language.syntax_check:
            lay_out()
            return folder, None
        names = map(program.from_home, adapting.compiler_sources(program, language))
        # A name that starts like a flag must not be taken for one.
        sources = [re.sub(r"^(?=[-@+])", "./", name) for name in names]
        paths = {"source": sources[0], "binary": template.BINARY, "build": "."}
        granted = (folder, *program.absolute_files, *([header] if header else []))
        own_rules = tuple(f"r{path}" for path in granted)
        if "{compiler_cache}" in "".join((*language.compile, *language.env.values())):
            paths["compiler_cache"] = str(self._cache.compiler_folder(toolchain.identity))
            own_rules += ("w" + paths["compiler_cache"],)
        words = language.compile or (language.run[0], *language.syntax_check)
        argv = template.fill_argv(words, language, toolchain, limits, paths, sources)
        if language.library_flag:
            argv += tuple(
                language.library_flag.replace("{library}", str(lib)) for lib in language.libraries
            )
        env = template.fill_env(language, toolchain, limits, paths, str(home))
        if crates := plan.crates:
            flags, own_rules = (*crates.flags, *flags), (*own_rules, f"r{crates.folder}")
            env += tuple(f"{name}={value}" for name, value in crates.env.items())
        command = Command(
            (argv[0], *flags, *argv[1:]),
            env,
            limits,
            clock_s=limits.time_s,
            shared_rules=self._rules.for_toolchain(toolchain),
            own_rules=own_rules,
            folder=str(home.parent),
            building=True,
        )

        def attempt(launchers: list[Launcher]) -> list[Run]:
            lay_out()
            home.mkdir(exist_ok=True)
            if self._warm and (quick := self._warm.syntax_check(command, toolchain.identity)):
                self._warm.note_server(quick, run := launchers[0].run(quick, b""))
                if is_clear(run):
                    return [run]
            return [launchers[0].run(command, b"")]

        try:
            (run,), _ = self._dispatcher.run(policy, 1, limits.memory_bytes // 4, attempt)
        except OSError as error:
            remove(folder)
            raise MachineError.of(error) from error
        remove(home)
        _make_executable(folder)
        return folder, run


def is_gcc(plan: Build) -> bool:
    return plan.toolchain.version.startswith("g++")


def header_key(plan: Build, opening: Opening) -> str:
    flags = (plan.language.compile[1:], plan.language.warning_flags)
    return data.fingerprint("header", plan.toolchain.identity, flags, opening.header)


def _static_ways(plan: Build) -> list[tuple[str, ...]]:
    """The flags to try for a static link, the quickest first."""
    flags = plan.language.static_flags
    if not flags or plan.sanitized or not _links_statically():
        return []
    # Gold takes half the time. It is trusted only where it has been tried.
    has_gold = os.uname().machine == "x86_64" and os.access("/usr/bin/ld.gold", os.X_OK)
    return [(*flags, "-fuse-ld=gold"), flags] if has_gold and is_gcc(plan) else [flags]


@cache
def _links_statically() -> bool:
    """macOS cannot, and before glibc 2.34 a static program that starts a thread may crash."""
    with suppress(ValueError, OSError):
        if found := re.match(r"glibc (\d+)\.(\d+)", os.confstr("CS_GNU_LIBC_VERSION") or ""):
            return (int(found[1]), int(found[2])) >= (2, 34)
    return sys.platform == "linux"


def refused(run: Run | None) -> bool:
    """Whether the compiler found fault with the program."""
    return bool(run and run.stop is Stop.FINISHED and run.status)


def _make_executable(folder: Path) -> None:
    """Makes every file executable, because the sandbox lets not even a linker change a mode."""
    for base, _, names in os.walk(folder):
        for path in (os.path.join(base, name) for name in names):
            if not os.path.islink(path):
                os.chmod(path, 0o755)
