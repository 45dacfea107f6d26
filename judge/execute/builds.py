"""Compiles programs in the sandbox, once for each content, toolchain and set of flags."""

import os
import re
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from judge import data
from judge.errors import MachineError
from judge.execute import adapting, precompiled_header, template
from judge.execute.background import begin
from judge.execute.cache.keys import build_key
from judge.execute.cache.snapshot import Snapshot
from judge.execute.cache.store import Cache
from judge.execute.dispatch import Dispatcher
from judge.execute.launcher import Launcher
from judge.execute.precompiled_header import Opening
from judge.execute.run import Command, Run, Stop, ending
from judge.execute.run_policy import RunPolicy
from judge.execute.sandbox_rules import SandboxRules
from judge.execute.toolchain import MissingToolchain, Toolchain, find_toolchain
from judge.execute.warm import WarmStarts, is_clear
from judge.execute.workfolder import remove, transient
from judge.languages import LANGUAGES, Language
from judge.languages.outline import ANY, outline_of
from judge.model.program import Program
from judge.model.settings import Settings

if TYPE_CHECKING:
    from judge.execute.crates import CrateBuilder, Crates, Request

_WHAT_CAN_BE_INCLUDED = (
    "note: a program may include any source that it names by a path, but no test data, dot file "
    "or other solution. To search a folder, write `libraries: [FOLDER]` in a judge.yaml above "
    "the problem"
)
_WHERE_CRATES_ARE = (
    "note: only a source in a Cargo project of your own gets crates, never a graded submission "
    "or a program in a package"
)
_LACKS_CRATE = r"E0463|(?:undeclared|unlinked|missing) crate"
_UNRESOLVED = r"\[E0(432|433|463)\]|CARGO_"
_LINKER_FAILED = rb"ld returned|linker command failed|ld: "
_NO_LINKER_HELPS = rb"undefined reference|multiple definition|cannot find -l"
_MOST_REMEMBERED = 512
_WARNING = rb"(?i)warning\b"
_WARNINGS_FILE = ".compiler-warnings"


class Build(Struct, frozen=True):
    """A program that is ready to run or, if `error` is set, one that did not compile."""

    program: Program
    language: Language
    toolchain: Toolchain
    key: str
    """The cache key. It is empty if the build is not kept, and then its runs are not cached."""
    snapshots: tuple[Snapshot, ...]
    """The state of all that it reads outside its own files and the toolchain's."""
    entry_name: str
    """What the user calls its entry file."""
    sanitized: bool
    folder: Path | None = None
    error: str = ""
    main_class: str = ""
    request: "Request | None" = None
    """The crates that it may use."""
    crates: "Crates | None" = None
    """Those crates, while it is compiled."""

    @property
    def warnings(self) -> str:
        """What the compiler warned of."""
        with suppress(OSError):
            if self.folder:
                return (self.folder / _WARNINGS_FILE).read_text("utf-8", "surrogateescape")
        return ""

    @property
    def outdated(self) -> bool:
        return any(snapshot.changed() for snapshot in self.snapshots)


