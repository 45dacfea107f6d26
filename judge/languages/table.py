"""The built-in languages."""

from pathlib import Path

from msgspec.structs import replace

from judge.languages.row import Language


def _words(command: str) -> tuple[str, ...]:
    return tuple(command.split())


_C = Language(
    name="c",
    title="C",
    extensions=(".c",),
    compile=_words("gcc -O2 -std=gnu17 -DONLINE_JUDGE -I. -o {binary} {sources} -lm -pthread"),
    run=("{binary}",),
    debug_flags=_words("-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all"),
    # The leak checker needs ptrace, and a contest program frees nothing on purpose.
    env={"ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:quarantine_size_mb=16"},
    library_flag="-I{library}",
    packages="gcc",
    imports=r"""^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)""",
    modules=("{name}",),
    headers=(".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc"),
    entry_point=r"\bmain\s*\(",
    hello='#include <stdio.h>\nint main(void) { puts("42"); }\n',
)

_PYTHON = Language(
    name="python",
    title="Python",
    extensions=(".py", ".py3"),
    run=("python3", "{source}"),
    syntax_check=(
        "-c",
        "import sys; sys.tracebacklimit = 0\n"
        "for name in sys.argv[1:]: compile(open(name, 'rb').read(), name, 'exec')",
        "{sources}",
    ),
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
    readable=("/etc/python3*", "~/.local/lib/py*"),
    installed=(
        "{prefix}/lib/py*/*-packages",
        "{prefix}/local/lib/py*/*-packages",
        "~/.local/lib/py*/site-packages",
    ),
    library_variable="PYTHONPATH",
    out_of_memory=r"\n  [^\n]*\n[\w.]*MemoryError\b[^\n]*\s*\Z",
    packages="python3",
    imports=r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*|[\w., \t*]+)",
    modules=("{dotted}.py", "{dotted}/__init__.py"),
    entry_point=r"^(?:if __name__|for |while |\w+\(|sys\.stdout)",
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
    readable=("/etc/java*",),
    version_args=("-version",),
    # A class of the same package needs no import, so any name that the source does not define.
    imports=r"\b([A-Z]\w*)",
    defines=r"\b(?:class|interface|enum|record)\s+(\w+)|\b(\w+)\s*=(?!=)"
    r"|(?:\b(?:int|long|double|char|boolean|String)\s|[\]>])\s*(\w+)\s*[,;:)]",
    not_code=r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"""[\s\S]*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?'
    r"|'(?:\\.|[^'\\\n])*+'?",
    modules=("{name}.java",),
    entry_point=r"\bvoid\s+main\s*\(",
    packages="default-jdk-headless",
    hello="class Hello { public static void main(String[] a) { System.out.println(42); } }\n",
)

_ROWS = (
    _C,
    replace(
        _C,
        name="cpp",
        title="C++",
        extensions=(".cpp", ".cc", ".cxx", ".c++", ".C"),
        compile=_words("g++ -O2 -std=gnu++20 -DONLINE_JUDGE -I. -o {binary} {sources} -pthread"),
        debug_flags=(*_C.debug_flags, "-D_GLIBCXX_ASSERTIONS"),
        out_of_memory=r"terminate called after throwing an instance of 'std::bad_alloc'",
        packages="g++",
        hello='#include <iostream>\nint main() { std::cout << 42 << "\\n"; }\n',
    ),
    _PYTHON,
    replace(
        _PYTHON,
        name="pypy",
        title="PyPy",
        extensions=(".pypy",),
        run=("pypy3", "{source}"),
        # PyPy sizes its nursery by the processor's cache, which is huge on servers.
        env={**_PYTHON.env, "PYPY_GC_NURSERY": "4MB"},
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
        run=(*_JAVA_RUN, "-jar", "{build}/main.jar"),
        library_variable="",
        imports="",
        entry_point=r"\bfun\s+main\b",
        needs=("java",),
        packages="kotlin",
        hello="fun main() { println(42) }\n",
    ),
    Language(
        name="rust",
        title="Rust",
        extensions=(".rs",),
        compile=_words("rustc -O --edition 2021 --crate-name main -o {binary} {source}"),
        run=("{binary}",),
        library_flag="-L{library}",
        out_of_memory=r"memory allocation of \d+ bytes failed",
        needs=("cc",),
        packages="rustc",
        imports=r"^[ \t]*(?:pub[ \t]+)?mod[ \t]+(\w+)[ \t]*;",
        modules=("{name}.rs", "{name}/mod.rs"),
        entry_point=r"\bfn\s+main\b",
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
        library_variable="NODE_PATH",
        out_of_memory=r"JavaScript heap out of memory",
        packages="nodejs",
        imports=r"""(?:require\(|from|import)\s*["']\./([^"'\n]+)""",
        modules=("{name}", "{name}.js", "{name}/index.js"),
        entry_point=r"console\.log|process\.stdout",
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
        readable=("/var/lib/gems",),
        packages="ruby",
        imports=r"""require_relative\s*\(?["']([^"'\n]+)""",
        modules=("{name}", "{name}.rb"),
        entry_point=r"\b(?:puts|print|p)\b",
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
            "[path | _] = System.argv(); Code.require_file(path); "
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
        hello="IO.puts(42)\n",
    ),
    Language(
        name="d",
        title="D",
        extensions=(".d",),
        compile=_words("gdc -O2 -o {binary} {sources}"),
        run=("{binary}",),
        library_flag="-I{library}",
        out_of_memory=r"core\.exception\.OutOfMemoryError",
        packages="gdc",
        source_name="main.d",
        hello="import std.stdio;\nvoid main() { writeln(42); }\n",
    ),
    Language(
        name="haskell",
        title="Haskell",
        extensions=(".hs",),
        compile=_words("ghc -O2 -v0 -o {binary} {source}"),
        run=("{binary}",),
        library_flag="-i{library}",
        readable=("/var/lib/ghc",),
        packages="ghc",
        imports=r"^import\s+(?:qualified\s+)?([\w.]+)",
        modules=("{dotted}.hs",),
        entry_point=r"^main\b",
        hello="main = print 42\n",
    ),
    Language(
        name="csharp",
        title="C#",
        extensions=(".cs",),
        compile=_words("mcs -optimize+ -unsafe -r:System.Numerics -out:main.exe {sources}"),
        run=("mono", "{build}/main.exe"),
        env={"MONO_DISABLE_SHARED_AREA": "1"},
        out_of_memory=r"System\.OutOfMemoryException",
        readable=("/etc/mono",),
        packages="mono-mcs libmono-system-numerics4.0-cil",
        hello="class Hello { static void Main() { System.Console.WriteLine(42); } }\n",
    ),
    Language(
        name="bash",
        title="Bash",
        extensions=(".sh", ".bash"),
        run=("bash", "{source}"),
        syntax_check=("-n", "{source}"),
        packages="bash",
        hello="echo 42\n",
    ),
    # A folder with its own `build` and `run`, as ICPC packages have for validators.
    Language(
        name="script",
        extensions=(),
        compile=("bash", "-c", "if [ -f build ]; then ./build || exit; fi; ls run >/dev/null"),
        run=("bash", "-c", '"$0" "$@"', "{build}/run"),
        packages="bash",
    ),
)

LANGUAGES = {row.name: row for row in _ROWS}
