import json
import os
import subprocess
import sys

import pytest
import yaml

from judge.languages import LANGUAGES, language_named, language_of, standard_named
from judge.model.program import Limits
from tests.helpers import PROGRAMS, grade, problem, program, require_toolchain

SOURCES = yaml.safe_load((PROGRAMS / "languages.yaml").read_text())
ONE_CASE = {"problems/p/cases.yaml": "- {input: 1, output: 42}"}


def test_every_language_has_a_program():
    covered = {language_of(name, LANGUAGES) for name in SOURCES}
    assert covered == {name for name, row in LANGUAGES.items() if row.extensions}


@pytest.mark.parametrize(
    "word, language",
    [
        *((word, "cpp") for word in ("cpp", "C++", "cc", "GNU C++17", "c++20 (gcc 12)", "g++")),
        *((word, "python") for word in ("Python", "python3", "Python 3.11", "py")),
        ("GCC C++17", "cpp"),
        ("PyPy 3", "pypy"),
        ("Python (PyPy 3.10-v7.3.12)", "pypy"),
        *((word, None) for word in ("Python (2.7.6)", "Java Script", "C Sharp")),
        ("C11", "c"),
        ("Java 21", "java"),
        ("golang", "go"),
        ("Delphi 7", "pascal"),
        ("PascalABC.NET", None),
        ("Node.js", "javascript"),
        *((word, None) for word in ("python2", "Python 2.7", "PyPy 2", "cobol", "", "17")),
    ],
)
def test_languages_as_data_sets_name_them(word, language):
    assert language_named(word, LANGUAGES) == language


@pytest.mark.parametrize("name", SOURCES)
def test_language_in_the_sandbox(session, name):
    require_toolchain(session, name)

    def verdicts(*words, time_s):
        cases = [(word + b"\n", b"42") for word in words]
        result = grade(session, problem(*cases, limits=Limits(time_s)), name, SOURCES[name])
        return [case.verdict for case in result.cases], result

    found, result = verdicts(b"sum", b"crash", b"hog", time_s=20)
    assert found == ["AC", "RE", "MLE"], result.cases
    assert verdicts(b"spin", time_s=0.3)[0] == ["TLE"]
    broken = grade(session, problem((b"", b"42")), name, "(( not a program")
    assert broken.verdict == "CE", broken.message


@pytest.mark.parametrize(
    "name, source, verdict",
    [
        ("exits.js", 'console.log("7\\n".repeat(200000)); process.exit(0)', "AC"),
        ("library.go", "package sol", "CE"),
        (
            "Big.java",
            """
            public class Big { public static void main(String[] arguments) {
                int[] cells = new int[50_000_000];
                System.out.println("7\\n".repeat(cells.length / 250));
            } }
            """,
            "AC",
        ),
    ],
)
def test_contest_idioms(session, name, source, verdict):
    require_toolchain(session, name)
    result = grade(session, problem((b"", b"7\n" * 200_000), limits=Limits(10)), name, source)
    assert result.verdict == verdict, result.cases[0].message


def test_java_takes_classes_from_beside_it_but_no_other_program(judge, workspace, session):
    require_toolchain(session, "Main.java")
    main = "public static void main(String[] words) { int B = Answer.IT; System.out.println(B); }"
    files = {
        "mine/Main.java": f"public class Main {{ /* the class Answer, as in Other */ {main} }}",
        "mine/Answer.java": "class Answer { static int IT = 42; /* void main() */ }",
        "mine/Other.java": f"class Other {{ {main} does not compile }}",
        "mine/B.java": "class B { static void mian() {} }",
    }
    workspace(ONE_CASE | files)
    assert judge("submit", "p", "mine/Main.java", "--save").returncode == 0
    saved = {path.name for path in workspace({}).glob("solutions/p/*.java")}
    assert saved == {"Main.java", "Answer.java"}
    assert list(judge("run", "--json").solutions) == ["Main.java"]
    self_test = "public static void main(String[] words) {}"
    workspace({"mine/Answer.java": f"class Answer {{ static int IT = 42; {self_test} }}"})
    workspace({"mine/second.java": f"class Second {{ {main} }}"})
    assert judge("submit", "p", "mine/Main.java", "mine/second.java").returncode == 0


