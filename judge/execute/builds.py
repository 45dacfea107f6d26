"""Program -> Build: compiling in the sandbox, once for each content, toolchain and flags."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge import data
from judge.errors import MachineError
from judge.execute import jvm, precompiled, template
from judge.execute.cache import Cache
from judge.execute.describe import ending
from judge.execute.run import Command, Run, Stop
from judge.execute.toolchain import MissingToolchain, Toolchain, find_toolchain
from judge.execute.workfolder import remove, transient
from judge.languages import LANGUAGES, Language
from judge.model.program import Data, Program
from judge.model.settings import Settings

_WHAT_CAN_BE_INCLUDED = (
    "note: a program may use the headers beside and below it, but no other solution. For a "
    "folder elsewhere, write `libraries: [FOLDER]` in a judge.yaml above the problem"
)


class Build(Struct, frozen=True):
    """A program that is ready to run or, if `error` is set, one that did not compile."""

    program: Program
    language: Language
    toolchain: Toolchain
    key: str
    folder: Path | None = None
    error: str = ""
    main_class: str = ""


class Builder:
    def __init__(
        self,
        settings: Settings,
        cache: Cache,
        private: Callable[[], frozenset[str]],
        execute: Callable[[Command, Sequence[str]], Run],
        before_compiling: Callable[[], None],
    ) -> None:
        """`execute` runs a command that may read the given paths."""
        self._before_compiling = before_compiling
        self._settings, self._cache = settings, cache
        self._private, self._execute = private, execute
        self._toolchains: dict[str, Toolchain | MissingToolchain] = {}
        self._builds: dict[str, Build] = {}
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._locks_lock = threading.Lock()
        self._headers = precompiled.Headers(cache)

    def toolchain(self, name: str) -> Toolchain:
        if (language := self._settings.languages.get(name)) is None:
            fix = f"add it as languages.{name} in judge.yaml"
            raise MissingToolchain(f"the language {name} is not known", fix)
        with self._lock(name):
            if name not in self._toolchains:
                try:
                    self._toolchains[name] = find_toolchain(language, self._cache, self._private())
                except MissingToolchain as error:
                    self._toolchains[name] = error
        if isinstance(found := self._toolchains[name], MissingToolchain):
            raise MissingToolchain(found.cause, found.fix)
        return found

    def expect(self, programs: Iterable[Program]) -> None:
        """Announce builds to come, so that a precompiled header is made in time if it will pay."""
        wanting = [p for p in programs if precompiled.is_wanted(p)]
        if len(wanting) >= precompiled.PAYS_FROM_BUILDS:
            try:
                plans = [self._plan(program) for program in wanting]
            except MissingToolchain:
                return
            self._headers.expected = sum(self._cache.sealed(plan.key) is None for plan in plans)

    def build(self, program: Program, keep: bool) -> Build:
        plan = self._plan(program)
        if not keep:
            return self._compile(plan, transient)
        with self._lock(plan.key):
            if plan.key not in self._builds:
                folder = self._cache.sealed(plan.key)
                self._builds[plan.key] = (
                    _ready(plan, folder)
                    if folder
                    else self._compile(plan, lambda made: self._cache.seal(plan.key, made))
                )
            return self._builds[plan.key]

    def _lock(self, key: str) -> threading.RLock:
        with self._locks_lock:
            return self._locks[key]

    def _plan(self, program: Program) -> Build:
        toolchain = self.toolchain(program.language)
        language = self._settings.languages[program.language]
        if self._settings.debug and language.compile:
            language = replace(language, compile=(*language.compile, *language.debug_flags))
        program = _renamed(program, language)
        key = data.fingerprint(
            toolchain.identity,
            (
                language.compile[1:],
                language.syntax_check,
                language.env,
                self._settings.sandbox == "off",
            ),
            [(name, data.digest(content)) for name, content in sorted(program.files.items())],
            program.sources,
            language.support_files,
        )
        return Build(program, language, toolchain, key)

    def _compile(self, plan: Build, shelve: Callable[[Path], Path]) -> Build:
        self._before_compiling()
        # A failure is never stored: the missing header may be installed by the next run.
        language = plan.language
        header = None
        if precompiled.is_wanted(plan.program) and plan.toolchain.version.startswith("g++"):
            flags = data.fingerprint("precompiled", plan.toolchain.identity, language.compile[1:])
            header = self._headers.folder(flags, lambda: self._make_header(plan))
        folder, run = self._run_compiler(plan, (f"-I{header}",) if header else (), header)
        if header and run and run.stop is Stop.FINISHED and run.status:
            remove(folder)  # a shortcut must never be the cause of a CE
            folder, run = self._run_compiler(plan, (), None)
        made = language.run[0] != "{binary}" or _is_program(folder / template.BINARY)
        if run is None or (run.succeeded and made):
            return _ready(plan, shelve(folder))
        remove(folder)
        words = (run.stderr + data.head(run.stdout, 1 << 15)).decode(errors="surrogateescape")
        words = words.replace(f"{folder}/", "").strip()
        if run.succeeded:
            words = f"the compiler left no program at {{binary}}\n{words}".strip()
        elif "No such file" in words:
            words += f"\n{_WHAT_CAN_BE_INCLUDED}"
        elif run.exceeded or not words:
            words = f"the compiler {ending(run)}\n{words}".strip()
        if run.stop is Stop.FINISHED:
            self._blame_machine(plan, words)
        return replace(plan, error=words)

    def _blame_machine(self, plan: Build, words: str) -> None:
        """Raises if the toolchain cannot build even a program that is known to be right."""
        language, built_in = plan.language, LANGUAGES.get(plan.language.name)
        if built_in is None or self._settings.languages[language.name].compile != built_in.compile:
            return
        if not language.hello or plan.program.name == hello(language).name:
            return
        if self.build(hello(language), keep="No space left" not in words).error:
            cause = f"the {language.name} toolchain cannot build even a one-line program:\n{words}"
            raise MachineError(cause, "`judge doctor` tests it; docs/languages.md has the settings")

    def _make_header(self, plan: Build) -> Path | None:
        folder, run = self._run_compiler(
            replace(plan, program=precompiled.PROGRAM), precompiled.FLAGS, None
        )
        if run and run.succeeded and (folder / template.BINARY).exists():
            return precompiled.arrange(folder, folder / template.BINARY)
        remove(folder)
        return None

    def _run_compiler(
        self, plan: Build, flags: tuple[str, ...], header: Path | None
    ) -> tuple[Path, Run | None]:
        language, toolchain, limits = plan.language, plan.toolchain, self._settings.compile_limits
        folder = self._cache.work.new_folder()
        for name, content in (_support(plan.program, language) | plan.program.files).items():
            data.write(content, folder / name)
        _make_executable(folder)
        if not language.compile and not language.syntax_check:
            return folder, None
        (home := folder / ".home").mkdir(exist_ok=True)
        # A name that starts like a flag must not be taken for one.
        sources = [re.sub(r"^(?=[-@+])", "./", name) for name in plan.program.sources]
        paths = {"source": sources[0], "binary": template.BINARY, "build": "."}
        own_rules: tuple[str, ...] = ("r" + str(header),) if header else ()
        if "{compiler_cache}" in "".join((*language.compile, *language.env.values())):
            paths["compiler_cache"] = str(self._cache.compiler_folder(toolchain.identity))
            own_rules += ("w" + paths["compiler_cache"],)
        words = language.compile or (language.run[0], *language.syntax_check)
        argv = template.fill_argv(words, language, toolchain, limits, paths, sources)
        if language.library_flag:
            argv += tuple(
                language.library_flag.replace("{library}", str(lib)) for lib in language.libraries
            )
        command = Command(
            (argv[0], *flags, *argv[1:]),
            template.fill_env(language, toolchain, limits, paths, str(home)),
            limits,
            clock_s=limits.time_s,
            own_rules=own_rules,
            folder=str(folder),
            building=True,
        )
        run = self._execute(command, toolchain.readable)
        remove(home)
        _make_executable(folder)
        return folder, run


def hello(language: Language) -> Program:
    """The language's self-test."""
    entry = "hello" + language.extensions[0]
    return Program("the self-test", language.name, {entry: language.hello.encode()}, (entry,))