class Builder:
    """Compiles programs, and finds the builds that the cache holds."""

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
        self._toolchains: dict[str, Toolchain | MissingToolchain] = {}
        self._builds: dict[str, Build] = {}
        self._dynamic: set[str] = set()
        """The toolchains that lack static libraries."""
        self._installed: dict[str, Snapshot] = {}
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._locks_lock = threading.Lock()
        self._headers = precompiled_header.Headers(cache)
        self._crate_builder: CrateBuilder | None = None

    def toolchain(self, name: str) -> Toolchain:
        if (language := self._settings.languages.get(name)) is None:
            fix = f"add it as languages.{name} in judge.yaml"
            raise MissingToolchain(f"the language {name} is not known", fix)
        with self._lock(name):
            if (found := self._toolchains.get(name)) is None:
                try:
                    found = find_toolchain(language, self._cache, self._rules.private)
                except MissingToolchain as error:
                    found = error
                self._toolchains[name] = found
        if isinstance(found, MissingToolchain):
            raise MissingToolchain(found.cause, found.fix)
        return found

    def expect(self, programs: Iterable[Program], policy: RunPolicy) -> None:
        """Announce builds to come, so that a precompiled header is made in time if it will pay."""
        wanting = [p for p in programs if p.language == "cpp"]
        if len(wanting) >= precompiled_header.PAYS_FROM_BUILDS:
            self._headers.expected = Counter(
                key
                for key, plan, _ in self._wanting_headers(wanting, policy)
                if not (plan.key and self._cache.unverified(plan.key))
            )

    def expect_edits(
        self, programs: Iterable[Program], policy: RunPolicy, jobs: int
    ) -> Callable[[], None]:
        """Starts on the headers that these programs lack, and returns a function that waits."""
        wanting = self._wanting_headers(programs, policy)
        missing = [each for each in wanting if self._headers.is_missing(each[0])]

        def make_all() -> None:
            for key, plan, opening in missing:
                self._headers.provide(key, partial(self._make_header, plan, opening, policy))

        # A single job goes to the verdict first.
        return begin(make_all, inline=jobs == 1 or not missing)

    def _wanting_headers(
        self, programs: Iterable[Program], policy: RunPolicy
    ) -> Iterator[tuple[str, Build, Opening]]:
        for program in programs:
            if opening := precompiled_header.opening_of(program):
                try:
                    plan = self._plan(program, policy)
                except MissingToolchain:
                    return
                if _is_gcc(plan):
                    yield _header_key(plan, opening), plan, opening

    def refresh(self) -> bool:
        """Forgets what was read from files that have changed since, and says if any has."""
        changed = False
        for name, found in list(self._toolchains.items()):
            if isinstance(found, MissingToolchain) or any(s.changed() for s in found.snapshots):
                self._toolchains.pop(name, None)
                changed |= isinstance(found, Toolchain)
        self._installed, self._builds, self._crate_builder = {}, {}, None
        return changed

    def build(self, program: Program, policy: RunPolicy) -> Build:
        plan = self._plan(program, policy)
        if program.refusal:
            return replace(plan, error=program.refusal)
        if not policy.keep_builds:
            return self._compile(plan, policy, transient)

        def keep_folder(made: Path) -> Path:
            return transient(made) if plan.outdated else self._cache.seal(plan.key, made)

        with self._lock(plan.key):
            if (build := self._builds.get(plan.key)) is None:
                folder = self._cache.sealed(plan.key)
                build = _ready(plan, folder) if folder else self._compile(plan, policy, keep_folder)
                self._remember(build)
            return build

    def _remember(self, build: Build) -> None:
        """Keeps the latest builds in memory. A data set may have a checker for each problem."""
        with self._locks_lock:
            self._builds[build.key] = build
            if len(self._builds) > _MOST_REMEMBERED:
                del self._builds[oldest := next(iter(self._builds))]
                self._locks.pop(oldest, None)

    def _lock(self, key: str) -> threading.RLock:
        with self._locks_lock:
            return self._locks[key]

    def _plan(self, program: Program, policy: RunPolicy) -> Build:
        toolchain = self.toolchain(program.language)
        language = self._settings.languages[program.language]
        if sanitized := bool(policy.debug and language.compile and language.debug_flags):
            language = replace(language, compile=(*language.compile, *language.debug_flags))
        language = adapting.with_standard(language, program)
        language = adapting.as_local(language) if program.local else language
        language = adapting.with_defines(language, program.defines)
        entry_name = program.from_home(program.sources[0])
        program = adapting.adapted(program, language)
        request = None
        if program.cargo and language.takes_crates:
            from judge.execute.crates import Request

            stores = tuple(self._snapshots_of(program.cargo.stores))
            request = Request(program.cargo, language, toolchain, stores)
        key, read = "", []
        if policy.keep_builds:
            read = [Snapshot(path, "granted", self._cache) for path in program.absolute_files]
            read += self._packages_used(program, language, toolchain)
            tools = request.key if request else toolchain.identity
            key = build_key(program, language, tools, read, self._rules.enforced)
        snapshots = (*toolchain.snapshots, *read)
        return Build(
            program, language, toolchain, key, snapshots, entry_name, sanitized, request=request
        )

    def _packages_used(
        self, program: Program, language: Language, toolchain: Toolchain
    ) -> list[Snapshot]:
        """Snapshots of the installed packages, if the program may import one.

        Their folders are large, so they are not scanned otherwise.
        """
        offered = {ANY}.union(*toolchain.installed.values())
        sources = (
            data.read(content)
            for name, content in program.files.items()
            if language.is_source(name) and toolchain.installed
        )
        names = (name for each in sources for name in outline_of(language.parser, each).packages())
        indirect = len(toolchain.snapshots) > len(toolchain.installed) or program.absolute_files
        if not indirect and offered.isdisjoint(names):
            return []
        return self._snapshots_of(toolchain.installed)

    def _snapshots_of(self, folders: Collection[str]) -> list[Snapshot]:
        """Snapshots of folders of installed packages, each scanned once."""
        with self._lock("installed"):
            known = self._installed
            for folder in set(folders) - known.keys():
                known[folder] = Snapshot(folder, "installed", self._cache)
            return [known[folder] for folder in folders]

    def _compile(
        self, plan: Build, policy: RunPolicy, keep_folder: Callable[[Path], Path]
    ) -> Build:
        policy.check()
        if plan.request:
            return self._compile_with_crates(plan, plan.request, policy, keep_folder)
        build = self._compile_sources(plan, policy, keep_folder)
        if plan.language.takes_crates and re.search(_LACKS_CRATE, build.error):
            return replace(build, error=f"{build.error}\n{_WHERE_CRATES_ARE}")
        return build

    def _compile_with_crates(
        self, plan: Build, request: "Request", policy: RunPolicy, keep: Callable[[Path], Path]
    ) -> Build:
        from judge.execute.crates import CrateBuilder, Unavailable

        with self._lock("crates"):
            parts = self._settings, self._cache, self._rules, self._dispatcher
            builder = self._crate_builder = self._crate_builder or CrateBuilder(*parts)
        try:
            crates = builder.crates(request, policy)
        except Unavailable:
            if alone := self._without_crates(plan, request, policy):
                return alone
            raise
        if crates.error:
            return self._without_crates(plan, request, policy) or replace(plan, error=crates.error)
        return self._compile_sources(replace(plan, crates=crates), policy, keep)

    def _without_crates(self, plan: Build, request: "Request", policy: RunPolicy) -> Build | None:
        """The build of a program that turns out to need nothing of its project."""
        if not request.project.only_adds_crates:
            return None
        alone = self.build(replace(plan.program, cargo=None), policy)
        return None if re.search(_UNRESOLVED, alone.error) else alone

    def _compile_sources(
        self, plan: Build, policy: RunPolicy, keep_folder: Callable[[Path], Path]
    ) -> Build:
        # A failure is never stored: the missing header may be installed by the next run.
        language, program = plan.language, plan.program
        needed = tuple(name for name in program.sources if name not in program.optional_sources)
        alone = replace(plan, program=replace(program, sources=needed))
        folder, run = self._run_linking(alone, policy)
        if program.optional_sources and _refused(run):
            remove(folder)
            folder, run = self._run_linking(plan, policy)
        home = folder / program.home
        made = language.run[0] != "{binary}" or _is_program(home / template.BINARY)
        if run is None or (run.succeeded and made):
            if run and re.search(_WARNING, run.stderr):
                data.write(data.encode(_words(run, folder, home)), folder / _WARNINGS_FILE)
            return _ready(plan, keep_folder(folder))
        remove(folder)
        if run.spoilt:
            raise MachineError(f"the compiler {ending(run)}")
        words = _words(run, folder, home)
        if run.succeeded:
            words = f"the compiler left no program at {{binary}}\n{words}".strip()
        elif "No such file" in words:
            words += f"\n{_WHAT_CAN_BE_INCLUDED}"
        elif run.exceeded or not words:
            words = f"the compiler {ending(run)}\n{words}".strip()
        if run.stop is Stop.FINISHED:
            self._check_toolchain(plan, policy, words)
        return replace(plan, error=words)

    def _run_linking(self, plan: Build, policy: RunPolicy) -> tuple[Path, Run | None]:
        """Compiles for static linking, and for dynamic linking if the linker refuses that."""
        identity = plan.toolchain.identity
        for flags in _static_ways(plan) if identity not in self._dynamic else ():
            folder, run = self._run_with_header(plan, policy, flags)
            if not (run and _refused(run) and re.search(_LINKER_FAILED, run.stderr)):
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
            if run and not _refused(run) and precompiled_header.NAME.encode() not in run.stderr:
                return quick
            remove(folder)
            if _refused(run):
                warning = flags
        folder, run = self._run_compiler(plan, policy, warning, None)
        if not (warning != flags and run and _refused(run) and b"[-W" in run.stderr):
            return folder, run
        remove(folder)  # or the warnings that were asked for would bury the error
        return self._run_compiler(plan, policy, flags, None)

    def _run_precompiled(
        self, plan: Build, policy: RunPolicy, flags: tuple[str, ...]
    ) -> tuple[Path, Run | None] | None:
        """Compiles with a precompiled header; None if there is none to rely on."""
        opening = precompiled_header.opening_of(plan.program)
        if not (opening and _is_gcc(plan)):
            return None
        key = _header_key(plan, opening)
        header = self._headers.folder(key, partial(self._make_header, plan, opening, policy))
        if not header:
            return None
        # It has over 100 MB, so it is checked while the compiler runs.
        is_intact = begin(partial(self._headers.is_intact, key), inline=policy.inline)
        changed = replace(plan, program=opening.applied_to(plan.program))
        folder, run = self._run_compiler(changed, policy, (f"-I{header}", *flags), header)
        if is_intact():
            return folder, run
        remove(folder)
        return None

    def _check_toolchain(self, plan: Build, policy: RunPolicy, words: str) -> None:
        """Raises if the toolchain cannot build even a program that is known to be right."""
        language, built_in = plan.language, LANGUAGES.get(plan.language.name)
        if built_in is None or self._settings.languages[language.name].compile != built_in.compile:
            return
        if not language.hello or plan.program.name == hello(language).name:
            return
        if self.build(hello(language), replace(policy, keep_builds=True)).error:
            cause = f"the {language.name} toolchain cannot build even a one-line program:\n{words}"
            raise MachineError(cause, "`judge doctor` tests it; see `languages` in judge.yaml")

    def _make_header(self, plan: Build, opening: Opening, policy: RunPolicy) -> Path | None:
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


