"""The built-in languages."""

import sys
from pathlib import Path

from msgspec.structs import replace

from judge.languages.row import Language


def _words(command: str) -> tuple[str, ...]:
    return tuple(command.split())


# macOS cannot raise the limit on the stack beyond 64 MiB, but a program can bring its own.
_STACK = " -Wl,-stack_size,0x20000000" if sys.platform == "darwin" else ""
STANDARD_HEADERS = _words("""
    algorithm any array atomic bit bitset cassert cctype cerrno cfenv cfloat charconv chrono
    cinttypes climits cmath compare complex concepts condition_variable cstdarg cstddef cstdint
    cstdio cstdlib cstring ctime deque exception forward_list fstream functional future iomanip
    iostream iterator limits list locale map memory mutex numbers numeric optional queue random
    ranges ratio regex set span sstream stack stdexcept string string_view thread tuple type_traits
    typeinfo unordered_map unordered_set utility valarray variant vector
""")
_ALL_HEADERS = "".join(
    f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in STANDARD_HEADERS
)

_C = Language(
    name="c",
    title="C",
    extensions=(".c",),
    compile=_words(
        "gcc -O2 -std=gnu17 -DONLINE_JUDGE -I. -o {binary} {sources} -lm -pthread" + _STACK
    ),
    run=("{binary}",),
    static_flags=("-static", "-s"),
    # Without those that nearly every contest program would get.
    warning_flags=_words(
        "-Wall -Wextra -Wno-sign-compare -Wno-unused -Wno-unused-parameter -Wno-unused-result"
        " -Wno-misleading-indentation -Wno-unknown-pragmas -Wno-char-subscripts"
    ),
    debug_flags=_words("-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all"),
    # The leak checker needs ptrace, and a contest program frees nothing on purpose.
    env={"ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:quarantine_size_mb=16"},
    library_flag="-I{library}",
    packages="gcc",
    installed=("/usr/local/include",),
    standards=("89", "90", "99", "11", "17"),
    parser="c.C",
    headers=(".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc"),
    hello='#include <stdio.h>\nint main(void) { puts("42"); }\n',
)

# The loader leaves the bytecode for warm starts. It lets a byte that is not UTF-8 pass in a
# comment, but running the file does not.
_PYTHON_SYNTAX_CHECK = """\
import sys
from _frozen_importlib_external import SourceFileLoader
sys.tracebacklimit = sys.dont_write_bytecode = 0
for name in sys.argv[1:]:
    source = open(name, 'rb').read()
    SourceFileLoader(name, name).get_code(name)
    try:
        b'coding' in b''.join(source.split(b'\\n')[:2]) or source.decode()
    except UnicodeError as error:
        line = source.count(b'\\n', 0, error.start) + 1
        sys.exit('%s:%d: this is not UTF-8 text; save the file as UTF-8' % (name, line))
"""

_PYTHON = Language(
    name="python",
    title="Python",
    extensions=(".py", ".py3"),
    run=("python3", "{source}"),
    syntax_check=("-S", "-c", _PYTHON_SYNTAX_CHECK, "{sources}"),  # -S halves the start
    # A fixed hash seed makes the order of a set, and so the verdict, the same in every run.
    env={
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUSERBASE": "{home}/.local",
    },
    support_files={
        "multiprocessing.py": Path(__file__).with_name("multiprocessing_shim.py").read_text("utf-8")
    },
    support_needed=r"multiprocessing|concurrent",
    runtime_files=("/etc/python3*", "~/.local/lib/py*"),
    installed=(
        "{prefix}/lib/py*/*-packages",
        "{prefix}/local/lib/py*/*-packages",
        "~/.local/lib/py*/site-packages",
    ),
    library_variable="PYTHONPATH",
    out_of_memory=r"\n  [^\n]*\n[\w.]*MemoryError\b(?![^\n]*\n\n(?:During handling|The above))",
    packages="python3",
    parser="python.Python",
    hello="print(42)\n",
)

_JAVA_RUN = _words(
    "java -Xmn{young_mb}m -Xms{start_mb}m -Xmx{heap_mb}m -Xss{stack_mb}m -XX:+UseSerialGC"
    " -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr"
    " -Xlog:disable -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -DONLINE_JUDGE=true"
)

_JAVA = Language(
    name="java",
    title="Java",
    extensions=(".java",),
    compile=_words(
        "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xss64m"
        " -encoding UTF-8 -proc:none -sourcepath . -d . {sources}"
    ),
    run=(*_JAVA_RUN, "-cp", "{build}:{libraries}", "{main_class}"),
    library_variable="CLASSPATH",
    out_of_memory=r"Terminating due to java\.lang\.OutOfMemoryError",
    runtime_files=("/etc/java*",),
    version_args=("-version",),
    packages="default-jdk-headless",
    parser="units.Java",
    hello="class Hello { public static void main(String[] a) { System.out.println(42); } }\n",
)