def _ready(plan: Build, folder: Path) -> Build:
    main_class = plan.program.main_class or ""
    if not main_class and "{main_class}" in plan.language.run:
        main_class = jvm.main_class(folder, plan.program.sources[0])
    return replace(plan, folder=folder, main_class=main_class)


def _renamed(program: Program, language: Language) -> Program:
    """With a lone source under the name that its compiler insists on."""
    entry = program.sources[0]
    name = language.source_name
    if entry.endswith(".java") and (public := jvm.public_class(data.read(program.files[entry]))):
        name = f"{public}.java"
    if not name or len(program.sources) > 1 or name in program.files:
        return program
    files = {name if known == entry else known: content for known, content in program.files.items()}
    return replace(program, files=files, sources=(name,))


def _support(program: Program, language: Language) -> dict[str, Data]:
    needed = re.compile(language.support_needed.encode()).search
    sources = (each for each in program.files.values() if isinstance(each, bytes))
    if language.support_needed and not any(map(needed, sources)):
        return {}
    return {name: text.encode() for name, text in language.support_files.items()}


def _is_program(path: Path) -> bool:
    elf_script_or_mach_o = (b"\x7fELF", b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
    return path.is_file() and data.head(path, 4).startswith(elf_script_or_mach_o)


def _make_executable(folder: Path) -> None:
    """The sandbox lets no program change a mode, not even a linker."""
    for base, _, names in os.walk(folder):
        for path in (os.path.join(base, name) for name in names):
            if not os.path.islink(path):
                os.chmod(path, 0o755)