def test_new_language_and_time_multiplier(judge, workspace):
    workspace(
        ONE_CASE
        | {
            "judge.yaml": """
            limits: {time: 100ms}
            languages:
              awk: {extensions: [.awk], run: [awk, -f, {source}]}
              python: {time_multiplier: 20}
        """,
            "problems/p/solutions/a.awk": "{ print $1 + 41 }",
            "problems/p/solutions/slow.py": (
                "import time\nwhile time.process_time() < 0.3: pass\nprint(42)"
            ),
        }
    )
    done = judge("run", "--json")
    assert [(s["language"], s["verdict"]) for s in done.solutions.values()] == [
        ("awk", "AC"),
        ("python", "AC"),
    ]


def test_missing_toolchain_is_a_visible_skip(judge, workspace):
    workspace(
        ONE_CASE
        | {
            "judge.yaml": "languages: {ruby: {run: [no-such-ruby, '{source}']}}",
            "problems/p/solutions/a.rb": "puts 42",
            "problems/p/solutions/b.py": "print(42)",
        }
    )
    done = judge("run")
    assert done.returncode == 3 and "no-such-ruby was not found" in done.stdout
    allowed = judge("run", "--allow-skip", "ruby")
    assert allowed.returncode == 0 and "no-such-ruby was not found" in allowed.stdout
    assert judge("run", "--solution", "a.rb").returncode == 3
    assert judge("run", "--allow-skip", "ruby", "--require-toolchains").returncode == 3


def test_library_folders(judge, workspace):
    root = workspace(
        ONE_CASE
        | {
            "judge.yaml": "libraries: [lib]",
            "lib/atcoder/all": "const int answer = 42;",
            "lib/shared.py": "answer = 42",
            "problems/p/solutions/a.c": (
                '#include <atcoder/all>\n#include <stdio.h>\nint main() { printf("%d", answer); }'
            ),
            "problems/p/solutions/b.py": "import shared; print(shared.answer)",
        }
    )
    assert judge("run").returncode == 0
    for file in (root / "lib/atcoder/all", root / "lib/shared.py"):
        file.write_text(file.read_text().replace("42", "43"))
    assert [s["verdict"] for s in judge("run", "--json").solutions.values()] == ["WA", "WA"]