def hello(language: Language) -> Program:
    """The language's self-test program."""
    entry = "hello" + language.extensions[0]
    return Program("the self-test", language.name, {entry: language.hello.encode()}, (entry,))


def _words(run: Run, folder: Path, home: Path) -> str:
    """What a compiler printed, with the user's names for the files."""
    words = (run.stderr + data.head(run.stdout, 1 << 15)).decode(errors="surrogateescape")
    return words.replace(f"{home}/", "").replace(f"{folder}/", "").strip()


def _ready(plan: Build, folder: Path) -> Build:
    program = plan.program
    main_class = program.main_class or ""
    if not main_class and "{main_class}" in plan.language.run:
        from judge.execute import jvm

        is_grader = bool(program.called)
        main_class = jvm.main_class(folder / program.home, program.sources[0], only=is_grader)
    return replace(plan, folder=folder, main_class=main_class)


def _is_gcc(plan: Build) -> bool:
    return plan.toolchain.version.startswith("g++")


def _header_key(plan: Build, opening: Opening) -> str:
    flags = (plan.language.compile[1:], plan.language.warning_flags)
    return data.fingerprint("header", plan.toolchain.identity, flags, opening.header)


def _static_ways(plan: Build) -> list[tuple[str, ...]]:
    """The flags to try for a static link, the quickest first."""
    flags = plan.language.static_flags
    if not flags or plan.sanitized or not _links_statically():
        return []
    # Gold takes half the time. It is trusted only where it has been tried.
    has_gold = os.uname().machine == "x86_64" and os.access("/usr/bin/ld.gold", os.X_OK)
    return [(*flags, "-fuse-ld=gold"), flags] if has_gold and _is_gcc(plan) else [flags]


@cache
def _links_statically() -> bool:
    """macOS cannot, and before glibc 2.34 a static program that starts a thread may crash."""
    with suppress(ValueError, OSError):
        if found := re.match(r"glibc (\d+)\.(\d+)", os.confstr("CS_GNU_LIBC_VERSION") or ""):
            return (int(found[1]), int(found[2])) >= (2, 34)
    return sys.platform == "linux"


def _refused(run: Run | None) -> bool:
    """Whether the compiler found fault with the program."""
    return bool(run and run.stop is Stop.FINISHED and run.status)


def _is_program(path: Path) -> bool:
    elf_script_or_mach_o = (b"\x7fELF", b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
    return path.is_file() and data.head(path, 4).startswith(elf_script_or_mach_o)


def _make_executable(folder: Path) -> None:
    """Makes every file executable, because the sandbox lets not even a linker change a mode."""
    for base, _, names in os.walk(folder):
        for path in (os.path.join(base, name) for name in names):
            if not os.path.islink(path):
                os.chmod(path, 0o755)
