"""Builds programs, once for each content, toolchain and set of flags."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from judge import data
from judge.errors import MachineError
from judge.execute import adapting, precompiled_header, template
from judge.execute.background import begin
from judge.execute.builds import WARNINGS_FILE, Build
from judge.execute.cache.keys import build_key
from judge.execute.cache.snapshot import Snapshot
from judge.execute.cache.store import Cache
from judge.execute.compiler import Compiler, header_key, is_gcc, refused
from judge.execute.dispatch import Dispatcher
from judge.execute.precompiled_header import Opening
from judge.execute.run import Run, Stop, ending
from judge.execute.run_policy import RunPolicy
from judge.execute.sandbox_rules import SandboxRules
from judge.execute.toolchain import MissingToolchain, Toolchain, find_toolchain
from judge.execute.warm import WarmStarts
from judge.execute.workfolder import remove, transient
from judge.languages import LANGUAGES, Language
from judge.languages.outline import ANY, outline_of
from judge.model.program import Program
from judge.model.settings import Settings

if TYPE_CHECKING:
    from judge.execute.crates import CrateBuilder, Request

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
_MOST_REMEMBERED = 512
_WARNING = rb"(?i)warning\b"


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
        self._rules, self._dispatcher = rules, dispatcher
        self._toolchains: dict[str, Toolchain | MissingToolchain] = {}
        self._builds: dict[str, Build] = {}
        self._installed: dict[str, Snapshot] = {}
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._locks_lock = threading.Lock()
        self._compiler = Compiler(settings, cache, rules, dispatcher, warm)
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
            self._compiler.headers.expected = Counter(
                key
                for key, plan, _ in self._wanting_headers(wanting, policy)
                if not (plan.key and self._cache.unverified(plan.key))
            )

    def expect_edits(
        self, programs: Iterable[Program], policy: RunPolicy, jobs: int
    ) -> Callable[[], None]:
        """Starts on the headers that these programs lack, and returns a function that waits."""
        wanting = self._wanting_headers(programs, policy)
        missing = [each for each in wanting if self._compiler.headers.is_missing(each[0])]

        def make_all() -> None:
            for key, plan, opening in missing:
                self._compiler.headers.provide(
                    key, partial(self._compiler.make_header, plan, opening, policy)
                )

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
                if is_gcc(plan):
                    yield header_key(plan, opening), plan, opening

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
        names = (name for each in sources for name in _packages_in(language.parser, each))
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
        folder, run = self._compiler.run(alone, policy)
        if program.optional_sources and refused(run):
            remove(folder)
            folder, run = self._compiler.run(plan, policy)
        if program.older_standard and refused(run):
            older = replace(program, standard=program.older_standard)
            retry = replace(plan, language=adapting.with_standard(language, older))
            spare, again = self._compiler.run(retry, policy)
            if not refused(again):  # or else the first errors are shown
                folder, run, spare = spare, again, folder
            remove(spare)
        home = folder / program.home
        made = language.run[0] != "{binary}" or _is_program(home / template.BINARY)
        if run is None or (run.succeeded and made):
            if run and re.search(_WARNING, run.stderr):
                data.write(data.encode(_words(run, folder, home)), folder / WARNINGS_FILE)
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


@lru_cache(maxsize=64)
def _packages_in(parser: str, source: bytes) -> frozenset[str]:
    """A checker's build is looked up for each case, and testlib.h takes milliseconds to scan."""
    return frozenset(outline_of(parser, source).packages())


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


def _is_program(path: Path) -> bool:
    elf_script_or_mach_o = (b"\x7fELF", b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
    return path.is_file() and data.head(path, 4).startswith(elf_script_or_mach_o)