_ROWS = (
    _C,
    replace(
        _C,
        name="cpp",
        title="C++",
        extensions=(".cpp", ".cc", ".cxx", ".c++", ".C"),
        compile=_words(
            "g++ -O2 -std=gnu++20 -DONLINE_JUDGE -I. -idirafter .include -o {binary} {sources}"
            " -pthread" + _STACK
        ),
        # Only GCC's library has this header. It is searched last, so GCC's own wins.
        support_files={".include/bits/stdc++.h": _ALL_HEADERS},
        support_needed=r"bits/stdc\+\+",
        debug_flags=(*_C.debug_flags, "-D_GLIBCXX_ASSERTIONS"),
        out_of_memory=r"terminate called after throwing an instance of 'std::bad_alloc'",
        packages="g++",
        standards=("98", "03", "11", "14", "17", "20", "23"),
        hello='#include <iostream>\nint main() { std::cout << 42 << "\\n"; }\n',
    ),
    _PYTHON,
    replace(
        _PYTHON,
        name="pypy",
        title="PyPy",
        extensions=(".pypy",),
        run=("pypy3", "{source}"),
        # PyPy sizes its nursery by the processor's cache, which is huge on servers, and lets
        # garbage grow by a share of the machine's memory. It would also go on growing during a
        # collection that is made in small steps.
        env={
            **_PYTHON.env,
            "PYPY_GC_NURSERY": "4MB",
            "PYPY_GC_MAX_DELTA": "{young_mb}MB",
            "PYPY_GC_INCREMENT_STEP": "1GB",
        },
        packages="pypy3",
    ),
    _JAVA,
    replace(
        _JAVA,
        name="kotlin",
        title="Kotlin",
        extensions=(".kt",),
        compile=_words(
            "kotlinc -J-Xmx1g -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Djava.io.tmpdir=."
            " -nowarn -include-runtime -d main.jar {sources}"
        ),
        run=(*_JAVA_RUN, "-cp", "{build}/main.jar", "{main_class}"),
        library_variable="",
        needs=("java",),
        packages="kotlin",
        parser="units.Kotlin",
        hello="fun main() { println(42) }\n",
    ),
    Language(
        name="rust",
        title="Rust",
        extensions=(".rs",),
        compile=_words(
            "rustc -O --edition 2021 --cfg ONLINE_JUDGE --crate-name main -o {binary} {source}"
        ),
        run=("{binary}",),
        debug_flags=("-Cdebug-assertions=on", "-Coverflow-checks=on"),
        library_flag="-L{library}",
        out_of_memory=r"memory allocation of \d+ bytes failed",
        needs=("cc",),
        packages="rustc",
        parser="modules.Rust",
        hello='fn main() { println!("42"); }\n',
    ),
    Language(
        name="go",
        title="Go",
        extensions=(".go",),
        compile=_words("go build -buildmode=exe -o {binary} {sources}"),
        run=("{binary}",),
        env={
            "GOMEMLIMIT": "{heap_mb}MiB",
            "GOTOOLCHAIN": "local",
            "CGO_ENABLED": "0",
            "GOCACHE": "{compiler_cache}",
        },
        out_of_memory=r"fatal error: (runtime: )?out of memory",
        version_args=("version",),
        packages="golang-go",
        parser="units.Go",
        source_name="main.go",
        hello='package main\nimport "fmt"\nfunc main() { fmt.Println(42) }\n',
    ),
    Language(
        name="javascript",
        title="JavaScript",
        extensions=(".js", ".mjs", ".cjs"),
        run=_words(
            "node --max-heap-size={heap_mb} --stack-size={stack_kb}"
            " --require={build}/.blocking.cjs {source}"
        ),
        # Node writes to a pipe without waiting, and process.exit() would lose the rest.
        support_files={".blocking.cjs": "process.stdout._handle.setBlocking(true);\n"},
        syntax_check=("--check", "{source}"),
        # Node does not start if it cannot read the system's OpenSSL settings, wherever they lie.
        env={"OPENSSL_CONF": "/dev/null"},
        library_variable="NODE_PATH",
        installed=("{prefix}/share/nodejs", "{prefix}/lib/nodejs"),
        out_of_memory=r"JavaScript heap out of memory",
        packages="nodejs",
        parser="scripts.JavaScript",
        hello="console.log(42);\n",
    ),
    Language(
        name="ruby",
        title="Ruby",
        extensions=(".rb",),
        run=("ruby", "{source}"),
        syntax_check=("-c", "{source}"),
        env={"RUBY_THREAD_VM_STACK_SIZE": "{stack_bytes}"},
        library_variable="RUBYLIB",
        out_of_memory=r"\(NoMemoryError\)",
        runtime_files=("/var/lib/gems",),
        installed=("/var/lib/gems/*/gems",),
        packages="ruby",
        parser="scripts.Ruby",
        hello="puts 42\n",
    ),
    Language(
        name="elixir",
        title="Elixir",
        extensions=(".exs", ".ex"),
        # Contest sites call Main.main for the program; a script calls it itself.
        run=(
            "elixir",
            "-e",
            "[path | rest] = System.argv(); System.argv(rest); Code.require_file(path); "
            'called = File.read!(path) =~ ~r/^[^#"\\n]*Main[.]main/m; '
            "if function_exported?(Main, :main, 0) and not called, "
            "do: apply(Main, :main, [])",
            "--",
            "{source}",
        ),
        syntax_check=(
            "-e",
            "Code.string_to_quoted!(File.read!(hd(System.argv())))",
            "--",
            "{source}",
        ),
        # Idle schedulers spin by default, and that would count as the solution's time.
        env={
            "ERL_FLAGS": "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none",
            "ERL_CRASH_DUMP_SECONDS": "0",
        },
        out_of_memory=r"Cannot allocate \d+ bytes of memory",
        needs=("erl",),
        packages="elixir",
        parser="scripts.Elixir",
        hello="IO.puts(42)\n",
    ),
    Language(
        name="d",
        title="D",
        extensions=(".d",),
        compile=_words("gdc -O2 -fversion=ONLINE_JUDGE -o {binary} {sources}"),
        run=("{binary}",),
        library_flag="-I{library}",
        out_of_memory=r"core\.exception\.OutOfMemoryError",
        packages="gdc",
        parser="modules.D",
        source_name="main.d",
        hello="import std.stdio;\nvoid main() { writeln(42); }\n",
    ),
    Language(
        name="haskell",
        title="Haskell",
        extensions=(".hs",),
        compile=_words("ghc -O2 -v0 -DONLINE_JUDGE -o {binary} {source}"),
        run=("{binary}",),
        library_flag="-i{library}",
        runtime_files=("/var/lib/ghc",),
        packages="ghc",
        parser="modules.Haskell",
        hello="main = print 42\n",
    ),
    Language(
        name="csharp",
        title="C#",
        extensions=(".cs",),
        compile=_words(
            "mcs -optimize+ -unsafe -define:ONLINE_JUDGE -r:System.Numerics -out:main.exe {sources}"
        ),
        run=("mono", "{build}/main.exe"),
        drops_byte_order_mark=True,
        env={"MONO_DISABLE_SHARED_AREA": "1"},
        out_of_memory=r"System\.OutOfMemoryException",
        runtime_files=("/etc/mono",),
        packages="mono-mcs libmono-system-numerics4.0-cil",
        parser="units.CSharp",
        hello="class Hello { static void Main() { System.Console.WriteLine(42); } }\n",
    ),
    Language(
        name="pascal",
        title="Pascal",
        extensions=(".pas", ".dpr"),
        compile=_words("fpc -O2 -XSs -l- -v0e -dONLINE_JUDGE -o{binary} {source}"),
        run=("{binary}",),
        debug_flags=("-Criot", "-Xs-", "-gl"),
        library_flag="-Fu{library}",
        out_of_memory=r"Runtime error 203 |\nEOutOfMemory:",
        runtime_files=("/etc/fpc*",),
        needs=("ld",),
        version_args=("-iV",),
        packages="fp-compiler",
        standards=("delphi",),
        parser="modules.Pascal",
        headers=(".inc",),
        hello="begin writeln(42) end.\n",
    ),
    Language(
        name="bash",
        title="Bash",
        extensions=(".sh", ".bash"),
        run=("bash", "{source}"),
        syntax_check=("-n", "{source}"),
        packages="bash",
        parser="scripts.Bash",
        hello="echo 42\n",
    ),
)

# A folder with its own `build` and `run`, as ICPC packages have for validators.
_SCRIPT = Language(
    name="script",
    extensions=(),
    compile=("bash", "-c", "if [ -f build ]; then ./build || exit; fi; ls run >/dev/null"),
    run=("bash", "-c", '"$0" "$@"', "{build}/run"),
    # The scripts may start any toolchain.
    runtime_files=tuple(dict.fromkeys(glob for row in _ROWS for glob in row.runtime_files)),
    packages="bash",
)

# The files that are handed in for an output-only task. Nothing of them is run.
_OUTPUTS = Language(name="outputs", extensions=(), run=("true",), packages="coreutils")

LANGUAGES = {row.name: row for row in (*_ROWS, _SCRIPT, _OUTPUTS)}