def test_virtual_environment_inside_the_workspace(judge, workspace):
    root = workspace(
        ONE_CASE
        | {
            "judge.yaml": "languages: {python: {run: [.venv/bin/python, '{source}']}}",
            "problems/p/solutions/a.py": "import installed; print(installed.answer)",
        }
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    (next(root.glob(".venv/lib/*/site-packages")) / "installed.py").write_text("answer = 42")
    assert judge("run").returncode == 0


def test_numpy(judge, workspace):
    workspace(
        ONE_CASE
        | {
            "judge.yaml": f"languages: {{python: {{run: ['{sys.executable}', '{{source}}']}}}}",
            "problems/p/solutions/a.py": "import numpy; print(numpy.full(6, 7).sum())",
        }
    )
    assert judge("run").returncode == 0


def test_shim_is_resolved(judge, workspace, tmp_path_factory):
    manager = tmp_path_factory.mktemp("home") / ".asdf"
    for name, script in {"shims/shell": "exit 9", "bin/asdf": "command -v bash"}.items():
        (manager / name).parent.mkdir(parents=True)
        (manager / name).write_text(f"#!/bin/sh\n{script}\n")
        (manager / name).chmod(0o755)
    workspace(
        ONE_CASE
        | {
            "judge.yaml": "languages: {bash: {run: [shell, '{source}']}}",
            "problems/p/solutions/a.sh": "echo 42",
        }
    )
    assert judge("run", env={"PATH": f"{manager}/shims:{os.environ['PATH']}"}).returncode == 0


def test_debug_shows_sanitizer_findings(judge, workspace):
    workspace(
        ONE_CASE
        | {
            "problems/p/solutions/fine.c": '#include <stdio.h>\nint main() { puts("42"); }',
            "problems/p/solutions/past_the_end.c": """
            #include <stdio.h>
            #include <stdlib.h>
            int main(int argc, char **argv) {
                volatile int *cells = malloc(4 * argc);
                cells[argc] = 42;
                printf("%d", cells[argc]);
            }
        """,
            "problems/p/solutions/overflow.c": """
            #include <stdio.h>
            int main(int argc, char **argv) { volatile int big = 2147483647; big += argc;
                puts("42"); }
        """,
        }
    )
    assert judge("run").returncode == 0
    done = judge("run", "--debug")
    assert done.returncode == 1
    assert "✓ fine.c" in done.stdout
    assert "heap-buffer-overflow" in done.stdout
    assert " past_the_end.c:5" in done.stdout
    assert "signed integer overflow" in " ".join(done.stdout.split())
    workspace({"aborts.c": "#include <stdlib.h>\nint main() {\n  abort();\n}"})
    assert " aborts.c:3" in judge("submit", "p", "aborts.c", "--debug").stdout


@pytest.mark.parametrize(
    "name, source",
    [
        ("churn.pypy", "a = [1] * 17000000\nfor _ in range(60): b = [1] * 2000000\nprint(42)"),
        (
            "replaces.pypy",
            """
            kept = [[1] * 1000 for _ in range(17000)]
            for n in range(170000):
                kept[n % 17000] = [n] * 1000
            print(42)
            """,
        ),
        ("bisect.py", "import bisect\nprint(bisect.bisect(range(99), 41))"),
        ("re.py", "import fractions\nprint(fractions.Fraction('84/2'))"),
    ],
)
def test_programs_that_contest_sites_accept(session, name, source):
    require_toolchain(session, name)
    result = grade(session, problem((b"", b"42"), limits=Limits(10)), name, source)
    assert result.verdict == "AC", result.cases[0]


def test_a_renamed_file_keeps_its_name_in_a_traceback(session):
    result = grade(session, problem((b"", b"")), "bisect.py", "import bisect\n1 / 0")
    assert b'File "bisect.py", line 2' in result.cases[0].stderr


def test_an_instance_main_method_is_found(session):
    """Java 25 runs it. An older one is at least told the right class, and says what it lacks."""
    require_toolchain(session, "a.java")
    source = "class Helper { private void main() {} }\nclass Start { void main() {} }"
    assert session.build(program("a.java", source)).main_class == "Start"


def test_a_latin_1_byte_in_a_comment(judge, workspace, session):
    require_toolchain(session, "A.java")
    main = b'class A { public static void main(String[] a) { System.out.println("42%s"); } }'
    files = {"A.java": b"// caf\xe9\n" + main % b"", "B.java": main % b"\xe9"}
    workspace(ONE_CASE | files | {"c.py": b"print(42)\n# caf\xe9\n"})
    done = judge("submit", "p", "A.java", "B.java", "c.py", "--json")
    assert [each["verdict"] for each in done.solutions.values()] == ["AC", "CE", "CE"]
    assert "c.py:2: this is not UTF-8" in done.stdout


@pytest.mark.parametrize(
    "word, standard",
    [
        *(("GNU C++11", "11"), ("cpp.g++17", "17"), ("C++ 20 (gcc 12.2)", "20"), ("cpp14", "14")),
        *(("C++ (GCC 11.2)", ""), ("g++ 11.4", ""), ("C++", ""), ("C++47", "")),
    ],
)
def test_the_version_in_a_languages_name(word, standard):
    assert standard_named(word, LANGUAGES["cpp"]) == standard


def test_the_version_is_honoured(judge, workspace, tmp_path):
    code = "#include <iostream>\nusing namespace std;\nint size = 42;\nint main() { cout << size; }"
    lines = [{"id": w, "problem": "p", "language": w, "code": code} for w in ("GNU C++11", "C++")]
    workspace(ONE_CASE | {"in.jsonl": "\n".join(map(json.dumps, lines))})
    judge("grade", "--submissions", "in.jsonl", "--out", "out.jsonl")
    results = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert {each["id"]: each["verdict"] for each in results} == {"GNU C++11": "AC", "C++": "CE"}
